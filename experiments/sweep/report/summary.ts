// The statistics of each condition. The page, the LaTeX tables and the CSV files are all made from these.

import { rulesOf } from '../../../agents/learned/trainer.js';
import { rulesName } from '../../../src/game/rules.js';
import { clopperPearson } from '../../../src/mastery/interval.js';
import { type Interval, MASTERIES, type Mastery, type Witness } from '../../../src/mastery/result.js';
import { distinct, groupsOf } from '../../../src/support/lists.js';
import { countStatuses, type Run } from '../folder.js';
import { type Measure, measureKey, questionOf } from '../measure.js';
import type { Condition, Plan } from '../plan.js';
import { coversSetting, type MasteryScore, POLICY_SCORES, type Scored, scoreOn } from '../result.js';
import { type Estimate, estimate } from './statistics.js';

export type Finished = NonNullable<Run['result']> & { readonly trained: object };

export type Metric = 'accuracy' | Mastery | (typeof POLICY_SCORES)[number];

/** How many runs passed a test, with the exact 95% interval of the chance that one more seed would. */
export interface Proportion {
  readonly passed: number;
  readonly total: number;
  readonly interval: Interval;
}

/** The scores that a measure gave, or would have given. */
export function metricsOf(measure: Measure, scores: readonly (Scored | undefined)[]): readonly Metric[] {
  const ofPolicy = measure.kind === 'policy' || scores.some((scored) => scored?.policy) ? POLICY_SCORES : [];
  const own = { accuracy: ['accuracy'], proof: ['strong'], policy: [] } as const;
  return [...(measure.kind === 'mastery' ? measure.only : own[measure.kind]), ...ofPolicy];
}

export const isMastery = (metric: Metric): metric is Mastery => (MASTERIES as readonly string[]).includes(metric);

type Score = Partial<Omit<MasteryScore, 'passed' | 'total'> & Record<'passed' | 'total', string | number | null>>;

/** One run's score on one metric, in the terms of a mastery's. */
export function readScore(scored: Scored | undefined, metric: Metric): Score {
  if (isMastery(metric)) return scored?.[metric] ?? {};
  if (metric === 'accuracy') return { ...scored?.accuracy, score: scored?.accuracy?.rate };
  const { distribution, reason, intervals } = scored?.policy ?? {};
  return { score: scored?.policy?.[metric], interval: intervals?.[metric], distribution, reason };
}

/** Results before version 3 have the witness alone. */
export const witnessHeapsOf = (score?: Score) =>
  score?.witnessHeaps ?? (score?.witness as Witness | null)?.history.at(-1)?.length;

export function summarise(plan: Plan, runs: readonly Run[], seed: number): Row[] {
  const byCondition = new Map(groupsOf(runs, ({ condition }) => condition).map((own) => [own[0].condition, own]));
  return plan.conditions.map((condition) => rowOf(condition, byCondition.get(condition.name) ?? [], plan, seed));
}

export type Row = ReturnType<typeof rowOf>;

function rowOf(condition: Condition, runs: readonly Run[], { success: rule }: Plan, seed: number) {
  const { config, measures } = condition;
  const counts = countStatuses(runs);
  const finished = runs.filter(({ status }) => status === 'done').map(({ result }) => result as Finished);
  const scores = (measure?: Measure) => finished.flatMap((result) => (measure && scoreOn(result, measure)) ?? []);
  /** Of the runs that are done or failed: a crash is no success. Null if there is none, or the measure applied to none. */
  function proportion(measure: Measure | undefined, passes: (scored: Scored) => boolean): Proportion | null {
    const [all, total] = [scores(measure), counts.done + counts.failed];
    if (!measure || total === 0) return null;
    if (all.length > 0 && all.every(({ refused }) => refused) && !rounds(finished, measure)) return null;
    const passed = all.filter(passes).length;
    return { passed, total, interval: clopperPearson(passed, total) };
  }
  const inAnyGame = (measure: Measure) => measureKey({ ...measure, rules: undefined, rulesDigest: undefined });
  const success = measures.find((measure) => rule && inAnyGame(measure) === inAnyGame(rule.measure));
  const proof = measures.find((measure) => measure.kind === 'proof');
  const witnessHeaps = scores(proof).flatMap(({ strong }) => witnessHeapsOf(strong) ?? []);
  const refuted = { final: isRefuted(finished, 'final'), unrounded: isRefuted(finished, 'unrounded') };
  return {
    condition,
    /** Its own game: a name, or a module as the sweep file names it. */
    rules: config.rulesDigest ? String(config.rules) : rulesName(rulesOf(config)),
    /** Its own accuracy measure that the sweep's rule of success is about. */
    success,
    proof,
    counts,
    finished,
    succeeded: proportion(success, ({ accuracy }) => (accuracy?.rate ?? 0) >= (rule?.accuracy ?? 1)),
    proved: proportion(proof, ({ strong }) => strong?.verdict === 'proved'),
    disproved: proportion(proof, ({ strong }) => strong?.verdict === 'refuted'),
    witnessHeaps: witnessHeaps.sort((a, b) => a - b),
    /** Whether any measure found a wrong move by any of its runs, so that a sampled 100% must be marked. */
    refuted,
    errs: refuted.final || refuted.unrounded,
    logged: lastAccuracies(finished, seed),
    pooled: measures.flatMap((measure) =>
      metricsOf(measure, scores(measure)).map((metric) => pool(measure, metric, finished, seed)),
    ),
  };
}

