// From the text of a boards file to rows of cells. What the cells mean is settled in parse.ts.
import { parse } from 'csv-parse/sync';
import { isNumeric } from '../../game/notation.js';
import { InputError, messageOf } from '../../support/errors.js';

export interface Row {
  /** Counted from 1. */
  readonly line: number;
  /** Trimmed, without quotes, brackets or a comment. */
  readonly cells: string[];
}

/** A `#` starts a comment, unless it starts a spreadsheet's error value, which stands where a number is missing. */
const HASH = '#(?!N/A|NV\\b|[A-Z/0]+[!?])';
const COMMENT_LINE = new RegExp(`^[ \\t]*${HASH}.*$`, 'gm');
const COMMENT = new RegExp(`(?!^#+$)(?<!#)${HASH}`);

/** The separator on one line. A comma beside semicolons or tabs is a decimal mark. Null stands for blanks. */
function separatorOf(line: string): string | null {
  if (line.includes(';')) return ';';
  if (line.includes('\t') && !/, *\t|\t *,/.test(line)) return '\t';
  return line.includes(',') ? ',' : null;
}

/** The separator on the first line of numbers. A line that has another comes out as one cell, for `respell`. */
export function fileSeparator(text: string): string | null {
  const lines = text
    .slice(0, 2 ** 22)
    .split(/\r\n?|\n/, 1000)
    .map((line) => line.split('#')[0].trim());
  const isData = (line: string, from: number) => {
    const words = line.split(/[\s,;"'()[\]]+/).filter((word) => word !== '');
    return words.length > from && words.slice(from).every(isNumeric);
  };
  const data = lines.filter((line) => isData(line, 0));
  const separators = (data.length > 0 ? data : lines.filter((line) => isData(line, 1))).map((line) =>
    separatorOf(line.replace(/"[^"]*"/g, '0').replace(/[,;]$/, (end) => (/\s/.test(line) ? '' : end))),
  );
  return separators.find((separator) => separator !== null) ?? null;
}

/** The cells of a board that is written as one piece of text: `3 4 6`, `(3, 4, 6)`, `"3;4;6"`. */
export function respell(text: string): string[] {
  if (/^[\d .e+]+$/.test(text)) return text.split(/ +/);
  const inner = text.replace(/^[\s([]+|(?<![\s)\],;])[\s)\],;]+$/g, '').replace(/^"([^"]*)"$/, '$1');
  const separator = separatorOf(inner);
  const cells = separator ? inner.split(separator) : [...(inner.match(/"[^"]*"(?!\S)|\S+/g) ?? [])];
  return tidy(cells).map((cell) => cell.replace(/^"(.*)"$/, '$1'));
}

function tidy(cells: string[]): string[] {
  const commented = cells.findIndex((cell) => cell.includes('#') && COMMENT.test(cell));
  if (commented >= 0) cells.splice(commented, cells.length, cells[commented].split(COMMENT)[0]);
  const trimmed = cells.map((cell) => cell.trim());
  const last = trimmed.findLastIndex((cell) => cell !== '');
  if (last < 0) return [];
  // Brackets come off the ends of a row, but stay on a cell that holds a whole board.
  if (/^[([]/.test(trimmed[0]) || /^[^([]*[)\]]$/.test(trimmed[last])) {
    trimmed[0] = trimmed[0].replace(/^[\s([]+/, '');
    trimmed[last] = trimmed[last].replace(/(?<![\s)\]])[\s)\]]+$/, '');
  }
  return trimmed.some((cell) => cell !== '') ? trimmed : [];
}

/** Visits the rows that are not blank. With no separator, each row is one cell. */
export function eachRow(text: string, separator: string | null, source: string, visit: (row: Row) => void): void {
  const bare = text.includes('#') ? text.replace(COMMENT_LINE, '') : text;
  function offer(record: string[], line: number): undefined {
    const cells = tidy(record);
    if (cells.length > 0) visit({ line, cells });
  }
  // Without quotes a split gives the same cells as the CSV parser, several times faster.
  if (separator === null || !bare.includes('"')) {
    for (const [i, line] of bare.split(/\r\n?|\n/).entries()) offer(separator ? line.split(separator) : [line], i + 1);
    return;
  }
  try {
    parse(bare.replace(/\r\n?/g, '\n'), {
      delimiter: separator,
      relax_column_count: true,
      relax_quotes: true,
      ltrim: separator !== '\t',
      on_record: (record, { lines }) => offer(record, lines),
    });
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`${source}: ${messageOf(error).replace(/\s+/g, ' ')}`);
  }
}
