// The recurrent network's weights and its pass: a cell scans the rows, and each row bids as it is read again.
import type { Feed } from '../../../../src/agent/agent.js';
import type { Board, History } from '../../../../src/game/board.js';
import { randomStream } from '../../../../src/support/random.js';
import type { Matrix, Ops, Scalar, StoredWeights, Weights } from '../../tensor/ops.js';
import { type Config, prefixed, rulesOf, under } from '../../trainer.js';
import { type Actions, actionsOf } from '../actions.js';
import type { GateTable, KnownCell } from '../cells/cell.js';
import { dense, drawing, matrix, timeMajor } from '../layers.js';
import type { Head, Noise, Pass } from '../model.js';

export interface RecurrentConfig extends Config {
  readonly cell: string;
  readonly cellDigest?: string;
  readonly units: number;
  readonly readout: 'latch' | 'stream';
  readonly gates: string;
  readonly encoding?: 'bits' | 'table';
  /** Set exactly if the network has memory. */
  readonly feed?: Feed;
}

/** A recurrent network's config with the code that it names. */
export interface Blueprint {
  readonly ops: Ops;
  readonly config: RecurrentConfig;
  readonly cell: KnownCell;
  readonly heads: readonly Head[];
}

/** The heads, ready for one pass. The tensors belong to the enclosing `tidy`. */
export interface Readout extends Blueprint {
  readonly weights: Weights;
  /** The features of each token: row x is token x, and SEP comes last. */
  readonly tokens: Matrix;
}

/** The cell too. */
export interface Net extends Readout, GateTable {
  readonly stateNoise?: Noise;
}

const BID_HIDDEN = 128;
const HEAD_HIDDEN = 64;

/** A token's features: its bits as ±1 if it is a row, then a flag for a row and one for SEP. Or else a flag for each token. */
const featureCount = ({ bits, encoding }: RecurrentConfig): number => (encoding === 'table' ? 2 ** bits + 1 : bits + 2);

export const actionsFor = (config: RecurrentConfig): Actions => actionsOf(rulesOf(config), config.bits);

/** The weights before training; without `cell`, of the heads alone. Nothing in their shapes depends on the heap count. */
export function firstWeights(config: RecurrentConfig, heads: readonly Head[], cell?: KnownCell): StoredWeights {
  const random = randomStream(config.seed, 'init');
  const { bits, units } = config;
  const inputs = featureCount(config);
  const { draw, layer } = drawing(random);
  const twoLayers = (head: Head, to: number) =>
    heads.includes(head) && {
      ...layer(`${head}.hidden`, units, HEAD_HIDDEN),
      ...layer(`${head}.out`, HEAD_HIDDEN, to),
    };
  return {
    ...prefixed('cell.', cell?.init({ inputs, units, table: config.encoding === 'table' }, random) ?? {}),
    'bid.state': draw(units + inputs, units, BID_HIDDEN),
    ...layer('bid.row', inputs, BID_HIDDEN, units + inputs),
    ...layer('bid.out', BID_HIDDEN, actionsFor(config).options.length),
    ...twoLayers('value', 1),
    ...(heads.includes('summary') && layer('summary.out', units, bits)),
    ...twoLayers('diff', bits),
  };
}

export const sepToken = (bits: number): number => 2 ** bits;

function tokenFeatures(config: RecurrentConfig): Float32Array {
  const [{ bits }, width] = [config, featureCount(config)];
  const features = new Float32Array((sepToken(bits) + 1) * width);
  if (config.encoding === 'table') return features.map((_, at) => Number(at % (width + 1) === 0));
  for (let row = 0; row < 2 ** bits; row++) {
    for (let bit = 0; bit < bits; bit++) features[row * width + bit] = (row >> bit) & 1 ? 1 : -1;
    features[row * width + bits] = 1;
  }
  features[features.length - 1] = 1;
  return features;
}

export function readout(blueprint: Blueprint, weights: Weights): Readout {
  const { ops, config } = blueprint;
  const tokens = matrix(ops, tokenFeatures(config), sepToken(config.bits) + 1);
  return { ...blueprint, weights, tokens };
}

