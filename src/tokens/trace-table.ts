import type { Move } from '../game/board.js';
import { makeMove } from '../game/notation.js';
import type { Output } from './controller.js';
import type { TraceEntry } from './trace.js';

/** A trace as text cells: the token's number, the token, one column for each register, and the output. */
export function traceTable(entries: readonly TraceEntry[]): { head: string[]; rows: string[][] } {
  const names = [...new Set(entries.flatMap((entry) => Object.keys(entry.state)))];
  return {
    head: ['#', 'token', ...names, 'output'],
    rows: entries.map(({ token, state, output }, i) => [
      String(i + 1),
      String(token),
      ...names.map((name) => makeRegister(state[name])),
      makeOutput(output),
    ]),
  };
}

export function makeOutput(output: Output | null): string {
  if (output === null) return '';
  const parts: string[] = [];
  if (output.summary !== undefined) parts.push(`summary ${output.summary}`);
  if (output.diff !== undefined) parts.push(output.diff === null ? 'no diff' : `diff ${output.diff}`);
  if (output.move !== undefined) parts.push(output.move === null ? 'no move' : `move ${makeMove(output.move)}`);
  return parts.join(', ');
}

function makeRegister(value: unknown): string {
  if (value === null || value === undefined) return '-';
  if (typeof value === 'number') return Number.isInteger(value) ? String(value) : value.toFixed(2);
  if (Array.isArray(value)) return `(${value.map(makeRegister).join(',')})`;
  if (typeof value !== 'object') return String(value);
  if (!('heap' in value && 'to' in value)) return JSON.stringify(value);
  return makeMove(value as Move) + ('score' in value ? `, score ${makeRegister(value.score)}` : '');
}