/** The last value of each accuracy in the metrics log, such as `diffAccuracy`. */
function lastAccuracies(finished: readonly Finished[], seed: number): Record<string, Estimate> {
  const entries = distinct(finished.flatMap(({ trained }) => Object.keys(trained.curve))).flatMap((name) => {
    const values = finished.flatMap(({ trained }) => trained.curve[name]?.at(-1) ?? []);
    return /accuracy/i.test(name) && values.length > 0 ? [[name, estimate(values, seed)]] : [];
  });
  return Object.fromEntries(entries);
}

/** A network that was meant to be rounded and could not be has missed its proof; it is not exempt from one. */
const rounds = (finished: readonly Finished[], measure: Measure) =>
  measure.kind === 'proof' && finished.some(({ trained }) => trained.outcome.notRounded);

function isRefuted(finished: readonly Finished[], weights: Measure['weights']): boolean {
  const showsFault = (scored: Scored) =>
    (scored.accuracy?.rate ?? scored.policy?.move ?? 1) < 1 ||
    MASTERIES.some((name) => scored[name]?.verdict === 'refuted');
  // A network that was never rounded is its own unrounded network.
  return finished.some(({ scores, trained }) =>
    scores.some((scored) => (scored.measure.weights === weights || trained.states === null) && showsFault(scored)),
  );
}

export type Pooled = ReturnType<typeof pool>;

/**
 * One score of a measure, over the finished runs of a condition. `verdicts` counts the runs that had each: `refused` if
 * the measure did not apply, and `covered` if a proof settles a sample.
 */
function pool(measure: Measure, metric: Metric, finished: readonly Finished[], seed: number) {
  const values: number[] = [];
  const verdicts: Record<string, number> = {};
  const caveats = new Set<string>();
  for (const result of finished) {
    const scored = scoreOn(result, measure) as Scored;
    const { score, verdict: own, bound, cut, distribution } = readScore(scored, metric);
    if (typeof score === 'number') values.push(score);
    // Strong mastery of any number of heaps implies all three on every family.
    const proves = (other: Scored) =>
      other.measure.kind === 'proof' &&
      other.strong?.verdict === 'proved' &&
      coversSetting(other, scored, result.config);
    const isCovered = own === 'unrefuted' && result.scores.some(proves);
    const verdict = scored.refused ? 'refused' : isCovered ? 'covered' : own;
    if (verdict) verdicts[verdict] = (verdicts[verdict] ?? 0) + 1;
    if (isCovered) continue;
    if (bound) caveats.add('upper bound');
    if (cut) caveats.add('cut by the budget');
    if (distribution && distribution !== 'uniform') caveats.add('not uniform');
  }
  const { feed = null, bits } = scoreOn(finished[0] ?? null, measure) ?? {};
  const found = values.length > 0 ? estimate(values, seed) : null;
  return { measure, metric, feed, bits, estimate: found, verdicts, caveats: [...caveats] };
}

export function pooledOn({ pooled }: Row, measure: Measure, metric: Metric): Pooled | undefined {
  return pooled.find((entry) => entry.metric === metric && measureKey(entry.measure) === measureKey(measure));
}

/** The width that a row was scored on by a measure, or else its own. */
export function bitsOf(row: Row, measure?: Measure): number | 'any' | undefined {
  if (!measure) return row.condition.config.bits ?? row.pooled[0]?.bits;
  const scored = row.pooled.find((pooled) => measureKey(pooled.measure) === measureKey(measure));
  return scored?.bits ?? questionOf(measure).family.bits ?? row.condition.config.bits;
}
