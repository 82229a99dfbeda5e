import type { Board, History } from '../../../../src/game/board.js';
import { HOLD, type Matrix, type Vector, type Weights } from '../../tensor/ops.js';
import { under } from '../../trainer.js';
import { gateInputs } from '../cells/product.js';
import type { Blueprint } from './blueprint.js';
import type { RecurrentConfig } from './config.js';
import { featureCount } from './weights.js';

/** Gives the next `count` values of training noise. */
export type Noise = (count: number) => Float32Array;

/** A network ready for one pass. Its tensors belong to the enclosing `tidy`. */
export interface Net extends Blueprint {
  readonly weights: Weights;
  /** The features of each token: row x is token x, and SEP comes last. */
  readonly tokens: Matrix;
  /** The cell's table by token. */
  readonly table: Matrix;
  readonly stateNoise?: Noise;
}

export const sepToken = (bits: number): number => 2 ** bits;

function tokenFeatures(bits: number): Float32Array {
  const width = featureCount(bits);
  const features = new Float32Array((sepToken(bits) + 1) * width);
  for (let row = 0; row < 2 ** bits; row++) {
    for (let bit = 0; bit < bits; bit++) features[row * width + bit] = (row >> bit) & 1 ? 1 : -1;
    features[row * width + bits] = 1;
  }
  features[features.length - 1] = 1;
  return features;
}

/**
 * `noise` is added to a product cell's gates before their tanh, and to any other cell's state after each row.
 * A weight called `gates`, which rounding makes, replaces a product cell's own table.
 */
export function assemble({ ops, config, cell }: Blueprint, weights: Weights, noise?: Noise): Net {
  const { tf } = ops;
  const count = sepToken(config.bits) + 1;
  const tokens = tf.tensor2d(tokenFeatures(config.bits), [count, featureCount(config.bits)]);
  const parts = { ops, config, cell, weights, tokens };
  const own = under('cell.', weights);
  if (config.cell !== 'product') return { ...parts, table: cell.embed(tf, own, tokens), stateNoise: noise };
  const shape: [number, number] = [count, config.units];
  if (weights.gates) return { ...parts, table: weights.gates as Matrix };
  const clean = gateInputs(ops, own, tokens);
  const inputs = noise ? tf.add<Matrix>(clean, tf.tensor2d(noise(count * config.units), shape)) : clean;
  // (1 + tanh x) / 2 is sigmoid(2x): the same curve, moved into [0, 1].
  return { ...parts, table: config.gates === 'positive' ? tf.sigmoid(tf.mul<Matrix>(2, inputs)) : tf.tanh(inputs) };
}

export const stateSize = ({ cell, config }: Blueprint): number => cell.stateSize?.(config.units) ?? config.units;

export function firstState(net: Net, batch: number): Matrix {
  const size = stateSize(net);
  return net.ops.tf.tensor2d(new Float32Array(batch * size).fill(net.cell.start ?? 0), [batch, size]);
}

/** Sequences of tokens, time-major, the shorter ones padded. */
export function timeMajor(sequences: readonly (readonly number[])[]): Int32Array {
  const steps = sequences.reduce((most, sequence) => Math.max(most, sequence.length), 0);
  const ids = new Int32Array(steps * sequences.length).fill(HOLD);
  for (const [i, sequence] of sequences.entries()) {
    for (let t = 0; t < sequence.length; t++) ids[t * sequences.length + i] = sequence[t];
  }
  return ids;
}

export function scan(net: Net, ids: Int32Array, start: Matrix, keep: 'last' | 'all' = 'last'): Matrix {
  const noise = net.stateNoise?.(ids.length * stateSize(net));
  return net.ops.scan({
    cell: net.cell,
    weights: under('cell.', net.weights),
    table: net.table,
    ids,
    start,
    noise,
    keep,
  });
}

/** The state after each board's scan, from the first state. */
export function scanBoards(net: Net, boards: readonly Board[]): Matrix {
  return scan(net, timeMajor(boards), firstState(net, boards.length));
}

/** The tokens that move the state on from one board to the next. A latched state does not read the replay. */
export function carryTokens({ bits, readout }: RecurrentConfig, board: Board): number[] {
  const once = [...board, sepToken(bits)];
  return readout === 'latch' ? once : [...once, ...once];
}

/** The state after each board's scan, game after game, where the state lasts from board to board. */
export function scanGames(net: Net, games: readonly History[]): Matrix {
  const ends: number[] = [];
  const sequences = games.map((game, i) => {
    const tokens: number[] = [];
    for (const board of game) {
      ends.push((tokens.length + board.length - 1) * games.length + i);
      tokens.push(...carryTokens(net.config, board));
    }
    return tokens;
  });
  return net.ops.lookup(scan(net, timeMajor(sequences), firstState(net, games.length), 'all'), Int32Array.from(ends));
}

/** The part of each state that the heads read. */
function visible({ ops, config }: Net, states: Matrix): Matrix {
  return states.shape[1] === config.units ? states : ops.tf.slice(states, [0, 0], [-1, config.units]);
}

function layer({ ops, weights }: Net, name: string, x: Matrix, activation?: 'relu'): Matrix {
  return ops.dense(x, weights[name] as Matrix, weights[`${name}Bias`] as Vector, activation);
}

/** Row i is the bid of row value `rows[i]` in state `states[stateIds[i]]`: one logit for each new size. */
export function bidHead(net: Net, states: Matrix, stateIds: Int32Array, rows: Int32Array): Matrix {
  const fromStates = net.ops.dense(visible(net, states), net.weights['bid.state'] as Matrix, null);
  return layer(net, 'bid.out', net.ops.pairRelu(fromStates, stateIds, layer(net, 'bid.row', net.tokens), rows));
}

/** The replay of `boards` from the states after their scans: the bid of every heap, board after board. */
export function replayBoards(net: Net, scanned: Matrix, boards: readonly Board[]): Matrix {
  const count = boards.reduce((sum, board) => sum + board.length, 0);
  const [stateIds, rows] = [new Int32Array(count), new Int32Array(count)];
  const latched = net.config.readout === 'latch';
  let at = 0;
  for (const [i, board] of boards.entries()) {
    rows.set(board, at);
    for (let heap = 0; heap < board.length; heap++) stateIds[at++] = latched ? i : (heap + 1) * boards.length + i;
  }
  if (latched) return bidHead(net, scanned, stateIds, rows);
  const replay = timeMajor(boards.map((board) => [sepToken(net.config.bits), ...board]));
  return bidHead(net, scan(net, replay, scanned, 'all'), stateIds, rows);
}

/** One logit for each state: that the player to move wins. */
export function valueHead(net: Net, scanned: Matrix): Matrix {
  return layer(net, 'value.out', layer(net, 'value.hidden', visible(net, scanned), 'relu'));
}

/** One logit for each bit of the summary. */
export function summaryHead(net: Net, scanned: Matrix): Matrix {
  return layer(net, 'summary.out', visible(net, scanned));
}

/** One logit for each bit of the XOR of this summary and the one before. */
export function diffHead(net: Net, scanned: Matrix): Matrix {
  return layer(net, 'diff.out', layer(net, 'diff.hidden', visible(net, scanned), 'relu'));
}

/** The place of the first largest of `values[from]` to `values[to - 1]`, counted from `from`. */
export function argmax(values: ArrayLike<number>, from: number, to: number): number {
  let best = from;
  for (let i = from + 1; i < to; i++) if (values[i] > values[best]) best = i;
  return best - from;
}
