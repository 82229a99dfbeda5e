// Files whose rows have named fields, one of them a board: data sets and answers, as JSON lines or CSV.
import { rename, rm, writeFile } from 'node:fs/promises';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import type { Board } from '../game/board.js';
import { checkBoard, parseBoard } from '../game/notation.js';
import { InputError, readingAt } from '../support/errors.js';
import { cannotWrite, checkWritable } from './files.js';

export interface BoardRecord {
  readonly board: Board;
  /** By lower-case name. From CSV they are text. */
  readonly fields: Readonly<Record<string, unknown>>;
  readonly place: string;
}

/** A header with the column `board` and a label or an answer. A bare `board` is a plain file's header. */
const HEADER =
  /^(?=.*\bboard\b)(?=.*\b(?:winning|prompt|reply|answer|response|move|to)\b)[\w" ]*([,;\t])[\w" ,;\t]*$/im;

/** The rows of `text`, or null if it has no named fields. */
export function parseRecords(text: string, source: string): BoardRecord[] | null {
  const header = HEADER.exec(text.slice(0, 10_000));
  if (/^\s*(\[\s*)?\{/.test(text)) {
    const lines = /^\s*\[/.test(text) ? [text] : text.split('\n');
    const read = (line: string, i: number) => readingAt(`${source}, line ${i + 1}`, () => [JSON.parse(line)].flat());
    return lines.flatMap((line, i) => (line.trim() ? read(line, i).map((row) => recordOf(row, source, i + 1)) : []));
  }
  if (!header) return null;
  const above = text.slice(0, header.index).split('\n').length - 1;
  const options = {
    delimiter: header[1],
    columns: true,
    info: true,
    trim: true,
    relax_column_count_less: true,
  } as const;
  const rows = readingAt(source, () =>
    parse<{ record: object; info: { lines: number } }>(text.slice(header.index).replace(/\r\n?/g, '\n'), options),
  );
  const filled = rows.filter(({ record }) => Object.values(record).some(Boolean));
  return filled.map(({ record, info }) => recordOf(record, source, above + info.lines));
}

function recordOf(row: unknown, source: string, line: number): BoardRecord {
  const place = `${source}, line ${line}`;
  const fields = Object.fromEntries(Object.entries(Object(row)).map(([key, value]) => [key.toLowerCase(), value]));
  const { board } = fields;
  return {
    board: readingAt(place, () => (typeof board === 'string' ? parseBoard(board) : checkBoard(board))),
    fields,
    place,
  };
}

/** One row of CSV, in which lists are JSON and a spreadsheet finds no formula. */
export const csvLine = (cells: readonly unknown[]): string =>
  stringify([cells as unknown[]], { escape_formulas: true, quoted_match: /[;\r]/, cast: { boolean: String } });

/** Writes the rows as they are made, as `.jsonl` or `.csv`. The file appears only once it is whole. */
export async function writeRecords(path: string, rows: Iterable<object>): Promise<void> {
  const [, ending] = /\.(jsonl|csv)$/i.exec(path) ?? [];
  if (!ending) throw new InputError(`${path} must end in .jsonl or .csv`);
  checkWritable(path);
  const isCsv = ending.toLowerCase() === 'csv';
  function* chunks() {
    let chunk: string | undefined;
    for (const row of rows) {
      chunk ??= isCsv ? csvLine(Object.keys(row)) : '';
      chunk += isCsv ? csvLine(Object.values(row)) : `${JSON.stringify(row)}\n`;
      if (chunk.length < 2 ** 16) continue;
      yield chunk;
      chunk = '';
    }
    yield chunk ?? '';
  }
  const partial = `${path}.${process.pid}.partial`;
  try {
    await writeFile(partial, chunks(), { flush: true });
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true });
    throw cannotWrite(path, error);
  }
}
