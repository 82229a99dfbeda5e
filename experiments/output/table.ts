import { stringify } from 'csv-stringify/sync';
import { markdownTable } from 'markdown-table';
import { provenance, provenanceText } from '../../src/io/provenance.js';
import type { Interval, Score } from '../../src/mastery/result.js';
import { type Content, fileLinks, type Html, html } from './html.js';
import { tabular } from './latex/tabular.js';

/** Null is an empty cell. */
export type Cell = string | number | boolean | null;

/** One row of tidy data. */
export type Datum = Readonly<Record<string, Cell>>;

/** The first cell of each row names that row. */
export interface Table<Entry = Cell> {
  readonly caption: string;
  readonly head: readonly string[];
  readonly rows: readonly (readonly Entry[])[];
}

/** Tidy data as a table, with a column for each key that any row has. */
export function tableOf(caption: string, data: readonly Datum[]): Table {
  const head = [...new Set(data.flatMap(Object.keys))];
  return { caption, head, rows: data.map((datum) => head.map((key) => datum[key] ?? null)) };
}

/** An interval as two columns. */
export const ends = (interval?: Interval | null) => ({ low: interval?.[0] ?? null, high: interval?.[1] ?? null });

/** A mastery's score as columns. */
export function scoreDatum({ verdict, method, passed, total, score, interval }: Score): Datum {
  return { verdict, method, passed, total, score, ...ends(interval) };
}

/** A cell as one line of text that every format can hold. */
export function cellText(cell: Cell): string {
  return String(cell ?? '').replace(/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\uFFFE\uFFFF]+/gu, ' ');
}

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. Give numbers as numbers. */
export function makeCsv({ head, rows }: Table): string {
  const cast = { boolean: String, string: (text: string) => cellText(text).trim() };
  // A spreadsheet set to split at semicolons would otherwise start a new cell in the middle of a name.
  return stringify([head, ...rows] as Cell[][], { escape_formulas: true, quoted_match: ';', cast });
}

export function makeMarkdown({ caption, head, rows }: Table): string {
  const text = (cell: Cell) => cellText(cell).replace(/[\\`*_[\]<>|&~$#]/g, '\\$&');
  return `${text(caption)}\n\n${markdownTable([head, ...rows].map((cells) => cells.map(text)))}\n`;
}

/** A table that fits the page of an article, under the label `tab:LABEL`. The label is never a user's text. */
export function makeLatex({ caption, head, rows }: Table, label = 'nimgym'): string {
  const grid = [head, ...rows].map((cells) => cells.map(cellText));
  const needs = `% Written by ${cellText(provenanceText(provenance()))}.\n% Needs \\usepackage{booktabs,longtable,tabularx}.`;
  return `${needs}\n${tabular(cellText(caption), label, grid)}`;
}

/**
 * On a phone a wide table scrolls sideways; with `cards`, each row becomes a block of labelled cells instead.
 * `files` is where its files are, as seen from the page and without an extension.
 */
export function tableHtml(
  { caption, head, rows }: Table<Cell | Content>,
  { cards, files }: { cards?: boolean; files?: string } = {},
): Html {
  const show = (cell: Cell | Content) => (typeof cell === 'boolean' ? String(cell) : cell);
  const row = ([name, ...cells]: readonly (Cell | Content)[]) =>
    html`<tr><th scope="row">${show(name)}</th>${cells.map(
      (cell, i) => html`<td data-label="${head[i + 1]}">${show(cell)}</td>`,
    )}</tr>\n`;
  return html`<div class="table${cards && ' cards'}" role="region" aria-label="${caption}" tabindex="0"><table>
<caption>${caption}</caption>
<thead><tr>${head.map((title) => html`<th scope="col">${title}</th>`)}</tr></thead>
<tbody>${rows.map(row)}</tbody>
</table></div>${files && fileLinks(files, ['tex', 'md', 'csv'])}`;
}
