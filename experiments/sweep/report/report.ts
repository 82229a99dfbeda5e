import { basename, join, resolve } from 'node:path';
import { makeFolder, removeStored } from '../../../src/io/files.js';
import { checkInteger, checkOptions, counted, grouped, InputError, quote } from '../../../src/support/errors.js';
import { distinct, groupsOf } from '../../../src/support/lists.js';
import { publishedIn } from '../../output/folder.js';
import { html, list } from '../../output/html.js';
import { hashList, section, writePage } from '../../output/page.js';
import { publisher } from '../../output/publish.js';
import type { Datum } from '../../output/table.js';
import { countsText, inspectSweep, problemLines, readPlan, type Sweep, strayResults } from '../folder.js';
import { curveData, runData, scoreData, settingText, summaryData } from './csv.js';
import { accuracyFigures, curveFigures, panelsOf, replayScore } from './figures.js';
import { findingsOf, warnings } from './findings.js';
import { RESAMPLES } from './statistics.js';
import { type Finished, type Row, summarise } from './summary.js';
import type { NamedTable } from './tables.js';
import * as tables from './tables.js';

export interface ReportOptions {
  /** Where `report.html` and the folder `report` go. Default: the sweep's own folder. */
  readonly out?: string;
  /** Reports only the conditions whose name holds one of these texts, in any letter case. */
  readonly only?: readonly string[];
  /** Seed of the bootstrap. Default 0. */
  readonly seed?: number;
}

export interface SweepReport extends Sweep {
  /** The path of the page. */
  readonly page: string;
  /** What the page says of the results, before its tables. */
  readonly findings: readonly string[];
  /** Those of the sweep file. */
  readonly notes: readonly string[];
  readonly outcomes: NamedTable;
  /** The rows of `summary.csv`. */
  readonly summary: readonly Datum[];
  /** Results in the folder that the sweep does not list, and that are left out. */
  readonly unlisted: readonly string[];
}

const TERMS = {
  condition: 'One choice of settings, which is run once for each seed.',
  'interquartile mean': 'The mean over the runs, without the lowest and the highest quarter of them.',
  rounding: "Replacing a trained network's real-valued state by a finite machine, which then plays in its place.",
  curriculum: 'Training on few and small heaps first, and on larger boards once those are learned.',
};

const STYLE = 'li,dt,tbody th{overflow-wrap:anywhere}tbody th{min-width:9rem}summary{padding:.4rem 0}';

