// Everything that is measured about one agent. It runs in the main thread, or in the worker that trained the agent.
import type { Config, Metrics, Outcome } from '../../agents/learned/trainer.js';
import type { Source } from '../../agents/load.js';
import type { Agent } from '../../src/agent/agent.js';
import { misfit } from '../../src/agent/fit.js';
import type { Family, Role } from '../../src/game/family.js';
import { checkEvidence } from '../../src/mastery/evidence.js';
import { mastery } from '../../src/mastery/mastery.js';
import { type Rate, winningMoveRate } from '../../src/mastery/rate.js';
import type { MasteryResult, MethodChoice, Score } from '../../src/mastery/result.js';
import { messageOf } from '../../src/support/errors.js';
import type { OnProgress } from '../../src/support/progress.js';
import { bidderOf } from '../../src/tokens/bidder.js';
import { type Inside, stateGroups, unitGroups } from './inside.js';

/** An agent under the name that it has in this comparison. */
export interface Entrant {
  readonly name: string;
  readonly agent: Agent;
  readonly source: Pick<Source, 'learned' | 'about' | 'trainedHeaps' | 'model'>;
}

/** How every agent of a comparison is scored. It is plain data, so a worker can be sent it. */
export interface Scoring {
  readonly family: Family;
  readonly role: Role;
  readonly method: MethodChoice;
  readonly samples: number;
  readonly budget: number;
  readonly seed: number;
  readonly curveHeaps: number;
}

/** One row of the mastery table. */
export interface Row extends MasteryResult {
  readonly learned: boolean;
  /** What the agent is and, if it learned, what it was told. */
  readonly about: string;
  /** Strong mastery on every heap count at the family's width; null where no proof of that was tried. */
  readonly everyHeapCount: Score | null;
}

export interface ComparedAgent extends Row {
  /** How often it picks a winning move on random winning boards, by heap count. */
  readonly accuracy: readonly (Rate & { readonly heaps: number })[];
  /** The error that ended those measurements. They went outside the family, where an agent need not work. */
  readonly accuracyError: { readonly heaps: number; readonly message: string } | null;
  /** The heap counts that training kept within. */
  readonly trainedHeaps: readonly [from: number, to: number] | null;
  readonly training: { readonly config: Config; readonly outcome: Outcome; readonly rounded: boolean } | null;
}

/** An agent's results, with what only its figures need. */
export interface Entry {
  readonly result: ComparedAgent;
  readonly metrics: readonly Metrics[];
  readonly inside: Inside | null;
}

const CURVE_HEAPS = [1, 2, 3, 5, 8, 12, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000];
/** A point of the accuracy curve has this many boards, or as many as hold `CURVE_CELLS` heaps in all. */
const [CURVE_SAMPLES, CURVE_CELLS, FEWEST_SAMPLES] = [1000, 200_000, 50];
/** No trained network is wider, and the search grows fourfold with each bit. */
const MAX_PROOF_BITS = 8;

export async function scoreRow({ name, agent, source }: Entrant, scoring: Scoring, tell?: OnProgress): Promise<Row> {
  const { family, role, method, samples, budget, seed } = scoring;
  const onProgress: OnProgress = (progress) =>
    tell?.({ ...progress, task: progress.task.replace(agent.name, () => name) });
  const result = await mastery(agent, family, { role, method, samples, budget, seed, onProgress });
  const bidder = bidderOf(agent);
  const provable = bidder && bidder.finite !== false && family.bits <= MAX_PROOF_BITS;
  const wider =
    provable && family.kind !== 'any' && result.strong.verdict === 'proved'
      ? await mastery(agent, { heaps: 'any', bits: family.bits }, { only: ['strong'], method: 'automaton', budget })
      : null;
  const { learned, about } = source;
  return { ...result, agent: name, learned, about, everyHeapCount: wider?.strong ?? null };
}

export async function completeEntry(row: Row, entrant: Entrant, scoring: Scoring, tell?: OnProgress): Promise<Entry> {
  const { model, trainedHeaps } = entrant.source;
  const { machine, signs } = model ?? {};
  const curve = await accuracyCurve(entrant, scoring, tell);
  const { family } = scoring;
  checkEvidence(row.agent, [
    { ...row, family },
    { family: { heaps: 'any', bits: family.bits }, role: 'both', strong: row.everyHeapCount },
    ...curve.accuracy.map((rate) => ({
      family: { heaps: rate.heaps, bits: family.bits },
      role: 'first' as const,
      rate,
    })),
  ]);
  return {
    result: {
      ...row,
      ...curve,
      trainedHeaps: trainedHeaps === undefined ? null : [entrant.agent.heaps ?? 1, trainedHeaps],
      training: model ? { config: model.config, outcome: model.outcome, rounded: machine !== undefined } : null,
    },
    metrics: model?.metrics ?? [],
    inside: machine && signs ? { units: unitGroups(signs, machine.bits), states: stateGroups(machine) } : null,
  };
}

async function accuracyCurve({ name, agent }: Entrant, scoring: Scoring, tell?: OnProgress) {
  const { family, curveHeaps, seed } = scoring;
  const { bits } = family;
  const counts = (agent.heaps ? [agent.heaps] : [...CURVE_HEAPS.filter((heaps) => heaps < curveHeaps), curveHeaps])
    .filter((heaps) => heaps >= 1 && heaps <= curveHeaps)
    .filter((heaps) => misfit(agent, { kind: 'all', heaps, bits }) === null);
  const accuracy: ComparedAgent['accuracy'][number][] = [];
  const progress = (done: number) => tell?.({ task: `${name}: accuracy by heap count`, done, total: counts.length });
  for (const [i, heaps] of counts.entries()) {
    progress(i);
    const affordable = Math.max(FEWEST_SAMPLES, Math.floor(CURVE_CELLS / heaps));
    const samples = Math.min(CURVE_SAMPLES, affordable, scoring.samples);
    try {
      accuracy.push({ heaps, ...(await winningMoveRate(agent, { heaps, bits, samples, seed })) });
    } catch (error) {
      // On the family itself a crash is an error, whichever sample meets it.
      if (family.kind === 'any' || (family.kind === 'all' && family.heaps === heaps)) throw error;
      progress(counts.length);
      return { accuracy, accuracyError: { heaps, message: messageOf(error) } };
    }
  }
  progress(counts.length);
  return { accuracy, accuracyError: null };
}
