// Proves that a bitwise machine plays NIM perfectly. A heap is able if it has a 1 in the highest odd column, and right
// if it bids itself XOR the nim-sum. A board is winning exactly when it has an able heap, and a move wins exactly when
// its heap is able and right.
import type { BitwiseMachine } from '../../tokens/bitwise.js';
import type { Meter } from '../budget.js';
import { allColumns, type Column } from './columns.js';

/** A marked heap, after some of its bits. */
interface Reading {
  readonly state: number;
  readonly able: boolean;
  readonly right: boolean;
}

export type Fault = (heaps: readonly Reading[], scores: readonly number[]) => boolean;

const leader: (...asked: Parameters<Fault>) => Reading = (heaps, scores) =>
  heaps.reduce((best, heap) => (scores[heap.state] > scores[best.state] ? heap : best));

/** One of the marked heaps is able, and the first best bid among them is not that of an able heap. */
const outbid: Fault = (heaps, scores) => heaps.some(({ able }) => able) && !leader(heaps, scores).able;

/** One of the marked heaps is able, and the first best bid among them does not win. */
export const misplayed: Fault = (heaps, scores) => {
  const { able, right } = leader(heaps, scores);
  return able ? !right : heaps.some((heap) => heap.able);
};

const NODE_BYTES = 400;

/**
 * A shortest word of `columns`, lowest first, that leaves their marked heaps at `fault`; null if there is none.
 * All the columns mark equally many heaps. The word has `bits` columns, or any number above 0.
 */
export function faultyWord(
  { heap }: BitwiseMachine,
  columns: readonly Column[],
  bits: number | 'any',
  fault: Fault,
  meter: Meter,
): Column[] | null {
  if (columns.length === 0) return null;
  const start = columns[0].marked.map(() => ({ state: heap.start, able: false, right: true }));
  const nodes = [{ heaps: start, width: 0, from: 0, column: columns[0] }];
  const seen = new Set<string>();
  for (const [from, { heaps: before, width }] of nodes.entries()) {
    if (width > 0 && (bits === 'any' || width === bits) && fault(before, heap.score)) {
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

/** Why the proof fails, and the fewest bits at which it does. */
export interface Suspicion {
  readonly kind: 'wrong size' | 'outbid';
  readonly bits: number;
}

/**
 * Null if the machine makes a winning move on every winning board of this shape: every able heap is right, and beats
 * every heap that is not able. That is enough but not needed, since the columns of a word may be of no one board.
 */
export function suspicion(
  machine: BitwiseMachine,
  heaps: number | 'any',
  bits: number | 'any',
  meter: Meter,
): Suspicion | null {
  const columns = allColumns(machine, heaps, meter);
  const search = (marks: number, fault: Fault) => {
    const marking = columns.filter(({ marked }) => marked.length === marks);
    return meter.briefly(() => faultyWord(machine, marking, bits, fault, meter));
  };
  const alone = search(1, misplayed);
  if (alone) return { kind: 'wrong size', bits: alone.length };
  const paired = search(2, outbid);
  return paired && { kind: 'outbid', bits: paired.length };
}
