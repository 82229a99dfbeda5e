// Everything that is measured about one agent. It runs in the main thread, or in the worker that trained the agent.

import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { runFiles } from '../../agents/learned/files/run-folder.js';
import type { Config, Metrics, Outcome, Tables } from '../../agents/learned/trainer.js';
import { type Source, withAgent } from '../../agents/load.js';
import type { Agent, Model } from '../../src/agent/agent.js';
import { misfit } from '../../src/agent/fit.js';
import { guarded } from '../../src/agent/guard.js';
import type { Family, Role } from '../../src/game/family.js';
import type { RulesRecord } from '../../src/game/rules.js';
import { type Provenance, provenance } from '../../src/io/provenance.js';
import type { AccuracyResult } from '../../src/mastery/accuracy/accuracy.js';
import { Conflict } from '../../src/mastery/evidence.js';
import type { Rate } from '../../src/mastery/rate.js';
import type { MasteryResult, MethodChoice, Score } from '../../src/mastery/result.js';
import { isBitwise } from '../../src/model/bitwise.js';
import { isMachine } from '../../src/model/machine.js';
import { solutionOf } from '../../src/solution/solution.js';
import { InputError, messageOf } from '../../src/support/errors.js';
import type { OnProgress } from '../../src/support/progress.js';
import { chanceRate } from '../output/accuracy.js';
import { nullIfRefused, type Scorer, scorer } from '../score.js';

/** An agent under the name that it has in this comparison. */
export interface Entrant {
  readonly name: string;
  readonly agent: Agent;
  readonly source: Pick<Source, 'learned' | 'about' | 'trainedHeaps' | 'model' | 'file'>;
}

/** How every agent of a comparison is scored. It is plain data, so a worker can be sent it. */
export interface Scoring {
  readonly family: Family;
  readonly rules: RulesRecord;
  readonly role: Role;
  readonly method: MethodChoice;
  readonly samples: number;
  readonly budget: number;
  readonly seed: number;
  readonly curveHeaps: number;
}

interface Shape {
  readonly heaps: number;
  readonly bits: number;
}

export interface ComparedAgent extends MasteryResult {
  /** Null where nobody has said. */
  readonly learned: boolean | null;
  /** What the agent is and, if it learned, what it was told. */
  readonly about: string;
  /** Strong mastery on any number of heaps at the family's width; null if it cannot read such boards. */
  readonly everyHeapCount: Score | null;
  /** The error that showed that it cannot, if it had not said so itself. */
  readonly everyHeapCountError: string | null;
  /** The same on every width, for a bitwise model that is proved on the family. */
  readonly everyBoard: Score | null;
  readonly producedBy: Provenance;
  /** The scores of its policy and its values on the family; null if it gives neither. */
  readonly policy: AccuracyResult | null;
  /** Why they could not be scored. An agent may mean something else by those keys, which mastery does not read. */
  readonly policyError: string | null;
  /** How often it picks a winning move on random winning boards, by heap count. */
  readonly accuracy: readonly (Rate & { readonly heaps: number })[];
  /** The same by heap count and width, for a learner or a bitwise machine. */
  readonly accuracyByWidth: readonly (Rate & Shape)[];
  /** The error that ended those measurements. They went outside the family, where an agent need not work. */
  readonly accuracyError: { readonly heaps: number; readonly message: string } | null;
  /** The heap counts that training kept within. */
  readonly trainedHeaps: readonly [from: number, to: number] | null;
  readonly training: { readonly config: Config; readonly outcome: Outcome; readonly rounded: boolean } | null;
}

/** An agent's results, with what only its figures need. */
export interface Entry extends Pick<Tables, 'signs'> {
  readonly result: ComparedAgent;
  readonly inside?: Model;
  /** What it was before training stabilised it. */
  readonly unstabilised?: Model;
  readonly metrics: readonly Metrics[];
}

const CURVE_HEAPS = [1, 2, 3, 5, 8, 12, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000];
const GRID = { heaps: [2, 3, 6, 8, 12, 20, 100, 1000], bits: [2, 3, 4, 6, 8, 16, 30] };
/** A point has `most` boards, or as many as hold `cells` heaps in all, but no fewer than `fewest`. */
const SIZES = { curve: { most: 1000, cells: 200_000, fewest: 50 }, grid: { most: 200, cells: 10_000, fewest: 30 } };
/** The most items in the dearer samples: a policy has an entry for every move, and any number of heaps is mostly many. */
const FEW_SAMPLES = 1000;
/** No trained network of a fixed width is wider, and the search grows fourfold with each bit. */
const MAX_PROOF_BITS = 8;

