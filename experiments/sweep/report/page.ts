import { counted, grouped } from '../../../src/support/errors.js';
import { type Drawn, figureHtml } from '../../output/figure.js';
import { type Content, html } from '../../output/html.js';
import { type Page, section } from '../../output/page.js';
import { tableHtml } from '../../output/table.js';
import { countsText, problemLines, type Sweep } from '../folder.js';
import { settingText } from './csv.js';
import { RESAMPLES } from './statistics.js';
import { pooledOn, type Row } from './summary.js';
import {
  estimateText,
  familyText,
  MARK,
  MARK_MEANING,
  type NamedTable,
  proofScope,
  qualifiers,
  shapeText,
} from './tables.js';

interface Parts {
  readonly sweep: Sweep;
  readonly rows: readonly Row[];
  readonly seed: number;
  readonly unlisted: readonly string[];
  /** How many conditions the caller left out, and how many more did not fit in the figures. */
  readonly hidden: number;
  readonly undrawn: number;
  readonly findings: readonly string[];
  readonly notes: readonly string[];
  readonly outcomes: NamedTable;
  readonly costs: NamedTable;
  readonly accuracies: readonly NamedTable[];
  readonly masteries: readonly NamedTable[];
  readonly policies: readonly NamedTable[];
  readonly logged: readonly NamedTable[];
  readonly byHeaps: readonly Drawn[];
  readonly curves: readonly Drawn[];
}

const FEW_SEEDS = 5;

const table = (shown: NamedTable) => tableHtml(shown, { cards: true, files: `report/${shown.name}` });
const list = (lines: readonly string[]) => html`<ul>${lines.map((line) => html`<li>${line}</li>`)}</ul>`;
const sectionIfAny = (id: string, heading: string, content: readonly Content[]) =>
  content.length > 0 && section(id, heading, content);

export function reportPage(parts: Parts): Page {
  const { sweep, rows, seed, unlisted } = parts;
  const leftOut = [
    ...problemLines(sweep),
    ...unlisted.map((id) => `${id}: the sweep does not list it`),
    ...rows.flatMap(({ condition }) => {
      const seeds = sweep.runs.filter((run) => run.status === 'unfinished' && run.condition === condition.name);
      return seeds.length > 0 ? [`${condition.name} unfinished: seed ${seeds.map((run) => run.seed).join(', ')}`] : [];
    }),
  ];
  const cautions = [...parts.notes, ...warnings(parts)];
  const body = [
    parts.findings.map((finding, i) => html`<p>${i === 0 ? html`<strong>${finding}</strong>` : finding}</p>`),
    html`<p>${countsText(sweep)}, in ${counted(rows.length, 'condition')}.
${leftOut.length > 0 && html`<a href="#left-out">The runs without scores are named below.</a>`}</p>`,
    cautions.length > 0 && section('notes', 'Before you compare', list(cautions)),
    section('outcomes', 'Success and proofs', table(parts.outcomes)),
    sectionIfAny('accuracy', 'Accuracy on larger boards', [
      ...parts.byHeaps.map(figureHtml),
      ...parts.accuracies.map(table),
    ]),
    sectionIfAny('learning', 'Learning curves', [...parts.curves.map(figureHtml), ...parts.logged.map(table)]),
    sectionIfAny('mastery', 'The three masteries', parts.masteries.map(table)),
    sectionIfAny('policy', 'Policies and values', parts.policies.map(table)),
    section('costs', 'Costs', table(parts.costs), provenance(rows)),
    leftOut.length > 0 && section('left-out', 'Runs without scores', list(leftOut)),
    section('conditions', 'What each condition was told', html`<dl>${rows.map(describe)}</dl>`),
    section(
      'statistics',
      'How to read the intervals',
      html`<p>Every interval here is about seeds: where the figure could lie if the condition were trained again and again.
Rates have Clopper–Pearson intervals. The interquartile mean drops the lowest and the highest quarter of the runs,
so it can hide a failed seed; its interval is a percentile bootstrap of ${grouped(RESAMPLES)} resamples (seed ${seed}).
With few seeds such intervals are too narrow, and equal scores give none at all: then read the rates.
All runs are scored on the same sampled boards, so the error of that sample is not in these intervals.
Nothing is corrected for the number of comparisons.</p>
<p>The folder <code>report</code> beside this page holds each table and figure, as linked above,
and the data as <code>runs.csv</code>, <code>scores.csv</code>, <code>curves.csv</code> and <code>summary.csv</code>.</p>`,
    ),
  ];
  return {
    title: sweep.title,
    body,
    style: 'li,dt,tbody th{overflow-wrap:anywhere}tbody th{min-width:9rem}summary{cursor:pointer;padding:.4rem 0}',
  };
}

