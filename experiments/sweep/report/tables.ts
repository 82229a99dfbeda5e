// The tables that people read. Each column, or each table of masteries, is one measure for every row.
import { checkFamily, describeFamily } from '../../../src/game/family.js';
import type { Interval } from '../../../src/mastery/result.js';
import { percentText } from '../../../src/mastery/text.js';
import { grouped } from '../../../src/support/errors.js';
import type { Table } from '../../output/table.js';
import { type AccuracyMeasure, distinctMeasures, type MasteryMeasure } from '../measure.js';
import type { Plan } from '../plan.js';
import { counted } from '../text.js';
import { type Estimate, interquartileMean } from './statistics.js';
import { type Finished, type Pooled, type Proportion, pooledOn, type Row } from './summary.js';

export interface NamedTable extends Table<string> {
  /** The name of its files. */
  readonly name: string;
}

export const MARK = '†';
export const MARK_MEANING = `${MARK} marks a 100% although some run of that row is known to make a wrong move.`;
const ESTIMATES = 'Interquartile mean over seeds, with its 95% bootstrap interval.';
const NONE = '–';

/** Rounded outwards, so that it covers at least what the interval does. */
function range([low, high]: Interval): string {
  const tenths = (share: number) => Number((share * 1000).toPrecision(12));
  return `[${(Math.floor(tenths(low)) / 10).toFixed(1)}, ${(Math.ceil(tenths(high)) / 10).toFixed(1)}]`;
}

const proportionText = (proportion: Proportion | null) =>
  proportion ? `${proportion.passed}/${proportion.total} ${range(proportion.interval)}` : NONE;

function estimateText(row: Row, pooled: Pooled | undefined): string {
  if (!pooled?.estimate) return pooled?.verdicts.refused ? 'n/a' : NONE;
  // A proof of this very measure stands, whatever the network does on other boards.
  const doubted = row.refuted[pooled.measure.weights] && pooled.verdicts.proved !== row.finished.length;
  return shareText(row, pooled.estimate, doubted);
}

function shareText(row: Row, { iqm, interval, n, min, max }: Estimate, doubted: boolean): string {
  const marked = iqm === 1 && doubted;
  const spread = !interval ? '(one seed)' : min === max ? '(all equal)' : range(interval);
  const some = n < row.finished.length ? ` from ${n} of ${row.finished.length} runs` : '';
  return `${percentText(iqm)}${marked ? MARK : ''} ${spread}${some}`;
}

function verdictsText({ verdicts }: Pooled): string {
  return Object.entries(verdicts)
    .sort()
    .map(([verdict, count]) => `${count} ${verdict === 'refused' ? 'not applicable' : verdict}`)
    .join(', ');
}

export function outcomeTable({ success }: Plan, rows: readonly Row[]): NamedTable {
  const rule = success
    ? `A run succeeds if it picks a winning move on at least ${Number((100 * success.accuracy).toPrecision(12))}% of ` +
      `${counted(success.measure.samples, 'sampled board')} of ${counted(success.measure.heaps, 'heap')}, which is no proof. `
    : '';
  const proofs = (row: Row) => row.pooled.find(({ measure }) => measure.kind === 'proof');
  const leftOut = ({ counts }: Row) => counts.damaged + counts.different;
  return {
    name: 'outcomes',
    caption:
      `${rule}Proved means that the rounded network has strong mastery of any number of heaps of its width. ` +
      'Both count the runs that are done or failed, with exact 95% intervals in percent.',
    head: ['Condition', 'Bits', 'Done', 'Failed', 'Unfinished', 'Damaged', 'Succeeded', 'Proved', 'Proof attempts'],
    rows: rows.map((row) => {
      const { condition, counts } = row;
      const proof = proofs(row);
      return [
        condition.name,
        ...[condition.config.bits, counts.done, counts.failed, counts.unfinished, leftOut(row)].map(String),
        proportionText(row.succeeded),
        proportionText(row.proved),
        (proof && verdictsText(proof)) || NONE,
      ];
    }),
  };
}

const measuresOf = (rows: readonly Row[]) => distinctMeasures(rows.flatMap(({ condition }) => condition.measures));

/** The accuracy measures, in sets that differ in their heap count alone. */
export function accuracySets(rows: readonly Row[]): AccuracyMeasure[][] {
  const sets = new Map<string, AccuracyMeasure[]>();
  for (const measure of measuresOf(rows)) {
    if (measure.kind !== 'accuracy') continue;
    const key = `${measure.weights}/${measure.samples}/${measure.seed}`;
    sets.set(key, [...(sets.get(key) ?? []), measure]);
  }
  return [...sets.values()].map((set) => set.sort((a, b) => a.heaps - b.heaps));
}

export const onWeights = ({ weights }: { weights: string }) => (weights === 'unrounded' ? ', before rounding' : '');
export const numbered = (name: string, i: number) => (i === 0 ? name : `${name}-${i + 1}`);

