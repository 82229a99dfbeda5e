// The statistics of each condition. The page, the LaTeX tables and the CSV files are all made from these.
import { clopperPearson } from '../../../src/mastery/interval.js';
import { type Interval, MASTERIES, type Mastery } from '../../../src/mastery/result.js';
import { countStatuses, type Run, type Status } from '../folder.js';
import { type Measure, measureKey } from '../measure.js';
import type { Condition, Plan } from '../plan.js';
import { type RunResult, type Scored, scoreOn } from '../result.js';
import { type Estimate, estimate } from './statistics.js';

export type Finished = RunResult & { readonly trained: NonNullable<RunResult['trained']> };

/** How many runs passed a test, with the exact 95% interval of the chance that one more seed would. */
export interface Proportion {
  readonly passed: number;
  readonly total: number;
  readonly interval: Interval;
}

/** One score of a measure, over the finished runs of a condition. */
export interface Pooled {
  readonly measure: Measure;
  readonly metric: 'accuracy' | Mastery;
  readonly feed: string | null;
  /** Null if no run has a score. */
  readonly estimate: Estimate | null;
  /** How many runs had each verdict. `refused` counts those that the measure did not apply to. */
  readonly verdicts: Readonly<Record<string, number>>;
  /** Whether some score is only an upper bound, was cut by the budget, or is of draws that were not uniform. */
  readonly caveats: readonly string[];
}

export interface Row {
  readonly condition: Condition;
  readonly counts: Readonly<Record<Status, number>>;
  readonly finished: readonly Finished[];
  /** Of the runs that are done or failed: a crash is no success. Null if there is none, or it was not measured. */
  readonly succeeded: Proportion | null;
  /** Likewise. Null too if the prover applied to none of them. */
  readonly proved: Proportion | null;
  /** Whether any measure found a wrong move by any of its runs, so that a sampled 100% must be marked. */
  readonly refuted: Readonly<Record<Measure['weights'], boolean>>;
  readonly pooled: readonly Pooled[];
  /** The last value of each accuracy in the metrics log, such as `diffAccuracy`. */
  readonly logged: Readonly<Record<string, Estimate>>;
}

export function metricsOf(measure: Measure): readonly Pooled['metric'][] {
  if (measure.kind === 'mastery') return measure.only;
  return measure.kind === 'accuracy' ? ['accuracy'] : ['strong'];
}

export function summarise(plan: Plan, runs: readonly Run[], seed: number): Row[] {
  const byCondition = new Map(plan.conditions.map(({ name }) => [name, [] as Run[]]));
  for (const run of runs) byCondition.get(run.condition)?.push(run);
  return plan.conditions.map((condition) => {
    const own = byCondition.get(condition.name) as Run[];
    const counts = countStatuses(own);
    const finished = own.filter(({ status }) => status === 'done').map(({ result }) => result as Finished);
    const scores = (measure: Measure) => finished.flatMap((result) => scoreOn(result, measure) ?? []);
    function proportion(measure: Measure | undefined, passes: (scored: Scored) => boolean): Proportion | null {
      if (!measure || !asks(condition, measure)) return null;
      const [all, total] = [scores(measure), counts.done + counts.failed];
      if (total === 0 || (all.length > 0 && all.every(({ refused }) => refused) && !rounds(finished, measure))) {
        return null;
      }
      const passed = all.filter(passes).length;
      return { passed, total, interval: clopperPearson(passed, total) };
    }
    const proof = condition.measures.find(({ kind }) => kind === 'proof');
    return {
      condition,
      counts,
      finished,
      succeeded: proportion(
        plan.success?.measure,
        ({ accuracy }) => (accuracy?.rate ?? 0) >= (plan.success?.accuracy ?? 1),
      ),
      proved: proportion(proof, ({ strong }) => strong?.verdict === 'proved'),
      refuted: { final: isRefuted(finished, 'final'), unrounded: isRefuted(finished, 'unrounded') },
      logged: lastAccuracies(finished, seed),
      pooled: condition.measures.flatMap((measure) =>
        metricsOf(measure).map((metric) => pool(measure, metric, scores(measure), seed)),
      ),
    };
  });
}

function lastAccuracies(finished: readonly Finished[], seed: number): Record<string, Estimate> {
  const names = new Set(finished.flatMap(({ trained }) => Object.keys(trained.curve)));
  const entries = [...names]
    .filter((name) => /accuracy/i.test(name))
    .flatMap((name) => {
      const values = finished.flatMap(({ trained }) => trained.curve[name]?.at(-1) ?? []);
      return values.length > 0 ? [[name, estimate(values, seed)]] : [];
    });
  return Object.fromEntries(entries);
}

const asks = ({ measures }: Condition, wanted: Measure) =>
  measures.some((measure) => measureKey(measure) === measureKey(wanted));

/** A network that was meant to be rounded and could not be has missed its proof; it is not exempt from one. */
const rounds = (finished: readonly Finished[], measure: Measure) =>
  measure.kind === 'proof' && finished.some(({ trained }) => trained.outcome.notRounded);

function isRefuted(finished: readonly Finished[], weights: Measure['weights']): boolean {
  const showsFault = (scored: Scored) =>
    (scored.accuracy?.rate ?? 1) < 1 || MASTERIES.some((name) => scored[name]?.verdict === 'refuted');
  // A network that was never rounded is its own unrounded network.
  return finished.some(({ scores, trained }) =>
    scores.some((scored) => (scored.measure.weights === weights || trained.states === null) && showsFault(scored)),
  );
}

function pool(measure: Measure, metric: Pooled['metric'], scores: readonly Scored[], seed: number): Pooled {
  const values: number[] = [];
  const verdicts: Record<string, number> = {};
  const caveats = new Set<string>();
  for (const scored of scores) {
    const score = metric === 'accuracy' ? undefined : scored[metric];
    const value = metric === 'accuracy' ? scored.accuracy?.rate : score?.score;
    if (typeof value === 'number') values.push(value);
    const verdict = scored.refused ? 'refused' : score?.verdict;
    if (verdict) verdicts[verdict] = (verdicts[verdict] ?? 0) + 1;
    if (score?.bound) caveats.add('upper bound');
    if (score?.cut) caveats.add('cut by the budget');
    if (score?.distribution && score.distribution !== 'uniform') caveats.add('not uniform');
  }
  const feed = scores[0]?.feed ?? null;
  return {
    measure,
    metric,
    feed,
    estimate: values.length > 0 ? estimate(values, seed) : null,
    verdicts,
    caveats: [...caveats],
  };
}

export function pooledOn({ pooled }: Row, measure: Measure, metric: Pooled['metric']): Pooled | undefined {
  return pooled.find((entry) => entry.metric === metric && measureKey(entry.measure) === measureKey(measure));
}