const MOST_NAMED = 6;

function listed(names: readonly string[]): string {
  const rest = names.length > MOST_NAMED ? [`${grouped(names.length - MOST_NAMED)} more`] : [];
  return new Intl.ListFormat('en-GB').format([...names.slice(0, MOST_NAMED), ...rest]);
}

/** What the sweep found: whose runs are proved, and the two ends of its main score. */
export function findingsOf(rows: readonly Row[]): string[] {
  if (rows.every(({ finished }) => finished.length === 0))
    return ['No run is done yet, so there is nothing to conclude.'];
  const proofs = rows.flatMap((row) => {
    const proof = row.condition.measures.find(({ kind }) => kind === 'proof');
    if (!proof || !row.proved?.passed) return [];
    return {
      text: proofScope(row, proof),
      name: `${row.condition.name} (${row.proved.passed} of ${counted(row.proved.total, 'run')})`,
    };
  });
  const claims = alike(proofs).map(([scope, names]) => `Proved perfect on any number of heaps ${scope}: ${names}.`);
  const missed = rows.filter(({ proved }) => proved?.passed === 0).map(({ condition }) => condition.name);
  const untried = rows.filter(({ proved, finished }) => !proved && finished.length > 0).length;
  if (missed.length > 0) claims.push(`No run is proved for any number of heaps in ${listed(missed)}.`);
  if (claims.length > 0 && untried > 0)
    claims.push(`The prover was not used, or does not apply, in ${counted(untried, 'other condition')}.`);
  return [claims.join(' '), ...ranking(rows)].filter(Boolean);
}

/** Each text, with the names that have it. */
function alike(items: readonly { text: string; name: string }[]): [string, string][] {
  const namesOf = (text: string) => listed(items.filter((item) => item.text === text).map(({ name }) => name));
  return [...new Set(items.map(({ text }) => text))].map((text) => [text, namesOf(text)]);
}

function ranking(rows: readonly Row[]): string[] {
  const main = (row: Row) =>
    row.success ? pooledOn(row, row.success, 'accuracy') : row.pooled.find(({ measure }) => measure.kind !== 'proof');
  const scored = rows.map(main).filter((pooled) => pooled?.estimate);
  const { measure, metric } = scored.find((pooled) => pooled?.measure.kind === 'accuracy') ?? scored[0] ?? {};
  if (!measure || !metric || measure.kind === 'proof') return [];
  const ranked = rows.flatMap((row) => {
    const pooled = pooledOn(row, measure, metric);
    return pooled?.estimate
      ? { name: row.condition.name, iqm: pooled.estimate.iqm, text: estimateText(row, pooled) }
      : [];
  });
  ranked.sort((a, b) => b.iqm - a.iqm);
  const at = (iqm: number) =>
    alike(ranked.filter((one) => one.iqm === iqm))
      .map(([text, names]) => `${text} for ${names}`)
      .join(', and ');
  const [best, worst] = [ranked[0].iqm, ranked[ranked.length - 1].iqm];
  const what =
    measure.kind === 'accuracy'
      ? `On sampled boards of ${shapeText(measure)}${qualifiers(measure)}, the share of winning moves`
      : `On ${familyText(measure)}${qualifiers(measure)}, the score for ${metric === 'move' ? 'winning moves' : `${metric} mastery`}`;
  const ends = best === worst ? `is ${at(best)}` : `is highest at ${at(best)}. It is lowest at ${at(worst)}`;
  const mark = ends.includes(MARK) ? ` ${MARK_MEANING}` : '';
  const lacking =
    rows.length > ranked.length
      ? ` That leaves out ${counted(rows.length - ranked.length, 'condition')} with no such score.`
      : '';
  return [`${what} ${ends}.${lacking} These are interquartile means over seeds, with 95% intervals.${mark}`];
}

