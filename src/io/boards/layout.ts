// Where the boards are in a table: below which titles and header, and beside which columns of row numbers.
import { isNumeric } from '../../game/notation.js';
import { InputError, quote } from '../../support/errors.js';
import { type Row, respell } from './rows.js';

export interface Layout {
  /** The rows above the data. */
  readonly skipped: number;
  /** The columns that hold no heap. */
  readonly dropped: ReadonlySet<number>;
}

/** What pandas, R and people call a column of row numbers. */
const INDEX_NAME = /^(id|idx|index|no\.?|nr\.?|row|board|unnamed: 0)$/i;

const looksNumeric = (cell: string) => isNumeric(cell.replace(',', '.'));
const filled = (cells: readonly string[]) => cells.filter((cell) => cell !== '');
const widthOf = (cells: readonly string[]) => cells.findLastIndex((cell) => cell !== '') + 1;

/** `blanks` says that the file has no separator but blanks, so that each word is a cell. */
function isTitle({ cells }: Row, blanks: boolean): boolean {
  if (cells.some(looksNumeric)) return false;
  // One cell may hold a whole board, and a mistyped board must not pass for a title.
  return filled(cells).every((cell) => {
    const words = respell(cell);
    const numbers = words.filter(looksNumeric).length;
    return blanks && !cell.includes(',') ? numbers === 0 : 2 * numbers <= cell.split(/[\s,;]+/).length;
  });
}

/** Reads the layout from the first rows of a file. `header` says whether its first row of numbers is a header. */
export function findLayout(rows: readonly Row[], blanks: boolean, header: boolean | undefined, source: string): Layout {
  let skipped = rows.findIndex((row) => !isTitle(row, blanks));
  if (skipped < 0) throw new InputError(`${source} holds no boards`);
  const table = rows.map(({ cells }) => (blanks ? respell(cells[0]) : cells));
  const refuse = (row: number, fault: string) => new InputError(`${source}, line ${rows[row].line}: ${fault}`);

  const first = table[skipped];
  const countsFrom = (start: number) => filled(first).every((cell, i) => Number(cell.replace(',', '.')) === start + i);
  const counts = countsFrom(0);
  const named = skipped > 0 && widthOf(table[skipped - 1]) >= widthOf(first) && !(blanks && counts);
  // pandas writes ",0,1,2" above its index, and no board starts with an empty cell.
  const indexed = first[0] === '' && counts && (table[skipped + 1]?.[0] ?? '') !== '';
  if (header === undefined && counts && !named && !indexed) {
    throw refuse(
      skipped,
      `${quote(filled(first).join())} may be a header or a board; say which with --header or --no-header`,
    );
  }
  // Below a line of words, `header` may be meant for that line, so a row that is plainly a board is left alone.
  const mayBeHeader = skipped === 0 || (!named && (counts || countsFrom(1) || !filled(first).every(looksNumeric)));
  if (header !== false && (indexed || (header && mayBeHeader))) skipped++;

  const data = table.slice(skipped);
  if (data.length === 0) throw new InputError(`${source} holds no boards below its header`);
  const column = (at: number) => data.map((cells) => cells[at] ?? '');
  const width = data.reduce((most, cells) => Math.max(most, widthOf(cells)), 0);
  let margin = 0;
  while (margin < width && filled(column(margin)).length === 0) margin++;
  const dropped = new Set(Array.from({ length: margin }, (_, at) => at));
  if (skipped === 0) return { skipped, dropped };

  const names = table[skipped - 1];
  const numbersRows = (at: number) =>
    data.length > 1 && column(at).every((cell, i) => Number(cell) === Number(data[0][at]) + i);
  // A spreadsheet pads a title with empty cells, which say nothing about the columns below them.
  const isPadded = filled(names).length === 1 && widthOf(names) <= margin + 1;
  for (let at = margin; at < Math.min(names.length, width) && !isPadded; at++) {
    if (names[at] !== '') continue;
    const leads = at === margin && filled(names).length >= width - margin - 1;
    if (leads || numbersRows(at) || filled(column(at)).length === 0) dropped.add(at);
    else if (header !== false)
      throw refuse(
        skipped - 1,
        `cell ${at + 1} is empty, but the column below is no row index; name it, or give --no-header`,
      );
  }

  const oneShort =
    names.length === width - 1 && (names.length > 1 || header) && data.every((cells) => widthOf(cells) === width);
  if (
    header !== false &&
    !dropped.has(margin) &&
    (oneShort || INDEX_NAME.test(names[margin] ?? '')) &&
    width > margin + 1 &&
    numbersRows(margin)
  ) {
    if (!header)
      throw refuse(
        skipped - 1,
        'the first column may be a row index or a heap; --header drops it, and --no-header keeps it',
      );
    dropped.add(margin);
  }
  return { skipped, dropped };
}