function withMarkExplained(table: NamedTable): NamedTable {
  const marked = table.rows.some((cells) => cells.slice(1).some((cell) => cell.includes(MARK)));
  return marked ? { ...table, caption: `${table.caption} ${MARK_MEANING}` } : table;
}

export function accuracyTables(rows: readonly Row[]): NamedTable[] {
  return accuracySets(rows).map((set, i) =>
    withMarkExplained({
      name: numbered('accuracy', i),
      caption: `Winning moves on ${counted(set[0].samples, 'uniformly sampled winning board')}${onWeights(set[0])}. ${ESTIMATES}`,
      head: ['Condition', 'Bits', ...set.map(({ heaps }) => counted(heaps, 'heap'))],
      rows: rows
        .filter((row) => set.some((measure) => pooledOn(row, measure, 'accuracy')))
        .map((row) => [
          row.condition.name,
          String(row.condition.config.bits),
          ...set.map((measure) => estimateText(row, pooledOn(row, measure, 'accuracy'))),
        ]),
    }),
  );
}

/** The family's name, or else its boards in words. A width that is each network's own goes unsaid. */
export function familyText({ name, family }: MasteryMeasure): string {
  if (name) return name;
  const text = describeFamily(checkFamily(family, 1));
  return family.bits === undefined ? text.replace(/ of 1 bit$/, '') : text;
}

export function masteryTables(rows: readonly Row[]): NamedTable[] {
  const measures = measuresOf(rows).filter((measure) => measure.kind === 'mastery');
  return measures.map((measure, i) => {
    const { method, role, only, samples } = measure;
    const how =
      method === 'sampled' ? `sampled, ${grouped(samples)} items (fewer for weak), which is no proof` : method;
    const cell = (row: Row, pooled: Pooled) => {
      const notes = [verdictsText(pooled), ...pooled.caveats].filter(Boolean);
      return [...(pooled.estimate || notes.length === 0 ? [estimateText(row, pooled)] : []), ...notes].join('; ');
    };
    return withMarkExplained({
      name: numbered('mastery', i),
      caption: `Mastery of ${familyText(measure)}${onWeights(measure)}, role ${role}. Method: ${how}. ${ESTIMATES}`,
      head: ['Condition', 'Bits', 'Feed', ...only.map((name) => name[0].toUpperCase() + name.slice(1))],
      rows: rows.flatMap((row) => {
        const pooled = only.flatMap((name) => pooledOn(row, measure, name) ?? []);
        if (pooled.length === 0) return [];
        const bits = String(measure.family.bits ?? row.condition.config.bits);
        return [[row.condition.name, bits, pooled[0].feed ?? NONE, ...pooled.map((entry) => cell(row, entry))]];
      }),
    });
  });
}

export function loggedTables(rows: readonly Row[]): NamedTable[] {
  const names = [...new Set(rows.flatMap(({ logged }) => Object.keys(logged)))];
  const cell = (row: Row, name: string) => {
    const found = row.logged[name];
    return found ? shareText(row, found, row.refuted.final || row.refuted.unrounded) : NONE;
  };
  const table = withMarkExplained({
    name: 'logged',
    caption: `The accuracies in the last row of each run's metrics log. ${ESTIMATES}`,
    head: ['Condition', ...names],
    rows: rows.map((row) => [row.condition.name, ...names.map((name) => cell(row, name))]),
  });
  return names.length > 0 ? [table] : [];
}

export function costTable(rows: readonly Row[]): NamedTable {
  function typical({ finished }: Row, read: (result: Finished) => number | null | undefined, digits = 0): string {
    const values = finished.map(read).filter((value) => typeof value === 'number');
    if (values.length === 0) return NONE;
    const mean = interquartileMean(values);
    return digits > 0 ? mean.toFixed(digits) : grouped(Math.round(mean));
  }
  return {
    name: 'costs',
    caption:
      'Interquartile means over the runs that are done. A run that is not at the limit of its steps or tokens ended by its own rule. ' +
      'Look-ahead tokens are those that self-play valued without a gradient. CPU time is that of the training thread.',
    head: [
      'Condition',
      'Parameters',
      'Token budget',
      'Tokens',
      'Look-ahead',
      'Top heaps',
      'At the limit',
      'CPU seconds',
    ],
    rows: rows.map((row) => [
      row.condition.name,
      typical(row, ({ trained }) => trained.outcome.parameters),
      typeof row.condition.config.tokens === 'number' ? grouped(row.condition.config.tokens) : NONE,
      typical(row, ({ trained }) => trained.outcome.tokens),
      typical(row, ({ trained }) => trained.outcome.lookaheadTokens),
      typical(row, ({ trained }) => trained.outcome.heaps),
      `${row.finished.filter(({ trained }) => trained.outcome.stopped === 'limit').length}/${row.finished.length}`,
      typical(row, ({ costs }) => costs?.trainCpuSeconds, 1),
    ]),
  };
}
