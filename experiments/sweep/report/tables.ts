// The tables that people read. Each column, or each table of masteries, is one measure for every row.

import { checkFamily, describeFamily, type FamilySpec } from '../../../src/game/family.js';
import type { Interval } from '../../../src/mastery/result.js';
import { percentText } from '../../../src/mastery/text.js';
import { counted, grouped } from '../../../src/support/errors.js';
import { capitalised, groupsOf } from '../../../src/support/lists.js';
import type { Table } from '../../output/table.js';
import { type AccuracyMeasure, distinctMeasures, type FamilyMeasure, type Measure, measureKey } from '../measure.js';
import type { Plan } from '../plan.js';
import { POLICY_SCORES } from '../result.js';
import { type Estimate, interquartileMean } from './statistics.js';
import { bitsOf, type Finished, type Metric, type Pooled, type Proportion, pooledOn, type Row } from './summary.js';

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

export function estimateText(row: Row, pooled: Pooled | undefined): string {
  if (!pooled?.estimate) return pooled?.verdicts.refused ? 'n/a' : NONE;
  // A proof of this very measure stands, whatever the network does on other boards.
  const doubted =
    row.refuted[pooled.measure.weights] &&
    (pooled.verdicts.proved ?? 0) + (pooled.verdicts.covered ?? 0) < row.finished.length;
  return shareText(row, pooled.estimate, doubted);
}

function shareText(row: Row, { iqm, interval, n, min, max }: Estimate, doubted: boolean): string {
  const marked = iqm === 1 && doubted;
  const spread = !interval ? '(one seed)' : min === max ? '(all equal)' : range(interval);
  const some = n < row.finished.length ? ` from ${n} of ${row.finished.length} runs` : '';
  return `${percentText(iqm)}${marked ? MARK : ''} ${spread}${some}`;
}

const VERDICTS: Record<string, string> = {
  refused: 'not applicable',
  covered: 'proved, by the proof for any number of heaps',
};

function verdictsText({ verdicts }: Pooled): string {
  return Object.entries(verdicts)
    .sort()
    .map(([verdict, count]) => `${count} ${VERDICTS[verdict] ?? verdict}`)
    .join(', ');
}

/** A table with the columns that say whose row it is put first. The rules are among them unless all are NIM. */
function tableOn(
  rows: readonly Row[],
  { name, caption, head }: Omit<NamedTable, 'rows'>,
  cellsOf: (row: Row) => readonly string[],
  measure?: Measure,
): NamedTable {
  const hasRules = rows.some(({ rules }) => rules !== 'nim');
  const body = rows.map((row) => [
    String(bitsOf(row, measure) ?? NONE),
    ...(hasRules ? [row.rules] : []),
    ...cellsOf(row),
  ]);
  const marked = body.flat().some((cell) => cell.includes(MARK)) ? ` ${MARK_MEANING}` : '';
  return {
    name,
    caption: caption + marked,
    head: ['Condition', 'Bits', ...(hasRules ? [measure?.rules ? 'Trained on' : 'Rules'] : []), ...head],
    rows: body.map((cells, i) => [rows[i].condition.name, ...cells]),
  };
}

/** What a measure has that the usual one has not. */
export function qualifiers({ weights, rules }: Measure): string {
  return `${rules ? `, under the rules ${rules}` : ''}${weights === 'unrounded' ? ', before rounding' : ''}`;
}

export const shapeText = ({ heaps, bits }: AccuracyMeasure) =>
  `${counted(heaps, 'heap')}${bits ? ` of ${counted(bits, 'bit')}` : ''}`;

/** What a row's proof covers, after "any number of heaps". */
export function proofScope(row: Row): string {
  const proof = row.proof as Measure;
  const bits = bitsOf(row, proof);
  const game = proof.rules || row.rules === 'nim' ? '' : `, under the rules ${row.rules}`;
  return `of ${bits === 'any' ? 'any size' : counted(bits ?? 0, 'bit')}${game}${qualifiers(proof)}`;
}

export function outcomeTable({ success }: Plan, rows: readonly Row[]): NamedTable {
  const rule = success
    ? `A run succeeds if it picks a winning move on at least ${Number((100 * success.accuracy).toPrecision(12))}% of ` +
      `${counted(success.measure.samples, 'sampled board')} of ${shapeText(success.measure)}, which is no proof. `
    : '';
  const caption =
    `${rule}Proved means that the network, rounded if training rounds it, has strong mastery of any number of heaps, of its own width unless another is named. ` +
    'Both count the runs that are done or failed, with exact 95% intervals in percent. ' +
    'Failed: training or scoring ended in an error. Unfinished: not begun, still running, or killed. ' +
    'Damaged: its result cannot be read or has other settings, so it is left out.';
  const head = ['Done', 'Failed', 'Unfinished', 'Damaged', 'Succeeded', 'Proved', 'Proof attempts'];
  return tableOn(rows, { name: 'outcomes', caption, head }, (row) => {
    const { done, failed, unfinished, damaged, different } = row.counts;
    const { proof } = row;
    const attempts = proof && verdictsText(pooledOn(row, proof, 'strong') as Pooled);
    return [
      ...[done, failed, unfinished, damaged + different].map(String),
      proportionText(row.succeeded),
      proportionText(row.proved),
      attempts && (proof.bits || proof.rules) ? `${attempts}, for heaps ${proofScope(row)}` : attempts || NONE,
    ];
  });
}

