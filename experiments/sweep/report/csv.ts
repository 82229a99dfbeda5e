// The CSV files: one observation in each row, numbers at full precision.
import { type Datum, ends } from '../../output/table.js';
import type { Run } from '../folder.js';
import { type Measure, questionOf } from '../measure.js';
import { type Scored, scoreOn, widthOf } from '../result.js';
import type { Estimate } from './statistics.js';
import { bitsOf, metricsOf, type Proportion, type Row, readScore, witnessHeapsOf } from './summary.js';
import { boardsText } from './tables.js';

const prefixed = (prefix: string, entries: [string, unknown][]) =>
  Object.fromEntries(entries.map(([key, value]) => [`${prefix}.${key}`, settingText(value) ?? null])) as Datum;

export const settingText = (value: unknown) => (value && typeof value === 'object' ? JSON.stringify(value) : value);

const keyOf = ({ id, condition, seed }: Run) => ({ run: id, condition, seed });

/** Every run, whatever its status. */
export function runData(runs: readonly Run[]): Datum[] {
  return runs.map((run) => {
    const { trained, costs, producedBy } = run.result ?? {};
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
      ...(producedBy && { command: producedBy.command, modelHash: producedBy.modelHash }),
      ...costs,
      ...prefixed('last', last),
    };
  });
}

function measureData(measure: Measure): Datum {
  const { kind, weights } = measure;
  const { family, method, role } = questionOf(measure);
  return {
    kind,
    weights,
    family: 'family' in measure ? (measure.name ?? boardsText(measure)) : null,
    heaps: 'heaps' in family ? family.heaps : null,
    method: kind === 'proof' ? null : method,
    role: kind === 'accuracy' ? null : role,
  };
}

/** Every score of these runs, which are done. The interval is that of one run's sample. */
export function scoreData(runs: readonly Run[]): Datum[] {
  const measured = runs.flatMap((run) => run.measures.map((measure) => ({ run, measure })));
  return measured.flatMap(({ run, measure }) => {
    const scored = scoreOn(run.result, measure) as Scored;
    const { feed, refused, rules = refused ? null : 'nim' } = scored;
    return metricsOf(measure, [scored]).map((metric) => {
      const found = readScore(scored, metric);
      const { score, passed, total, interval, bound, verdict, reason } = found;
      const numbers = { metric, score, passed, total, ...ends(interval), bound, verdict };
      const evidence = {
        ...(found.method && { method: found.method }),
        witnessHeaps: witnessHeapsOf(found),
        boxes: found.certificate?.boxes,
      };
      const setting = { note: refused ?? reason, rules, bits: widthOf(scored, run.config) };
      return { ...keyOf(run), ...measureData(measure), feed, ...numbers, ...setting, ...evidence } as Datum;
    });
  });
}

export function curveData(runs: readonly Run[]): Datum[] {
  return runs.flatMap((run) => {
    const curve = run.result?.trained?.curve ?? {};
    const point = (i: number) => Object.fromEntries(Object.entries(curve).map(([name, values]) => [name, values[i]]));
    return (curve.step ?? []).map((_, i) => ({ ...keyOf(run), ...point(i) }));
  });
}

function estimateData({ n, iqm, interval, min, max }: Estimate): Datum {
  return { statistic: 'iqm', n, value: iqm, ...ends(interval), min, max };
}

/** Every statistic of every condition. */
export function summaryData(rows: readonly Row[]): Datum[] {
  return rows.flatMap((row) => {
    const condition = row.condition.name;
    const setting = (measure: Measure) => ({ rules: measure.rules ?? row.rules, bits: bitsOf(row, measure) ?? null });
    const rate = (metric: string, measure: Measure | undefined, proportion: Proportion | null): Datum[] => {
      if (!measure || !proportion) return [];
      const { passed, total, interval } = proportion;
      const numbers = { statistic: 'rate', n: total, value: passed / total, ...ends(interval) };
      return [{ condition, ...measureData(measure), feed: null, metric, ...numbers, ...setting(measure) }];
    };
    const means = row.pooled.flatMap(({ measure, metric, feed, estimate, caveats }): Datum[] => {
      // An unsettled proof has no score, so a mean of proofs would be a mean of the successes.
      if (!estimate || measure.kind === 'proof') return [];
      const marks = { someRunErrs: row.refuted[measure.weights], note: caveats.join(', '), ...setting(measure) };
      return [{ condition, ...measureData(measure), feed, metric, ...estimateData(estimate), ...marks }];
    });
    const logged = Object.entries(row.logged).map(([metric, estimate]): Datum => {
      return { condition, kind: 'logged', metric: `last.${metric}`, ...estimateData(estimate), someRunErrs: row.errs };
    });
    return [
      ...rate('succeeded', row.success, row.succeeded),
      ...rate('proved', row.proof, row.proved),
      ...rate('refuted', row.proof, row.disproved),
      ...means,
      ...logged,
    ];
  });
}