/** Writes the page, figures and tables of the sweep in `folder`. It reads no model. */
export async function reportSweep(folder: string, options: ReportOptions = {}): Promise<SweepReport> {
  checkOptions('reportSweep', options, { out: 1, only: 1, seed: 1 });
  const seed = checkInteger('seed', options.seed ?? 0, 0);
  const whole = readPlan(folder);
  const matches = (name: string, text: string) => name.toLowerCase().includes(text.toLowerCase());
  const idle = options.only?.find((text) => !whole.conditions.some(({ name }) => matches(name, text)));
  if (idle !== undefined) throw new InputError(`no condition of ${folder} has ${quote(idle)} in its name`);
  const conditions = whole.conditions.filter(({ name }) => options.only?.some((text) => matches(name, text)) ?? true);
  const plan = { ...whole, conditions };
  const sweep = inspectSweep(folder, plan);
  const rows = summarise(plan, sweep.runs, seed);
  const [outcomes, findings, summary] = [tables.outcomeTable(plan, rows), findingsOf(rows), summaryData(rows)];
  const [unlisted, hidden] = [strayResults(folder, whole), whole.conditions.length - conditions.length];

  const out = options.out ?? folder;
  makeFolder(out);
  clearNumbered(join(out, 'report'));
  const { table, figures, csv } = publisher(out, basename(resolve(folder)), 'report/');
  const shown = (named: NamedTable[]) => named.map((one) => table(one.name, one, { cards: true }));
  const [{ panels, undrawn }, replay] = [panelsOf(rows), await replayScore(rows)];
  const accuracy = (['heaps', 'bits'] as const).flatMap((along) => accuracyFigures(panels, replay, along));
  const [done, unfinished] = ['done', 'unfinished'].map((kind) => sweep.runs.filter(({ status }) => status === kind));
  const leftOut = list([
    ...problemLines(sweep),
    ...unlisted.map((id) => `${id}: the sweep does not list it`),
    ...groupsOf(unfinished, ({ condition }) => condition).map(
      (runs) => `${runs[0].condition} unfinished: seed ${runs.map((run) => run.seed).join(', ')}`,
    ),
  ]);
  const { question, notes = [] } = plan;
  const cautions = list([...notes, ...warnings(rows, hidden, undrawn)]);
  // The author's answer is about the whole sweep, and says nothing of a part.
  const answer = done.length + sweep.counts.failed === sweep.runs.length && hidden === 0 && plan.answer;
  const body = [
    question && html`<p><strong>Question.</strong> ${question}</p>`,
    answer && html`<p><strong>Answer,</strong> as the sweep's file gives it. ${answer}</p>`,
    html`<p><strong>Measured.</strong> ${findings.join(' ')}</p>`,
    html`<p>${countsText(sweep)}, in ${counted(rows.length, 'condition')}.
${leftOut && html`<a href="#left-out">The runs without scores are named below.</a>`}</p>`,
    cautions && html`<p id="notes"><strong>Before you compare:</strong></p>${cautions}`,
    section('outcomes', 'Success and proofs', shown([outcomes, ...tables.witnessTables(rows)])),
    section('accuracy', 'Accuracy on larger boards', await figures(...accuracy), shown(tables.accuracyTables(rows))),
    section('mastery', 'The three masteries', shown(tables.masteryTables(rows))),
    section('policy', 'Policies and values', shown(tables.policyTables(rows))),
    section(
      'learning',
      'Learning curves',
      await figures(...curveFigures(panels, replay, seed)),
      shown(tables.loggedTables(rows)),
    ),
    section('costs', 'Costs', shown([tables.costTable(rows)]), provenance(rows)),
    section('left-out', 'Runs without scores', leftOut),
    section('conditions', 'What each condition was told', html`<dl>${rows.map(describe)}</dl>`),
    section(
      'statistics',
      'How to read the intervals',
      html`<p>Every interval here is about seeds: where the figure could lie if the condition were trained again and again.
Rates have Clopper–Pearson intervals. An interquartile mean can hide a failed seed;
its interval is a percentile bootstrap of ${grouped(RESAMPLES)} resamples (seed ${seed}).
With few seeds such intervals are too narrow, and equal scores give none at all: then read the rates.
All runs are scored on the same sampled boards, so the error of that sample is not in these intervals.
Nothing is corrected for the number of comparisons.</p>
<p>The data are in ${csv('runs', runData(sweep.runs))}, ${csv('scores', scoreData(done))},
${csv('curves', curveData(done))} and ${csv('summary', summary)}.</p>`,
    ),
  ];
  const page = join(out, 'report.html');
  writePage(page, { title: sweep.title, body, terms: TERMS, style: STYLE });
  return { ...sweep, page, findings, notes, outcomes, summary, unlisted };
}

/** An earlier report may have had more tables and figures, and a stale one could end up in a paper. */
function clearNumbered(files: string): void {
  makeFolder(files);
  const kind = '(-other-rules)?(-unrounded)?';
  publishedIn(files, 'table', `(accuracy|mastery|logged|witnesses|policy${kind})(-\\d+)?`).forEach(removeStored);
  publishedIn(files, 'figure', `(by-heaps|learning|by-width${kind})(-\\d+)?`).forEach(removeStored);
}

function provenance(rows: readonly Row[]) {
  const results = rows.flatMap(({ finished }) => finished);
  const all = (texts: unknown[]) => distinct(texts).filter(Boolean).join(', ');
  const versions = all(results.map(({ trained }) => trained.writtenBy));
  const machines = all(results.map(({ costs }) => costs && `${costs.cpu} with Node ${costs.node}`));
  const commands = all(results.map(({ producedBy }) => producedBy?.command));
  return (
    versions &&
    html`<p>Trained by nimgym ${versions} on ${machines}${commands && html`, with <code>${commands}</code>`}.</p>`
  );
}

function describe({ condition, finished }: Row) {
  const settings = Object.entries(condition.config).filter(([key, value]) => key !== 'seed' && value !== '');
  const scores = finished.flatMap(({ scores }) => scores);
  const remarks = distinct([
    ...scores.flatMap(({ refused }) => (refused ? `A measure did not apply: ${refused}.` : [])),
    ...scores.flatMap(({ assumes = [] }) => assumes.map((assumption) => `Assumes: ${assumption}`)),
  ]);
  // Results of the first release have a hash of the weights alone.
  const hashOf = ({ producedBy, trained }: Finished) =>
    producedBy ? producedBy.modelHash : `${trained.hash} (of its weights)`;
  return html`<dt>${condition.name}</dt>
<dd>${finished.length > 0 && html`Its first run: ${finished[0].trained.about}<br>`}
<code>${settings.map(([key, value]) => `${key}: ${settingText(value)}`).join(', ')}</code>
${remarks.map((remark) => html`<br><small>${remark}</small>`)}
${hashList(finished.map((result) => [`Seed ${result.seed}`, hashOf(result)]))}</dd>`;
}