/** One table, if the prover refuted any run. */
export function witnessTables(rows: readonly Row[]): NamedTable[] {
  const caption =
    'Runs that are proved and refuted for any number of heaps, with exact 95% intervals in percent; the rest are undecided or failed. ' +
    'Each refuted run has a witness, the shortest that was found, so it may err on still fewer heaps. Bits are those of training.';
  const head = ['Proved', 'Refuted', 'Shortest witness (heaps)', 'Lower median', 'Longest'];
  const cells = ({ proved, disproved, witnessHeaps: heaps }: Row) => {
    const at = (share: number) => (heaps.length > 0 ? grouped(heaps[Math.floor(share * (heaps.length - 1))]) : NONE);
    return [proportionText(proved), proportionText(disproved), ...[0, 0.5, 1].map(at)];
  };
  const tried = rows.filter(({ proved }) => proved);
  return tried.some(({ disproved }) => disproved?.passed)
    ? [tableOn(tried, { name: 'witnesses', caption, head }, cells)]
    : [];
}

const measuresOf = (rows: readonly Row[]) => distinctMeasures(rows.flatMap(({ condition }) => condition.measures));

/** The accuracy measures, in sets that differ in their heap count alone, or in their width. */
export function accuracySets(rows: readonly Row[], along: 'heaps' | 'bits' = 'heaps'): AccuracyMeasure[][] {
  const measures = measuresOf(rows).filter((measure) => measure.kind === 'accuracy');
  const sized = measures.filter((measure) => measure[along]);
  const sets = groupsOf(sized, (measure) => measureKey({ ...measure, [along]: 0 }));
  return sets.map((set) => set.sort((a, b) => Number(a[along]) - Number(b[along])));
}

/** A name for files, with what the measure has that the usual one has not. */
export const nameFor = (stem: string, { rules, weights }: Measure) =>
  `${stem}${rules ? '-other-rules' : ''}${weights === 'unrounded' ? '-unrounded' : ''}`;

export function accuracyTables(rows: readonly Row[]): NamedTable[] {
  return accuracySets(rows).map((set) => {
    const caption = `Winning moves on ${counted(set[0].samples, 'uniformly sampled winning board')}${qualifiers(set[0])}. ${ESTIMATES}`;
    return tableOn(
      rows.filter((row) => set.some((measure) => pooledOn(row, measure, 'accuracy'))),
      { name: 'accuracy', caption, head: set.map(({ heaps }) => counted(heaps, 'heap')) },
      (row) => set.map((measure) => estimateText(row, pooledOn(row, measure, 'accuracy'))),
      set[0],
    );
  });
}

/** The family's boards in words. A width that is each network's own goes unsaid. */
export function boardsText({ family }: FamilyMeasure): string {
  const text = describeFamily(checkFamily(family as FamilySpec, 1));
  return family.bits === undefined ? text.replace(/ of 1 bit$/, '') : text;
}

/** What a score of these rows is about. A name that the sweep gives to a family never stands in for its boards. */
export function familyText(measure: FamilyMeasure, rows: readonly Row[]): string {
  const reachesAll = rows.every(({ rules }) => ['nim', 'misere'].includes(measure.rules ?? rules));
  const from = 'boards' in measure.family ? `the boards ${reachesAll ? 'at or below' : 'that play reaches from'} ` : '';
  return `${from}${boardsText(measure)}${measure.name ? ` (“${measure.name}”)` : ''}`;
}

function cellOf(row: Row, pooled: Pooled | undefined): string {
  const notes = pooled ? [verdictsText(pooled), ...pooled.caveats].filter(Boolean) : [];
  return [...(pooled?.estimate || notes.length === 0 ? [estimateText(row, pooled)] : []), ...notes].join('; ');
}

const scoredOn = (rows: readonly Row[], measure: Measure, metric: Metric) =>
  rows.filter((row) => pooledOn(row, measure, metric));

