// The CSV files: one observation in each row, numbers at full precision.
import type { Datum } from '../../output/table.js';
import type { Run } from '../folder.js';
import type { Measure } from '../measure.js';
import { scoreOn } from '../result.js';
import type { Estimate } from './statistics.js';
import { metricsOf, type Proportion, type Row } from './summary.js';
import { familyText } from './tables.js';

const prefixed = (prefix: string, entries: [string, unknown][]) =>
  Object.fromEntries(entries.map(([key, value]) => [`${prefix}.${key}`, value ?? null])) as Datum;

const keyOf = ({ id, condition, seed }: Run) => ({ run: id, condition, seed });

/** Every run, whatever its status. */
export function runData(runs: readonly Run[]): Datum[] {
  return runs.map((run) => {
    const { trained, costs } = run.result ?? {};
    const { seed: _, ...config } = run.config;
    const last = Object.entries(trained?.curve ?? {}).map(([name, values]): [string, unknown] => [name, values.at(-1)]);
    return {
      ...keyOf(run),
      group: run.group,
      status: run.status,
      problem: run.problem,
      ...prefixed('config', Object.entries(config)),
      ...(trained &&
        ({ ...trained.outcome, states: trained.states, version: trained.writtenBy, hash: trained.hash } as Datum)),
      ...costs,
      ...prefixed('last', last),
    };
  });
}

function measureData(measure: Measure): Datum {
  const { kind, weights } = measure;
  if (kind === 'accuracy') return { kind, weights, family: null, heaps: measure.heaps, method: 'sampled', role: null };
  if (kind === 'proof') return { kind, weights, family: null, heaps: 'any', method: 'automaton', role: 'both' };
  const { family, method, role } = measure;
  return { kind, weights, family: familyText(measure), heaps: 'heaps' in family ? family.heaps : null, method, role };
}

/** Every score of the runs that are done. The interval is that of one run's sample. */
export function scoreData(runs: readonly Run[]): Datum[] {
  return runs
    .filter(({ status }) => status === 'done')
    .flatMap((run) =>
      run.measures.flatMap((measure) =>
        metricsOf(measure).map((metric): Datum => {
          const scored = scoreOn(run.result, measure);
          const score = metric === 'accuracy' ? undefined : scored?.[metric];
          const { passed, total, interval } = score ?? scored?.accuracy ?? {};
          return {
            ...keyOf(run),
            ...measureData(measure),
            feed: scored?.feed ?? null,
            metric,
            score: score?.score ?? scored?.accuracy?.rate ?? null,
            passed: passed ?? null,
            total: total ?? null,
            low: interval?.[0] ?? null,
            high: interval?.[1] ?? null,
            bound: score?.bound ?? null,
            verdict: score?.verdict ?? null,
            note: scored?.refused ?? score?.reason ?? null,
          };
        }),
      ),
    );
}

export function curveData(runs: readonly Run[]): Datum[] {
  return runs.flatMap((run) => {
    const curve = (run.status === 'done' && run.result?.trained?.curve) || {};
    const point = (i: number) => Object.fromEntries(Object.entries(curve).map(([name, values]) => [name, values[i]]));
    return (curve.step ?? []).map((_, i) => ({ ...keyOf(run), ...point(i) }));
  });
}

function estimateData({ n, iqm, interval, min, max }: Estimate): Datum {
  return { statistic: 'iqm', n, value: iqm, low: interval?.[0] ?? null, high: interval?.[1] ?? null, min, max };
}

/** Every statistic of every condition. */
export function summaryData(rows: readonly Row[], success: Measure | undefined): Datum[] {
  return rows.flatMap((row) => {
    const condition = row.condition.name;
    const rate = (metric: string, measure: Measure | undefined, proportion: Proportion | null): Datum[] => {
      if (!measure || !proportion) return [];
      const { passed, total, interval } = proportion;
      const numbers = { n: total, value: passed / total, low: interval[0], high: interval[1] };
      return [{ condition, ...measureData(measure), feed: null, metric, statistic: 'rate', ...numbers }];
    };
    const means = row.pooled.flatMap(({ measure, metric, feed, estimate, caveats }): Datum[] => {
      // An unsettled proof has no score, so a mean of proofs would be a mean of the successes.
      if (!estimate || measure.kind === 'proof') return [];
      const marks = { someRunErrs: row.refuted[measure.weights], note: caveats.join(', ') };
      return [{ condition, ...measureData(measure), feed, metric, ...estimateData(estimate), ...marks }];
    });
    const logged = Object.entries(row.logged).map(([metric, estimate]): Datum => {
      const someRunErrs = row.refuted.final || row.refuted.unrounded;
      return { condition, kind: 'logged', metric: `last.${metric}`, ...estimateData(estimate), someRunErrs };
    });
    const proof = row.condition.measures.find(({ kind }) => kind === 'proof');
    return [...rate('succeeded', success, row.succeeded), ...rate('proved', proof, row.proved), ...means, ...logged];
  });
}
