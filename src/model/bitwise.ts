// A machine with no width: one automaton reads each bit position down the heaps, another each heap across its bits.
import type { Bidder, Model } from '../agent/agent.js';
import { grouped, InputError } from '../support/errors.js';
import { headOf, type Kind, lengthOf, SCORES, table, withKeys } from './kind.js';

export const BITWISE_FORMAT = { format: 'nimgym-bitwise-machine', version: 2 } as const;

/** The most pairs of a heap state and a column state. */
export const MAX_BITWISE_PAIRS = 2 ** 18;

/** One entry for the bit 0, and one for the bit 1. */
type ByBit = readonly number[];

export interface BitwiseMachine extends Model {
  readonly format: typeof BITWISE_FORMAT.format;
  /** Reads one bit position, down the heaps. `step` is indexed [state][bit]. */
  readonly column: { readonly start: number; readonly step: readonly ByBit[] };
  /** Reads one heap, lowest bit first. `step` and `out` are indexed [state][that column's last state][bit]. */
  readonly heap: {
    readonly start: number;
    readonly step: readonly (readonly ByBit[])[];
    /** The bit of the size that the heap bids. */
    readonly out: readonly (readonly ByBit[])[];
    /** By last state. The first bid with the highest score is played, be it legal or not. */
    readonly score: readonly number[];
  };
}

export const isBitwise = (model?: Model): model is BitwiseMachine => model?.format === BITWISE_FORMAT.format;

/** A checked copy of a bitwise machine file's JSON value. `source` starts the message if it is refused. */
export function parseBitwise(value: unknown, source: string): BitwiseMachine {
  const { head, fields } = headOf(value, BITWISE_FORMAT, ['column', 'heap'], source);
  const [inColumn, inHeap] = [`${source}: column`, `${source}: heap`];
  const column = withKeys(fields.column, ['start', 'step'], inColumn);
  const heap = withKeys(fields.heap, ['start', 'step', 'out', 'score'], inHeap);
  const [columns, heaps] = [lengthOf(column.step, `${inColumn}.step`), lengthOf(heap.step, `${inHeap}.step`)];
  if (columns * heaps > MAX_BITWISE_PAIRS) {
    throw new InputError(
      `${source} has ${grouped(heaps)} heap states times ${grouped(columns)} column states, over the limit of ${grouped(MAX_BITWISE_PAIRS)}`,
    );
  }
  return {
    ...head(1),
    column: {
      start: table(column.start, [], 0, columns - 1, `${inColumn}.start`),
      step: table(column.step, [columns, 2], 0, columns - 1, `${inColumn}.step`),
    },
    heap: {
      start: table(heap.start, [], 0, heaps - 1, `${inHeap}.start`),
      step: table(heap.step, [heaps, columns, 2], 0, heaps - 1, `${inHeap}.step`),
      out: table(heap.out, [heaps, columns, 2], 0, 1, `${inHeap}.out`),
      score: table(heap.score, [heaps], ...SCORES, `${inHeap}.score`),
    },
  } as BitwiseMachine;
}

/** The machine at one width. Its state is that of each column, lowest first. */
function play({ rules, column, heap }: BitwiseMachine, name: string, bits: number): Bidder<readonly number[]> {
  return {
    name,
    rules,
    bits,
    start: Array.from({ length: bits }, () => column.start),
    step: (columns, row) => columns.map((state, place) => column.step[state][(row >> place) & 1]),
    bid(columns, row) {
      let [state, to] = [heap.start, 0];
      for (let place = 0; place < bits; place++) {
        const bit = (row >> place) & 1;
        to |= heap.out[state][columns[place]][bit] << place;
        state = heap.step[state][columns[place]][bit];
      }
      return { to, score: heap.score[state] };
    },
  };
}

export const BITWISE: Kind<BitwiseMachine> = { ...BITWISE_FORMAT, parse: parseBitwise, bidder: play };