export function masteryTables(rows: readonly Row[]): NamedTable[] {
  const measures = measuresOf(rows).filter((measure) => measure.kind === 'mastery');
  return measures.map((measure) => {
    const { method, role, only, samples } = measure;
    const how =
      method === 'sampled'
        ? `sampled, ${grouped(samples)} items (fewer for weak); a run with no error there, and no proof, is unrefuted`
        : `${method}; proved means on this family`;
    const starts =
      only.includes('weak') && 'boards' in measure.family ? ' Weak mastery is of the listed starts alone.' : '';
    const caption = `Mastery of ${familyText(measure, rows)}${qualifiers(measure)}, role ${role}.${starts} Method: ${how}. ${ESTIMATES}`;
    const head = ['Feed', ...only.map(capitalised)];
    const cells = (row: Row) => [
      pooledOn(row, measure, only[0])?.feed ?? NONE,
      ...only.map((name) => cellOf(row, pooledOn(row, measure, name))),
    ];
    return tableOn(scoredOn(rows, measure, only[0]), { name: 'mastery', caption, head }, cells, measure);
  });
}

export function policyTables(rows: readonly Row[]): NamedTable[] {
  const measures = measuresOf(rows).filter((measure) => scoredOn(rows, measure, 'move').length > 0) as FamilyMeasure[];
  return measures.map((measure) => {
    const how = measure.method === 'exact' ? 'each enumerated' : `from a sample of ${grouped(measure.samples)}`;
    const caption =
      `Policies and values on ${familyText(measure, rows)}${qualifiers(measure)}, role ${measure.role}, ${how}. ` +
      'Move: winning boards on which its move wins. Mass: the probability that its policy puts on winning moves. ' +
      `Value: boards whose value has the right sign. Win: the chance that its policy beats the hardest opponent. ${ESTIMATES}`;
    const head = ['Move', 'Mass', 'Value, winning', 'Value, lost', 'Win'];
    const cells = (row: Row) => POLICY_SCORES.map((name) => cellOf(row, pooledOn(row, measure, name)));
    return tableOn(
      scoredOn(rows, measure, 'move'),
      { name: nameFor('policy', measure), caption, head },
      cells,
      measure,
    );
  });
}

/** The columns that our own methods log. Any other is headed by the name that its program gave it. */
const LOGGED: Readonly<Record<string, string>> = {
  accuracy: 'Winning moves',
  legalAccuracy: 'Winning moves, illegal ones masked',
  valueAccuracy: 'Values of the right sign',
  diffAccuracy: 'Changes of the nim-sum',
};

export function loggedTables(rows: readonly Row[]): NamedTable[] {
  const names = [...new Set(rows.flatMap(({ logged }) => Object.keys(logged)))];
  const head = names.map((name) => LOGGED[name] ?? `Logged as “${name}”`);
  const caption = `What each run last logged in training, on the boards of its learning curve and not by the scorer. ${ESTIMATES}`;
  const cells = (row: Row) =>
    names.map((name) => (row.logged[name] ? shareText(row, row.logged[name], row.errs) : NONE));
  return head.length > 0 ? [tableOn(rows, { name: 'logged', caption, head }, cells)] : [];
}

export function costTable(rows: readonly Row[]): NamedTable {
  function typical({ finished }: Row, read: (result: Finished) => number | null | undefined, digits = 0): string {
    const values = finished.map(read).filter((value) => typeof value === 'number');
    if (values.length === 0) return NONE;
    const mean = interquartileMean(values);
    return digits > 0 ? mean.toFixed(digits) : grouped(Math.round(mean));
  }
  const ofOutcome = (key: string) => (row: Row) => typical(row, ({ trained }) => trained.outcome[key] as number);
  const columns = Object.entries({
    Parameters: ofOutcome('parameters'),
    'Token budget': (row: Row) => typical(row, ({ config }) => config.tokens as number),
    Tokens: ofOutcome('tokens'),
    'Lookahead tokens': ofOutcome('lookaheadTokens'),
    'Stabilising steps': ofOutcome('stabiliseSteps'),
    Evaluations: ofOutcome('evaluations'),
    'Most heaps': ofOutcome('heaps'),
    'At the limit': ({ finished }: Row) => {
      const ends = finished.flatMap(({ trained }) => trained.outcome.stopped ?? []);
      return ends.length > 0 ? `${ends.filter((end) => end === 'limit').length}/${ends.length}` : NONE;
    },
    'CPU seconds': (row: Row) => typical(row, ({ costs }) => costs?.trainCpuSeconds, 1),
  }).filter(([title, cell]) => title === 'CPU seconds' || rows.some((row) => cell(row) !== NONE));
  return {
    name: 'costs',
    caption:
      'Interquartile means over the runs that are done. A run that is not at the limit of its steps or tokens ended by its own rule, which for AlphaZero is a fixed number of steps. ' +
      'Lookahead tokens are those that self-play valued without a gradient. Evaluations are the boards that the network was given in training. ' +
      'CPU time is that of the training thread, or of an outside program and its children.',
    head: ['Condition', ...columns.map(([title]) => title)],
    rows: rows.map((row) => [row.condition.name, ...columns.map(([, cell]) => cell(row))]),
  };
}
