// Rounding the bitwise network: each switch takes its likeliest map, and the cells become finite automata.
import { BITWISE_FORMAT, type BitwiseMachine, MAX_BITWISE_PAIRS } from '../../../../src/model/bitwise.js';
import { minimise } from '../../../../src/model/minimise.js';
import type { Matrix, Ops, StoredWeights } from '../../tensor/ops.js';
import { type Automaton, reachStates } from '../cells/cell.js';
import { roundMaps, roundSwitches } from '../cells/switch.js';
import { dense, matrix } from '../layers.js';
import { read, withTensors } from '../model.js';
import { type BitwiseConfig, type Boards, bitLogits, type Columns, cellTable, type Net, withBits } from './forward.js';

/** Scores that are kept in full are logits in units of this fraction. */
const SCORE_UNIT = 2 ** 16;

export interface Automata {
  readonly column: Automaton;
  readonly heap: Automaton;
  /** The rounded chances of the value cell and the heap cell, on every state of `column`. */
  readonly tables: { readonly value?: Float32Array; readonly heap: Float32Array };
}

const reach = (table: Matrix, most: number) => reachStates(roundSwitches(table), table.shape[0], most);

/** Null if the automata are too large for a machine. */
export function roundCells(ops: Ops, config: BitwiseConfig, stored: StoredWeights): Automata | null {
  return withTensors(ops, stored, (weights) => {
    const net = { ops, config, weights };
    const column = reach(cellTable(net, 'column'), MAX_BITWISE_PAIRS);
    if (!column) return null;
    const states = ops.tf.tensor2d(column.states);
    const table = cellTable(net, 'heap', withBits(ops, states));
    const heap = reach(table, MAX_BITWISE_PAIRS / column.states.length);
    const rounded = (chances: Matrix) => roundMaps(chances.dataSync<'float32'>(), config.units);
    const value = stored.value && rounded(cellTable(net, 'value', states));
    return heap && { column, heap, tables: { value, heap: rounded(table) } };
  });
}

/** `readColumns` for rounded cells. */
export function roundedColumns({ column, tables }: Automata): (net: Net, boards: Boards) => Columns {
  const step = Int32Array.from(column.step.flat());
  const states = Float32Array.from(column.states.flat());
  return ({ ops }, { sizes, count, bits }) => {
    const ids = new Int32Array(bits * count);
    for (let first = 0; first < sizes.length; first += count) {
      for (let b = 0, at = 0; b < bits; b++) {
        for (let i = first; i < first + count; i++, at++) ids[at] = step[2 * ids[at] + ((sizes[i] >> b) & 1)];
      }
    }
    return {
      ids,
      states: matrix(ops, states, column.states.length),
      table: (cell, tokens) => matrix(ops, tables[cell] as Float32Array, tokens.shape[0]),
    };
  };
}

/**
 * The least machine that bids as the rounded network does: its heads are run once on every transition. Where each score
 * was taught whether its heap has a winning move, the sign says it all.
 */
export function tabulate(
  ops: Ops,
  config: BitwiseConfig,
  { column, heap }: Automata,
  stored: StoredWeights,
  bySign: boolean,
): BitwiseMachine {
  const tokens = 2 * column.states.length;
  const pairs = new Int32Array(heap.states.length * tokens);
  const [tokenIds, stateIds] = [pairs.map((_, i) => i % tokens), pairs.map((_, i) => Math.floor(i / tokens))];
  const [newBits, scores] = withTensors(ops, stored, (weights) => {
    const [net, states] = [{ ops, config, weights }, ops.tf.tensor2d(heap.states)];
    const logits = bitLogits(net, withBits(ops, ops.tf.tensor2d(column.states)), tokenIds, states, stateIds);
    return [read(logits), read(dense(net, 'score', states))];
  });
  const table = (entry: (state: number, token: number) => number) =>
    heap.states.map((_, state) => column.states.map((_, c) => [entry(state, 2 * c), entry(state, 2 * c + 1)]));
  const coarse = (score: number) => (bySign ? Number(score > 0) : Math.round(score * SCORE_UNIT));
  return minimise({
    ...BITWISE_FORMAT,
    column: { start: 0, step: column.step },
    heap: {
      start: 0,
      step: table((state, token) => heap.step[state][token]),
      out: table((state, token) => Number(newBits[state * tokens + token] > 0)),
      score: Array.from(scores, coarse),
    },
  });
}