/** What a reader must know before comparing rows. */
function warnings({ sweep, rows, hidden, undrawn }: Parts): string[] {
  const few = rows.filter(({ finished }) => finished.length > 0 && finished.length < FEW_SEEDS).length;
  const budgets = new Set(rows.map(({ condition }) => condition.config.tokens));
  const cutShort = rows
    .flatMap(({ finished }) => finished)
    .filter(
      ({ config, trained: { outcome } }) => outcome.stopped === 'limit' && outcome.tokens < Number(config.tokens),
    );
  return [
    sweep.counts.unfinished > 0 &&
      'The sweep is unfinished. Runs that learn tend to end sooner, so the rates may be too high.',
    few > 0 &&
      `Fewer than ${FEW_SEEDS} seeds are done in ${counted(few, 'condition')}; their bootstrap intervals mean little.`,
    new Set(rows.map(({ rules }) => rules)).size > 1 && 'The conditions do not all play the same game.',
    budgets.size > 1 && 'The conditions do not all have the same token budget.',
    cutShort.length > 0 &&
      `The limit on steps ended ${counted(cutShort.length, 'run')} before the token budget was spent.`,
    hidden > 0 && `This report leaves out ${counted(hidden, 'condition')} of the sweep, as asked.`,
    undrawn > 0 &&
      `The tables have every condition, and the figures all but the last ${grouped(undrawn)}; --only draws others.`,
  ].filter((line) => line !== false);
}

function provenance(rows: readonly Row[]) {
  const results = rows.flatMap(({ finished }) => finished);
  const distinct = (texts: (string | undefined)[]) => [...new Set(texts)].filter(Boolean).join(', ');
  const versions = distinct(results.map(({ trained }) => trained.writtenBy));
  const machines = distinct(results.map(({ costs }) => (costs ? `${costs.cpu} with Node ${costs.node}` : undefined)));
  const commands = distinct(results.map(({ producedBy }) => producedBy?.command ?? undefined));
  return (
    results.length > 0 &&
    html`<p>Trained by nimgym ${versions} on ${machines}${commands && html`, with <code>${commands}</code>`}.</p>`
  );
}

function describe({ condition, finished }: Row) {
  const settings = Object.entries(condition.config).filter(([key, value]) => key !== 'seed' && value !== '');
  const refusals = new Set(finished.flatMap(({ scores }) => scores.flatMap(({ refused }) => refused ?? [])));
  const assumed = new Set(finished.flatMap(({ scores }) => scores.flatMap(({ assumes }) => assumes ?? [])));
  const hashes = finished.flatMap(({ seed, producedBy, trained }) => {
    // Results of the first release have a hash of the weights alone.
    const hash = producedBy ? producedBy.modelHash : `${trained.hash} (of its weights)`;
    return hash ? html`<li>Seed ${seed}: <code>${hash}</code></li>` : [];
  });
  return html`<dt>${condition.name}</dt>
<dd>${finished.length > 0 && html`Its first run: ${finished[0].trained.about}<br>`}
<code>${settings.map(([key, value]) => `${key}: ${settingText(value)}`).join(', ')}</code>
${[...refusals].map((reason) => html`<br><small>A measure did not apply: ${reason}.</small>`)}
${[...assumed].map((assumption) => html`<br><small>Assumes: ${assumption}</small>`)}
${hashes.length > 0 && html`<details><summary>SHA-256 of each model</summary><ul>${hashes}</ul></details>`}</dd>`;
}
