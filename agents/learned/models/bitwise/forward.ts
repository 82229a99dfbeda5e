// The bitwise network. Three cells share one shape, and no weight depends on the heap count or the width:
// `column` reads one bit position down the heaps; `value` reads the columns' states, lowest first; and `heap` reads
// them beside one heap's own bits, from which the heads give that heap's score and each bit of its new size.
import type { Board } from '../../../../src/game/board.js';
import { randomStream } from '../../../../src/support/random.js';
import { zeroValues } from '../../tensor/init.js';
import { HOLD, type Matrix, type Ops, type StoredWeights, type Weights } from '../../tensor/ops.js';
import { type Config, prefixed, under } from '../../trainer.js';
import { gru, livelyGru } from '../cells/gru.js';
import { chancesOf, KEEP_BIAS, MAPS, mapBias, SHARPNESS, switchCell } from '../cells/switch.js';
import { dense, drawing, matrix, timeMajor } from '../layers.js';
import type { Head, Noise } from '../model.js';

const BITWISE_CELLS = { switch: switchCell, gru };
const HIDDEN = 32;

export interface BitwiseConfig extends Config {
  readonly cell: keyof typeof BITWISE_CELLS;
  readonly units: number;
  readonly columnUnits: number;
  readonly stabilise?: boolean;
  readonly gates: 'signed' | 'positive' | 'frozen';
}

/** The network for one pass. Its tensors belong to the enclosing `tidy`. */
export interface Net {
  readonly ops: Ops;
  readonly config: BitwiseConfig;
  readonly weights: Weights;
  readonly noise?: Noise;
}

type CellName = 'column' | 'value' | 'heap';

/** The columns of some boards. Equal ones are read once, which is most of the network's speed. */
export interface Columns {
  /** The row of `states` for bit b of board i, at `b * count + i`. */
  readonly ids: Int32Array;
  /** The column cell's last state. */
  readonly states: Matrix;
  /** What the value cell does on each row of `states`, or the heap cell on each row of `withBits(states)`. */
  table(cell: 'value' | 'heap', tokens: Matrix): Matrix;
}

/** Heap h of board i is at `sizes[h * count + i]`. */
export interface Boards {
  readonly sizes: Int32Array;
  readonly count: number;
  readonly bits: number;
}

export function packBoards(boards: readonly Board[], bits: number): Boards {
  return { sizes: timeMajor(boards), count: boards.length, bits };
}

export function firstWeights(config: BitwiseConfig, heads: readonly Head[]): StoredWeights {
  const { seed, cell, units, columnUnits, stabilise } = config;
  const random = randomStream(seed, 'init');
  const { draw, layer } = drawing(random);
  function column(): StoredWeights {
    if (cell === 'gru') return (stabilise ? livelyGru : gru.init)({ inputs: 2, units: columnUnits }, random);
    const { shape, values } = zeroValues([2, MAPS.length * columnUnits]);
    const bias = (i: number) => (i % shape[1] < columnUnits ? KEEP_BIAS : 0);
    return { gate: { shape, values: values.map((_, i) => random.normal() + bias(i)) } };
  }
  function reader(inputs: number): StoredWeights {
    // Behind a hidden layer, a GRU's gates saturate before the columns have found their parity.
    if (stabilise) return livelyGru({ inputs, units }, random);
    return {
      ...layer('hidden', inputs, HIDDEN),
      ...(cell === 'gru'
        ? gru.init({ inputs: HIDDEN, units }, random)
        : { gate: draw(HIDDEN, HIDDEN, MAPS.length * units), gateBias: mapBias(HIDDEN, units, random) }),
    };
  }
  const token = columnUnits + 1;
  return {
    ...prefixed('cell.column.', column()),
    ...prefixed('cell.heap.', reader(token)),
    ...layer('bit.token', token, HIDDEN, token + units),
    'bit.state': draw(token + units, units, HIDDEN),
    ...layer('bit.out', HIDDEN, 1),
    ...layer('score', units, 1),
    ...(heads.includes('value') && { ...prefixed('cell.value.', reader(columnUnits)), ...layer('value', units, 1) }),
  };
}

/** What a cell does on each token. The column cell's tokens are the bits 0 and 1, and it has no hidden layer. */
export function cellTable(net: Net, name: CellName, tokens?: Matrix): Matrix {
  const { ops, config, weights, noise } = net;
  const hidden = config.stabilise ? tokens : tokens && dense(net, `cell.${name}.hidden`, tokens, 'relu');
  if (config.cell === 'gru') return gru.embed(ops.tf, under(`cell.${name}.`, weights), hidden ?? ops.tf.eye(2));
  // Sharpened, the logits of an MLP can saturate before they depend on the token, and then they never come to.
  const gate = `cell.${name}.gate`;
  const logits = hidden ? dense(net, gate, hidden) : ops.tf.mul<Matrix>(weights[gate], SHARPNESS);
  return chancesOf(ops, logits, { control: config.gates, noise });
}

