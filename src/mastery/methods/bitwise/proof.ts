// Proves that a bitwise machine plays NIM perfectly. A heap is able if it has a 1 in the highest odd column, and right
// if it bids itself XOR the nim-sum. A board is winning exactly when it has an able heap, and a move wins exactly when
// its heap is able and right.
import type { BitwiseMachine } from '../../../model/bitwise.js';
import type { Meter } from '../../budget.js';
import { allColumns, type Column } from './columns.js';

/** A marked heap, after some of its bits. */
export interface Reading {
  readonly state: number;
  readonly able: boolean;
  readonly right: boolean;
}

/** One of these heaps is able, and the first best bid among them does not win. */
function misplayed(heaps: readonly Reading[], score: readonly number[]): boolean {
  const leader = heaps.reduce((best, heap) => (score[heap.state] > score[best.state] ? heap : best));
  return heaps.some(({ able }) => able) && !(leader.able && leader.right);
}

const NODE_BYTES = 400;

/**
 * A shortest word of `columns`, lowest first, on which their marked heaps are misplayed; null if there is none.
 * All the columns mark equally many heaps. The word has `bits` columns, or any number above 0.
 */
export function faultyWord(
  { heap }: BitwiseMachine,
  columns: readonly Column[],
  bits: number | 'any',
  meter: Meter,
  visited?: (readonly Reading[])[],
): Column[] | null {
  if (columns.length === 0) return null;
  const start = columns[0].marked.map(() => ({ state: heap.start, able: false, right: true }));
  const nodes = [{ heaps: start, width: 0, from: 0, column: columns[0] }];
  const seen = new Set<string>();
  for (const [from, { heaps: before, width }] of nodes.entries()) {
    visited?.push(before);
    if (width > 0 && (bits === 'any' || width === bits) && misplayed(before, heap.score)) {
      const word: Column[] = [];
      for (let at = from; at > 0; at = nodes[at].from) word.push(nodes[at].column);
      return word.reverse();
    }
    if (width === bits) continue;
    meter.work(50 * columns.length * before.length);
    for (const column of columns) {
      const heaps = before.map(({ state, able, right }, i) => {
        const bit = column.marked[i];
        return {
          state: heap.step[state][column.state][bit],
          able: column.parity === 1 ? bit === 1 : able,
          right: right && heap.out[state][column.state][bit] === (bit ^ column.parity),
        };
      });
      const key = [bits === 'any' ? 0 : width, heaps.map(({ state, able, right }) => 4 * state + 2 * +able + +right)];
      if (seen.has(key.join())) continue;
      seen.add(key.join());
      meter.keepBytes(NODE_BYTES);
      nodes.push({ heaps, width: width + 1, from, column });
    }
  }
  return null;
}

/** Every kind of column, and every reading of one heap and of two that words of them lead to. */
export function closureOf(machine: BitwiseMachine, meter: Meter) {
  const [columns, readings] = [allColumns(machine, 'any', meter), [] as (readonly Reading[])[]];
  for (const marks of [1, 2]) faultyWord(machine, marking(columns, marks), 'any', meter, readings);
  return { columns, readings };
}

const marking = (columns: readonly Column[], marks: number) => columns.filter(({ marked }) => marked.length === marks);

/**
 * Null if the machine makes a winning move on every winning board of this shape: every able heap is right, and beats
 * every heap that is not able. That is enough but not needed, since the columns of a word may be of no one board.
 * Otherwise it says whether the proof fails for one heap or for two, and at how few bits.
 */
export function suspicion(machine: BitwiseMachine, heaps: number | 'any', bits: number | 'any', meter: Meter) {
  const columns = allColumns(machine, heaps, meter);
  for (const marks of [1, 2]) {
    const word = meter.scoped(() => faultyWord(machine, marking(columns, marks), bits, meter));
    if (word) return { heaps: marks, bits: word.length };
  }
  return null;
}
