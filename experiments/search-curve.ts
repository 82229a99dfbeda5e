// Mastery against the number of simulations.

import { type SearchOptions, searchAgent } from '../agents/search.js';
import type { Agent } from '../src/agent/agent.js';
import { isTrusted } from '../src/agent/guard.js';
import type { FamilySpec } from '../src/game/family.js';
import { makeFolder } from '../src/io/files.js';
import { type MasteryOptions, mastery } from '../src/mastery/mastery.js';
import { MASTERIES, type MasteryResult, type Score } from '../src/mastery/result.js';
import { countText, tableLines } from '../src/mastery/text.js';
import { checkOptions, InputError } from '../src/support/errors.js';
import { coloured, lineFigure } from './output/chart.js';
import { type Figure, writeFigure } from './output/figure.js';
import { scoreDatum } from './output/table.js';
import { COLOURS } from './output/theme.js';

export interface SearchCurveOptions extends Omit<MasteryOptions, 'only' | 'maxCalls'> {
  /** Default 0, 4, 16, 64 and 256. */
  readonly simulations?: readonly SearchOptions['simulations'][];
  /** A folder for the figure and its data. */
  readonly out?: string;
}

export type SearchPoint = MasteryResult & Pick<SearchOptions, 'simulations'>;

/** Scores `agent` inside searches of each size, the smallest first. The caller closes the agent. */
export async function searchCurve(
  agent: Agent,
  family: FamilySpec,
  options: SearchCurveOptions = {},
): Promise<SearchPoint[]> {
  const known = { rules: 1, role: 1, method: 1, samples: 1, seed: 1, budget: 1, onProgress: 1 } as const;
  checkOptions('searchCurve', options, { simulations: 1, out: 1, ...known });
  const { simulations = [0, 4, 16, 64, 256], out, ...scoring } = options;
  if (!Array.isArray(simulations) || simulations.length === 0)
    throw new InputError('simulations must be a list of numbers');
  const counts = [...new Set<number>(simulations)].sort((a, b) => a - b);
  // One of ours is told the game by `mastery`, whose result then also names the game that it was trained on.
  const searching = (count: number) =>
    searchAgent(agent, { simulations: count, rules: isTrusted(agent) ? undefined : options.rules });
  // A bad count or folder is refused before any scoring.
  counts.forEach(searching);
  if (out !== undefined) makeFolder(out);
  const points: SearchPoint[] = [];
  for (const count of counts)
    points.push({ simulations: count, ...(await mastery(searching(count), family, scoring)) });
  if (out !== undefined) await writeFigure(out, searchFigure(agent.name, points));
  return points;
}

export function searchLines(agent: string, points: readonly SearchPoint[]): string[] {
  const cell = (score: Score) => `${score.verdict} ${countText(score)} (${score.method})`;
  const rows = points.map((point) => [String(point.simulations), ...MASTERIES.map((kind) => cell(point[kind]))]);
  return tableLines({ ...points[0], agent }, [['simulations', ...MASTERIES], ...rows]);
}

function searchFigure(name: string, points: readonly SearchPoint[]): Figure {
  const data = points.flatMap((point) =>
    MASTERIES.map((kind) => ({ simulations: point.simulations, mastery: kind, ...scoreDatum(point[kind]) })),
  );
  const [{ family, role, rules }] = points;
  return lineFigure({
    name: 'mastery-by-simulations',
    title: 'Mastery against simulations',
    caption: `${name} inside a search, on ${family.description}, in role ${role}, under the rules ${rules}. With 0 simulations it plays its likeliest legal move.`,
    data,
    x: { field: 'simulations', title: 'Simulations for a move', scale: 'symlog' },
    y: { field: 'score', title: 'Share of items passed', scale: 'share' },
    marks: coloured('verdict', { proved: COLOURS.blue, refuted: COLOURS.vermilion, unrefuted: COLOURS.grey }),
    panel: { field: 'mastery' },
  });
}