function scan(net: Net, name: CellName, table: Matrix, ids: Int32Array, count: number, keep: 'last' | 'all'): Matrix {
  const { ops, config } = net;
  const cell = BITWISE_CELLS[config.cell];
  const units = name === 'column' ? config.columnUnits : config.units;
  const start = ops.tf.fill([count, units], cell.start ?? 0) as Matrix;
  if (cell === switchCell) return ops.scan({ cell, weights: {}, table, ids, start, keep });
  const noise = net.noise?.(ids.length * units);
  return ops.scan({ cell, weights: under(`cell.${name}.`, net.weights), table, ids, start, noise, keep });
}

/** Runs the column cell. Each table that is made, now or later, is also added to `tables`. */
export function readColumns(net: Net, { sizes, count, bits }: Boards, tables: Matrix[] = []): Columns {
  const heaps = sizes.length / count;
  const ids = new Int32Array(bits * count);
  let different = 1;
  // Two columns have one id for as long as they have had the same bits.
  for (let h = 0; h < heaps; h++) {
    const children = new Int32Array(2 * different).fill(-1);
    different = 0;
    for (let b = 0, at = 0; b < bits; b++) {
      for (let i = h * count; i < (h + 1) * count; i++, at++) {
        const child = 2 * ids[at] + ((sizes[i] >> b) & 1);
        if (children[child] < 0) children[child] = different++;
        ids[at] = children[child];
      }
    }
  }
  const examples = new Int32Array(different);
  for (let at = 0; at < ids.length; at++) examples[ids[at]] = at;
  const patterns = new Int32Array(heaps * different);
  for (let id = 0; id < different; id++) {
    const b = (examples[id] / count) | 0;
    const i = examples[id] % count;
    for (let h = 0; h < heaps; h++) patterns[h * different + id] = (sizes[h * count + i] >> b) & 1;
  }
  const table = (name: CellName, tokens?: Matrix) => tables[tables.push(cellTable(net, name, tokens)) - 1];
  return { ids, states: scan(net, 'column', table('column'), patterns, different, 'last'), table };
}

/** [boards, 1]: the logit that the mover wins. */
export function valueLogits(net: Net, { ids, states, table }: Columns, count: number): Matrix {
  return dense(net, 'value', scan(net, 'value', table('value', states), ids, count, 'last'));
}

/** Row `2c + x` is column state c, and then the bit x as ±1. */
export function withBits(ops: Ops, states: Matrix): Matrix {
  const rows = 2 * states.shape[0];
  const [signs, twice] = [new Float32Array(rows), new Int32Array(rows)];
  for (let row = 0; row < rows; row++) {
    signs[row] = 2 * (row & 1) - 1;
    twice[row] = row >> 1;
  }
  return ops.tf.concat([ops.lookup(states, twice), matrix(ops, signs, rows)], 1);
}

/** Row i is the logit of a bit of the new size, on token `tokenIds[i]` in the heap cell's state `stateIds[i]`. */
export function bitLogits(
  net: Net,
  tokens: Matrix,
  tokenIds: Int32Array,
  states: Matrix,
  stateIds: Int32Array,
): Matrix {
  const hidden = net.ops.pairRelu(dense(net, 'bit.token', tokens), tokenIds, dense(net, 'bit.state', states), stateIds);
  return dense(net, 'bit.out', hidden);
}

/** One row for each heap, board after board. */
export interface Bids {
  /** The heap cell's last state. */
  readonly states: Matrix;
  readonly scores: Matrix;
  /** [bits · rows, 1]: the logits of the new sizes' lowest bits, then of their next bits, and so on. */
  readonly newBits: Matrix;
}

export function readHeaps(net: Net, columns: Columns, { sizes, count, bits }: Boards): Bids {
  const [rows, heaps] = [sizes.length, sizes.length / count];
  // A first step that holds puts the state before bit b at step b.
  const ids = new Int32Array((bits + 1) * rows).fill(HOLD, 0, rows);
  for (let b = 0, at = rows; b < bits; b++) {
    for (let i = 0; i < count; i++) {
      for (let h = 0; h < heaps; h++) ids[at++] = 2 * columns.ids[b * count + i] + ((sizes[h * count + i] >> b) & 1);
    }
  }
  const tokens = withBits(net.ops, columns.states);
  const all = scan(net, 'heap', columns.table('heap', tokens), ids, rows, 'all');
  const places = new Int32Array(ids.length);
  for (let at = 0; at < places.length; at++) places[at] = at;
  const states = net.ops.lookup(all, places.subarray(bits * rows));
  const newBits = bitLogits(net, tokens, ids.subarray(rows), all, places.subarray(0, bits * rows));
  return { states, scores: dense(net, 'score', states), newBits };
}

/** The size that heap `row` bids, from the values of `newBits`. */
export function likeliestSize(newBits: ArrayLike<number>, row: number, bits: number): number {
  const rows = newBits.length / bits;
  let size = 0;
  for (let b = 0; b < bits; b++) if (newBits[b * rows + row] > 0) size |= 1 << b;
  return size;
}
