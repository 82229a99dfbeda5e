// What a report says in words, all of it made from the results.

import { counted, grouped } from '../../../src/support/errors.js';
import { groupsOf, listed, prose } from '../../../src/support/lists.js';
import { pooledOn, type Row } from './summary.js';
import { estimateText, familyText, MARK, MARK_MEANING, proofScope, qualifiers, shapeText } from './tables.js';

const FEW_SEEDS = 5;
const MOST_NAMED = 6;

function named(names: readonly string[]): string {
  const rest = names.length > MOST_NAMED ? [`${grouped(names.length - MOST_NAMED)} more`] : [];
  return listed([...names.slice(0, MOST_NAMED), ...rest]);
}

const withRuns = ({ condition }: Row, some: number, all: number) =>
  `${condition.name} (${some} of ${counted(all, 'run')})`;

/** What the sweep found: whose runs are proved, and the two ends of its main score. */
export function findingsOf(rows: readonly Row[]): string[] {
  if (rows.every(({ finished }) => finished.length === 0))
    return ['No run is done yet, so there is nothing to conclude.'];
  const someProved = rows.filter(({ proved }) => proved?.passed);
  const proofs = groupsOf(someProved, proofScope).map((alike) => {
    const names = alike.map((row) => withRuns(row, row.proved?.passed ?? 0, row.proved?.total ?? 0));
    return `Proved perfect on any number of heaps ${proofScope(alike[0])}: ${named(names)}.`;
  });
  const missed = rows.filter(({ proved }) => proved?.passed === 0).map(({ condition }) => condition.name);
  const untried = rows.filter(({ proved, finished }) => !proved && finished.length > 0).length;
  const claims = prose(...proofs, missed.length > 0 && `No run is proved for any number of heaps in ${named(missed)}.`);
  const rest = untried > 0 && `The prover was not used, or does not apply, in ${counted(untried, 'other condition')}.`;
  return [claims && prose(claims, rest), ranking(rows)].filter(Boolean);
}

function ranking(rows: readonly Row[]): string {
  const main = (row: Row) =>
    row.success ? pooledOn(row, row.success, 'accuracy') : row.pooled.find(({ measure }) => measure.kind !== 'proof');
  const scored = rows.map(main).filter((pooled) => pooled?.estimate);
  const { measure, metric } = scored.find((pooled) => pooled?.measure.kind === 'accuracy') ?? scored[0] ?? {};
  if (!measure || !metric || measure.kind === 'proof') return '';
  const ranked = rows.flatMap((row) => {
    const pooled = pooledOn(row, measure, metric);
    return pooled?.estimate ? { ...pooled.estimate, name: row.condition.name, text: estimateText(row, pooled) } : [];
  });
  ranked.sort((a, b) => b.iqm - a.iqm);
  const alike = groupsOf(ranked, ({ iqm, text }) => `${iqm} ${text}`);
  const at = (iqm: number) =>
    alike
      .filter(([first]) => first.iqm === iqm)
      .map((same) => `${same[0].text} for ${named(same.map(({ name }) => name))}`)
      .join(', and ');
  const [best, worst] = [ranked[0].iqm, ranked[ranked.length - 1].iqm];
  const what =
    measure.kind === 'accuracy'
      ? `On sampled boards of ${shapeText(measure)}${qualifiers(measure)}, the share of winning moves`
      : `On ${familyText(measure, rows)}${qualifiers(measure)}, the score for ${metric === 'move' ? 'winning moves' : `${metric} mastery`}`;
  const floor = Math.min(...ranked.flatMap(({ iqm, interval }) => (iqm === best && interval ? interval[0] : [])));
  const close = ranked.filter(({ iqm, interval }) => iqm < best && interval && interval[1] >= floor);
  const others = named(close.map(({ name, text }) => `${text} for ${name}`));
  const overlap = others && `, but its interval overlaps with ${others}`;
  const ends = best === worst ? `is ${at(best)}` : `is highest at ${at(best)}${overlap}. It is lowest at ${at(worst)}`;
  return prose(
    `${what} ${ends}.`,
    rows.length > ranked.length &&
      `That leaves out ${counted(rows.length - ranked.length, 'condition')} with no such score.`,
    'These are interquartile means over seeds, with 95% intervals.',
    ends.includes(MARK) && MARK_MEANING,
    measure.kind === 'accuracy' && best === 1 && 'A sample without an error proves nothing.',
  );
}

/** What a reader must know before comparing rows. */
export function warnings(rows: readonly Row[], hidden: number, undrawn: number): string[] {
  const few = rows.filter(({ finished }) => finished.length > 0 && finished.length < FEW_SEEDS).length;
  const budgets = new Set(rows.map(({ condition }) => condition.config.tokens));
  const atLimit = ({ finished }: Row) => finished.filter(({ trained }) => trained.outcome.stopped === 'limit');
  const cutShort = rows
    .flatMap(atLimit)
    .filter(({ config, trained }) => trained.outcome.tokens < Number(config.tokens));
  const limited = rows.flatMap((row) =>
    atLimit(row)[0] ? withRuns(row, atLimit(row).length, row.finished.length) : [],
  );
  return [
    rows.some(({ counts }) => counts.unfinished > 0) &&
      'The sweep is unfinished. Runs that learn tend to end sooner, so the rates may be too high.',
    few > 0 &&
      `Fewer than ${FEW_SEEDS} seeds are done in ${counted(few, 'condition')}; their bootstrap intervals mean little.`,
    new Set(rows.map(({ rules }) => rules)).size > 1 && 'The conditions do not all play the same game.',
    budgets.size > 1 && 'The conditions do not all have the same token budget.',
    limited.length > 0 &&
      `The budget ended training before its own stopping rule did, so more of it might help, in ${named(limited)}.`,
    cutShort.length > 0 &&
      `The limit on steps ended ${counted(cutShort.length, 'run')} before the token budget was spent.`,
    hidden > 0 && `This report leaves out ${counted(hidden, 'condition')} of the sweep, as asked.`,
    undrawn > 0 &&
      `The tables have every condition, and the figures all but the last ${grouped(undrawn)}; --only draws others.`,
  ].filter((line) => line !== false);
}
