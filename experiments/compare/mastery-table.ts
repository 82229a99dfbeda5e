import { reasonText } from '../../src/mastery/reasons.js';
import { MASTERIES, type Score } from '../../src/mastery/result.js';
import { countText, methodText, scoreText } from '../../src/mastery/text.js';
import { capitalised, groupsOf, listed, prose } from '../../src/support/lists.js';
import { type Content, type Html, html, list } from '../output/html.js';
import { type Datum, scoreDatum, type Table, tableHtml } from '../output/table.js';
import type { ComparedAgent } from './score.js';
import { WIDER, witnessId } from './witnesses.js';

export const TABLE_STYLE = `
.mastery table{width:100%;table-layout:fixed}
.mastery thead th:first-child{width:37%}
.mastery small{display:block;font-weight:400;line-height:1.35;margin-top:.15rem}
.mastery tbody th{overflow-wrap:anywhere}
.verdict{padding:.05rem .4rem;border-radius:4px;background:#e8e8e8;font-weight:600;white-space:nowrap}
.proved{background:#005a8e;color:#fff}
.refuted{background:#fde3d0;color:#803300}`;

/** Given the id of a witness, the verdict links to it. */
export const verdictHtml = (verdict: string, witness?: string | null): Html =>
  witness
    ? html`<a class="verdict ${verdict}" href="#${witness}" title="See the witness">${verdict}</a>`
    : html`<span class="verdict ${verdict}">${verdict}</span>`;

/** `proved 100%`, or the verdict alone where there is no score. */
export const verdictText = (score: Score): string =>
  score.score === null ? score.verdict : `${score.verdict} ${scoreText(score)}`;

/** The verdict on any number of heaps, with its method unless it only repeats a refutation on the family. */
export function widerText({ everyHeapCount: score }: ComparedAgent): string {
  if (!score) return 'cannot read them';
  return score.foundBy === 'strong' ? score.verdict : `${score.verdict} (${score.method})`;
}

export const captionOf = (family: string, role: string, rules: string): string =>
  `Mastery on ${family}, ${rules === 'nim' ? '' : `rules ${rules}, `}role ${role}`;
const captionFor = ([{ family, role, rules }]: readonly ComparedAgent[]) => captionOf(family.description, role, rules);

export function masteryHtml(rows: readonly ComparedAgent[]): Html {
  const who = ({ agent, about, learned, feed, assumes }: ComparedAgent) =>
    html`${agent}${learned && html` <em>(learned)</em>`}<small>${about}</small>
<small>${feed ? `Feed: ${feed}.` : 'No feed: it reads whole boards.'}
${assumes.length === 0 ? 'Nothing is taken on trust.' : `Assumes: ${assumes.join('; ')}.`}</small>`;
  const cell = (score: Score, witness: string | null) =>
    html`${verdictHtml(score.verdict, witness)} ${score.score !== null && scoreText(score)}
${score.score !== null && score.total !== null && html`<small>${countText(score)} passed</small>`}<small>${methodText(score)}</small>`;
  const wider = (row: ComparedAgent, i: number) =>
    WIDER.map(
      ([key, reach]) =>
        row[key] && html`<small>For ${reach}: ${verdictHtml(row[key].verdict, witnessId(row, i, key))}</small>`,
    );
  const table = {
    caption: captionFor(rows),
    head: ['Agent', ...MASTERIES.map(capitalised)],
    rows: rows.map((row, i) => [
      who(row),
      ...MASTERIES.map((name) => [cell(row[name], witnessId(row, i, name)), name === 'strong' && wider(row, i)]),
    ]),
  };
  const notes = list(rows.flatMap(notesOf));
  return html`<div class="mastery">${tableHtml(table, { cards: true, files: 'mastery' })}</div>
${notes && html`<details><summary>Notes on how the scores were reached</summary>${notes}</details>`}`;
}

/** Why a stronger method was passed over, what was cut, and how a sample was drawn if not uniformly. */
function notesOf(row: ComparedAgent): Content[] {
  const notes = MASTERIES.flatMap((name) => {
    const { reasons, distribution } = row[name];
    const drawn = distribution && distribution !== 'uniform' ? [`distribution: ${distribution}`] : [];
    return [...reasons.map(reasonText), ...drawn].map((note) => ({ name, note }));
  });
  return groupsOf(notes, ({ note }) => note).map(
    (same) =>
      html`<strong>${row.agent}</strong>. ${capitalised(listed(same.map(({ name }) => name)))}: ${same[0].note}.`,
  );
}

/** For a paper: one row for each agent, in words. */
export function summaryTable(rows: readonly ComparedAgent[]): Table {
  const how = ({ method, bound }: Score) => (bound === 'upper' ? `${method}†` : method);
  const scores = rows.flatMap((row) => MASTERIES.map((name) => row[name]));
  const notes = [
    scores.some(({ method }) => method === 'sampled') && 'Sampled scores are estimates, and “unrefuted” is no proof.',
    scores.some(({ bound }) => bound) && '† marks an upper bound, from a sample of the games behind each item.',
  ];
  return {
    caption: prose(`${captionFor(rows)}.`, ...notes),
    head: ['Agent', 'Learned', 'Feed', ...MASTERIES.map(capitalised), 'Strong, any number of heaps'],
    rows: rows.map((row) => [
      row.agent,
      row.learned === null ? null : row.learned ? 'yes' : 'no',
      row.feed,
      ...MASTERIES.map((name) => `${verdictText(row[name])} (${how(row[name])})`),
      widerText(row),
    ]),
  };
}

/** For a program: one row for each agent and mastery. */
export function masteryData(row: ComparedAgent): Datum[] {
  const { agent, learned, feed, role, about, rules, producedBy } = row;
  const setting = {
    family: row.family.description,
    role,
    feed,
    learned,
    assumes: row.assumes.join('; '),
    about,
    rules,
  };
  return MASTERIES.map((mastery) => {
    const score = { ...scoreDatum(row[mastery]), bound: row[mastery].bound };
    return { agent, mastery, ...score, ...setting, ...producedBy, everyHeapCount: row.everyHeapCount?.verdict ?? null };
  });
}