/** Outside the family an agent need not work, so that comes last, and a crash there is a finding. */
export async function scoreEntrant(entrant: Entrant, scoring: Scoring, onProgress?: OnProgress): Promise<Entry> {
  const { name, agent, source } = entrant;
  const { learned, about, model, trainedHeaps } = source;
  const { family, rules, role, method, samples, budget, seed, curveHeaps } = scoring;
  const producedBy = provenance(source.file);
  const ask = scorer(agent, { name, rules, budget, seed, onProgress });
  const result = await ask.mastery(family, { role, method, samples });
  const few = { method: method === 'sampled' ? method : 'auto', samples: Math.min(samples, FEW_SAMPLES) } as const;
  const [policy, policyError] = await orError(
    async () => ((await ask.hasPolicy(family)) ? ask.policy(family, { role, ...few }) : null),
    (error) => error instanceof InputError,
  );

  const inside = guarded(agent).model;
  const bitwise = isBitwise(inside);
  const shapes = (counts: readonly number[], widths: readonly number[]) =>
    (agent.heaps ? [agent.heaps] : counts)
      .flatMap((heaps) => (heaps >= 1 && heaps <= curveHeaps ? widths.map((bits) => ({ heaps, bits })) : []))
      // Under some rules, heaps of few bits have no winning move to be found.
      .filter(
        (shape) => !misfit(agent, { kind: 'all', ...shape }) && (rules === 'nim' || chanceRate({ ...shape, rules })),
      );
  const along = shapes([...CURVE_HEAPS.filter((heaps) => heaps < curveHeaps), curveHeaps], [family.bits]);
  const curve = await rates(ask, scoring, along, SIZES.curve, `${name}: accuracy by heap count`, onProgress);
  // Other games are known to be solvable at the family's width alone.
  const widths = [...new Set([...GRID.bits, family.bits])].filter((bits) => rules === 'nim' || bits <= family.bits);
  const across = (learned || bitwise) && !curve.error ? shapes(GRID.heaps, widths) : [];
  const grid = await rates(ask, scoring, across, SIZES.grid, `${name}: accuracy by width`, onProgress);

  async function onEveryHeapCount(): Promise<Score | null> {
    if (misfit(agent, { kind: 'any', heaps: 'any', bits: family.bits })) return null;
    if (family.kind === 'any' && role === 'both') return result.strong;
    if (result.strong.witness) return lent(result.strong);
    if (curve.error) throw new Error(curve.error.message);
    const how = family.bits > MAX_PROOF_BITS && !bitwise ? ({ ...few, method: 'sampled' } as const) : few;
    const score = await ask.everyHeapCount(family.bits, how);
    // The curve keeps no witnesses, so one is sought where it met a mistake that this sample did not.
    const missed = score.witness ? undefined : curve.points.find(({ passed, total }) => passed < total);
    const there =
      missed && (await ask.mastery({ heaps: missed.heaps, bits: family.bits }, { ...how, only: ['strong'] }));
    return there?.strong.witness ? lent(there.strong) : score;
  }
  const [everyHeapCount, everyHeapCountError] = await orError(
    onEveryHeapCount,
    (error) => !(error instanceof Conflict),
  );
  const isHopeful = everyHeapCount?.verdict === 'proved' && solutionOf(rules).byColumns;
  return {
    result: {
      ...{ ...result, learned, about, everyHeapCount, everyHeapCountError },
      everyBoard: isHopeful ? await ask.everyHeapCount('any').catch(nullIfRefused) : null,
      ...{ producedBy, policy, policyError },
      accuracy: curve.points.map(({ bits: _, ...point }) => point),
      accuracyByWidth: grid.points,
      accuracyError: curve.error ?? grid.error,
      trainedHeaps: trainedHeaps === undefined ? null : [agent.heaps ?? 1, trainedHeaps],
      training: model ? { config: model.config, outcome: model.outcome, rounded: isMachine(inside) || bitwise } : null,
    },
    metrics: model?.metrics ?? [],
    signs: model?.signs,
    inside,
    unstabilised: await unstabilisedOf(source),
  };
}

/** A run's folder keeps it beside the model. */
async function unstabilisedOf({ file, model }: Entrant['source']): Promise<Model | undefined> {
  const files = runFiles(dirname(file ?? ''));
  if (!model || file !== files.model || !existsSync(files.unstabilised)) return undefined;
  return withAgent(files.unstabilised, {}, async (agent) => agent.model);
}

/** A refutation as one of a family that holds its own. The witness carries over, and the counts do not. */
function lent(score: Score): Score {
  const uncounted = { passed: null, total: null, score: null, interval: null, bound: null, distribution: null };
  return { ...score, ...uncounted, foundBy: 'strong', cut: false, reason: null, reasons: [] };
}

async function orError<T>(job: () => Promise<T>, isFinding: (error: unknown) => boolean) {
  try {
    return [await job(), null] as const;
  } catch (error) {
    if (!isFinding(error)) throw error;
    return [null, messageOf(error)] as const;
  }
}

/** The rate of winning moves on each shape, up to the first error. */
async function rates(
  ask: Scorer,
  { family, samples }: Scoring,
  shapes: readonly Shape[],
  { most, cells, fewest }: typeof SIZES.curve,
  task: string,
  tell?: OnProgress,
) {
  const points: (Rate & Shape)[] = [];
  for (const { heaps, bits } of shapes) {
    // On the family itself a crash is an error, whichever sample meets it.
    const isInside = bits <= family.bits && family.kind !== 'list' && [heaps, 'any'].includes(family.heaps);
    const [rate, message] = await orError(
      () => ask.rate({ heaps, bits }, Math.min(most, Math.max(fewest, Math.floor(cells / heaps)), samples)),
      (error) => !isInside && !(error instanceof Conflict),
    );
    if (rate) points.push({ heaps, bits, ...rate });
    tell?.({ task, done: rate ? points.length : shapes.length, total: shapes.length });
    if (!rate) return { points, error: { heaps, message } };
  }
  return { points, error: null };
}
