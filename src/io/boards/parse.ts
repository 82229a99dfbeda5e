import type { Board } from '../../game/board.js';
import { checkBoard, heapFault, isNumeric, parseHeap } from '../../game/notation.js';
import { InputError, quote } from '../../support/errors.js';
import { readText } from '../files.js';
import { findLayout, type Layout } from './layout.js';
import { eachRow, fileSeparator, type Row, respell } from './rows.js';

export interface BoardsOptions {
  /** Whether the first row of numbers is a header. Needed only where the file leaves that open. */
  readonly header?: boolean;
}

/** The rows from which the layout is read. The rest are turned into boards as they come. */
const HEAD = 1000;

/** The boards in a file, one to a line, as an editor, a spreadsheet, pandas or `numpy.savetxt` saves them. */
export function readBoards(path: string, options: BoardsOptions = {}): Board[] {
  return parseBoards(readText(path), path, options);
}

export function parseBoards(text: string, source: string, { header }: BoardsOptions = {}): Board[] {
  if (text.includes('\0')) throw new InputError(`${source} is not UTF-8 text; save it as CSV UTF-8`);
  const separator = fileSeparator(text);
  const boards: Board[] = [];
  const head: Row[] = [];
  let layout: Layout | undefined;
  const readHeap = heapReader(source, separator);

  function add({ line, cells: given }: Row, { dropped }: Layout): void {
    const cells = separator === null ? respell(given[0]) : given;
    let end = cells.length;
    while (end > 0 && (cells[end - 1] === '' || dropped.has(end - 1))) end--;
    const board: number[] = [];
    for (let at = 0; at < end; at++) {
      if (dropped.has(at)) continue;
      const isWhole = board.length === 0 && at === end - 1 && !isNumeric(cells[at]);
      if (!isWhole) board.push(readHeap(cells[at], line, at));
      else for (const [i, cell] of respell(cells[at]).entries()) board.push(readHeap(cell, line, at + i));
    }
    if (board.length > 0) boards.push(checkBoard(board, `${source}, line ${line}`));
  }
  function settle(): void {
    layout = findLayout(head, separator === null, header, source);
    for (const row of head.slice(layout.skipped)) add(row, layout);
  }

  eachRow(text, separator, source, (row) => {
    if (layout) add(row, layout);
    else if (head.push(row) === HEAD) settle();
  });
  if (!layout) settle();
  return boards;
}

/** Reads `3,0` as 3, and refuses a mark that may as well group thousands. */
function heapReader(source: string, separator: string | null): (cell: string, line: number, at: number) => number {
  let [plain, grouping] = [false, ''];
  return (cell, line, at) => {
    const place = () => `${source}, line ${line}, cell ${at + 1}`;
    const twoWays = () => `${place()}: ${quote(cell)} may have a decimal mark or a thousands mark; write it without`;
    if (separator === ';') {
      // Where semicolons separate, a point may group thousands: that is likely if other cells have no point.
      if (/^[1-9]\d{0,2}\.\d{3}$/.test(cell)) grouping ||= twoWays();
      plain ||= /^\d+$/.test(cell);
      if (plain && grouping) throw new InputError(grouping);
    }
    const size = isNumeric(cell) ? Number(cell) : Number.NaN;
    if (heapFault(size) === null) return Math.abs(size) | 0;
    if (/^[1-9]\d{0,2},\d{3}$/.test(cell)) throw new InputError(twoWays());
    return parseHeap(/^\d+,\d+(e[+-]?\d+)?$/i.test(cell) ? cell.replace(',', '.') : cell, place());
  };
}