/** `noise` goes on the gates of a cell that rounds, and on any other cell's state after each row. */
export function assemble(blueprint: Blueprint, weights: Weights, noise?: Noise): Net {
  const { ops, config, cell } = blueprint;
  const parts = readout(blueprint, weights);
  const own = under('cell.', weights);
  if (cell.gates) return { ...parts, ...cell.gates.table(ops, own, parts.tokens, { control: config.gates, noise }) };
  return { ...parts, table: cell.embed(ops.tf, own, parts.tokens), stateNoise: noise };
}

export const stateSize = ({ cell, config }: Blueprint): number => cell.stateSize?.(config.units) ?? config.units;

export const firstState = (net: Net, batch: number) =>
  net.ops.tf.fill([batch, stateSize(net)], net.cell.start ?? 0) as Matrix;

export function scan(net: Net, ids: Int32Array, start: Matrix, keep: 'last' | 'all' = 'last'): Matrix {
  if (net.scan) return net.scan(ids, start, keep);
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
function visible({ ops, config }: Readout, states: Matrix): Matrix {
  return states.shape[1] === config.units ? states : ops.tf.slice(states, [0, 0], [-1, config.units]);
}

/** Row i is the bid of row value `rows[i]` in state `states[stateIds[i]]`: one logit for each of its options. */
export function bidHead(net: Readout, states: Matrix, stateIds: Int32Array, rows: Int32Array): Matrix {
  const fromStates = dense(net, 'bid.state', visible(net, states));
  return dense(net, 'bid.out', net.ops.pairRelu(fromStates, stateIds, dense(net, 'bid.row', net.tokens), rows));
}

/** The replay of `boards` from the states after their scans: the bid of every heap, board after board. */
export function replayBoards(net: Readout, scanned: Matrix, boards: readonly Board[]): Matrix {
  const count = boards.reduce((sum, board) => sum + board.length, 0);
  const [stateIds, rows] = [new Int32Array(count), new Int32Array(count)];
  const latched = net.config.readout === 'latch';
  let at = 0;
  for (const [i, board] of boards.entries()) {
    for (let heap = 0; heap < board.length; heap++, at++) {
      rows[at] = board[heap];
      stateIds[at] = latched ? i : (heap + 1) * boards.length + i;
    }
  }
  if (latched) return bidHead(net, scanned, stateIds, rows);
  const replay = timeMajor(boards.map((board) => [sepToken(net.config.bits), ...board]));
  // A rounded network has the latch readout, so this one has its cell.
  return bidHead(net, scan(net as Net, replay, scanned, 'all'), stateIds, rows);
}

/** One logit for each state that its mover wins, or one for each bit of the XOR of this summary and the one before. */
export function head(net: Readout, name: 'value' | 'diff', scanned: Matrix): Matrix {
  return dense(net, `${name}.out`, dense(net, `${name}.hidden`, visible(net, scanned), 'relu'));
}

/** All that the network gives on `boards`, from the states after their scans. */
export function passFrom(net: Readout & Pick<Net, 'penalty'>, states: Matrix, boards: readonly Board[]): Pass {
  const { ops, heads } = net;
  const value = heads.includes('value') ? head(net, 'value', states) : undefined;
  const logits = ops.tf.reshape(replayBoards(net, states, boards), [boards.length, -1]) as Matrix;
  return {
    states,
    value,
    logits,
    summary: heads.includes('summary') ? dense(net, 'summary.out', visible(net, states)) : undefined,
    diff: heads.includes('diff') ? head(net, 'diff', states) : undefined,
    ownLoss: (scores) => [
      // Each bid also learns whether its own move wins, so bids compare rightly on rows that seldom meet.
      ...(scores
        ? [ops.tf.mul<Scalar>(logits.shape[1] / boards[0].length, ops.binaryCrossEntropy(logits, scores))]
        : []),
      ...(net.penalty ? [net.penalty()] : []),
    ],
    agrees: (scores) => logits.dataSync<'float32'>().every((logit, i) => scores[i] > 0.5 === logit > 0),
  };
}
