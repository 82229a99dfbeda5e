// `--network unary`: Zhou and Riis's design (arXiv:2205.12787). An LSTM reads the board stone by stone, and two linear
// heads on its last state give a value and a logit for each pair of a heap and an amount to take.
import { z } from 'zod';
import { entryOf, type FrameAgent, type Reply } from '../../../src/agent/agent.js';
import { type Board, type History, legalMoves, stones } from '../../../src/game/board.js';
import { makeBoard } from '../../../src/game/notation.js';
import { grouped, InputError } from '../../../src/support/errors.js';
import { randomStream } from '../../../src/support/random.js';
import { loadOps } from '../tensor/backend.js';
import type { Matrix, Ops, StoredWeights, Weights } from '../tensor/ops.js';
import { type Config, prefixed, rulesOf, type StoredModel, shapesOf, under } from '../trainer.js';
import { lstm } from './cells/lstm.js';
import { dense, drawing, matrix } from './layers.js';
import { argmax, evaluate, type Model, type Network } from './model.js';
import { legalPolicies } from './predictions.js';

interface UnaryConfig extends Config {
  readonly units: number;
  readonly heaps: number;
  readonly board?: readonly Board[];
}

const MAX_STONES = 512;
/** The one input of each kind of token: a stone that is gone, a stone, and the mark between two heaps. */
const INPUTS = [0, 1, -1];
const [GONE, STONE, MARK] = [0, 1, 2];
/** The logit of an action that no amount stands for. */
const NEVER = -1e4;

export const unary: Network<UnaryConfig> = {
  settings: { units: z.int().min(1).max(512).default(128).describe('Units in the cell') },
  heads: ['value', 'wins'],
  complete(config, refuse) {
    if (config.tune !== undefined) refuse('tune', 'this network cannot be rounded');
    const room = stones(largestBoard(config));
    if (room > MAX_STONES) refuse('network', `unary has a limit of ${MAX_STONES} stones, not ${grouped(room)}`);
    return {};
  },
  shapes: (config) => shapesOf(firstWeights(config)),
  model: unaryModel,
  describe: ({ config }) => ({
    name: `An LSTM of ${config.units} units over the board in unary`,
    priors: [`it reads only boards at or below ${makeBoard(largestBoard(config))}`, 'illegal moves are masked'],
  }),
  async player(stored, _heads, name) {
    const model = unaryModel(await loadOps(), stored.config);
    return { agent: () => unaryAgent(model, stored, name) };
  },
};

/** The stones that each heap has room for. */
function largestBoard({ board: starts, heaps, bits }: UnaryConfig): Board {
  const largest = (heap: number) => starts?.reduce((most, board) => Math.max(most, board[heap]), 0) ?? 2 ** bits - 1;
  return Array.from({ length: heaps }, (_, heap) => largest(heap));
}

/** As PyTorch starts them. */
function firstWeights(config: UnaryConfig): StoredWeights {
  const random = randomStream(config.seed, 'init');
  const { units } = config;
  const { layer } = drawing(random);
  return {
    ...prefixed('cell.', lstm.init({ inputs: 1, units }, random)),
    ...layer('policy', units, stones(largestBoard(config))),
    ...layer('value', units, 1),
  };
}

function unaryModel(ops: Ops, config: UnaryConfig): Model {
  const { tf } = ops;
  const { units, bits } = config;
  const room = largestBoard(config);
  const sizes = 2 ** bits;
  // Their value is the tanh of this head, which is the same as a chance of winning whose logit is twice the head.
  const value = (weights: Weights, states: Matrix) => tf.mul<Matrix>(2, dense({ ops, weights }, 'value', states));

  /** The last hidden state on each board. Boards that begin with the same heaps share that part of the scan. */
  function read(weights: Weights, boards: readonly Board[]): Matrix {
    const own = under('cell.', weights);
    const table = lstm.embed(tf, own, tf.tensor2d(INPUTS, [INPUTS.length, 1]));
    let [states, places] = [tf.zeros([1, 2 * units]) as Matrix, new Int32Array(boards.length)];
    for (const [heap, width] of room.entries()) {
      const distinct = new Map<number, number>();
      places = places.map((place, i) => {
        const key = place * sizes + (boards[i][heap] ?? 0);
        if (!distinct.has(key)) distinct.set(key, distinct.size);
        return distinct.get(key) as number;
      });
      const keys = Int32Array.from(distinct.keys());
      const mark = heap > 0 ? 1 : 0;
      const ids = new Int32Array((mark + width) * keys.length).map((_, at) => {
        const place = Math.floor(at / keys.length) - mark;
        return place < 0 ? MARK : place < width - (keys[at % keys.length] % sizes) ? GONE : STONE;
      });
      const start = ops.lookup(
        states,
        keys.map((key) => key >> bits),
      );
      states = ids.length > 0 ? ops.scan({ cell: lstm, weights: own, table, ids, start, keep: 'last' }) : start;
    }
    return ops.lookup(tf.slice(states, [0, 0], [-1, units]), places);
  }

  // Taking t stones is first put in column −t of its heap's row, modulo 2^B.
  const spread = new Float32Array(stones(room) * room.length * sizes);
  const unused = new Float32Array(room.length * sizes).fill(NEVER);
  const columns = room.flatMap((width, heap) => Array.from({ length: width }, (_, t) => (heap + 1) * sizes - t - 1));
  for (const [amount, column] of columns.entries()) [spread[amount * unused.length + column], unused[column]] = [1, 0];

  /** Turns each heap's row by its size, one bit at a time. Taking more than there is lands on an illegal action. */
  function byAction(amounts: Matrix, boards: readonly Board[]): Matrix {
    const heaps = boards[0].length;
    const all = ops.dense(amounts, tf.tensor2d(spread, [columns.length, unused.length]), tf.tensor1d(unused));
    let rows = tf.reshape(tf.slice(all, [0, 0], [-1, heaps * sizes]), [-1, sizes]) as Matrix;
    const heapSizes = Float32Array.from(boards.flat());
    for (let bit = 0; bit < bits; bit++) {
      const turn = new Float32Array(sizes * sizes);
      for (let from = 0; from < sizes; from++) turn[from * sizes + ((from + 2 ** bit) % sizes)] = 1;
      const isSet = heapSizes.map((size) => (size >> bit) & 1);
      const [stays, turns] = [isSet.map((set) => 1 - set), isSet].map((mask) => matrix(ops, mask, mask.length));
      rows = tf.add(tf.mul(rows, stays), tf.mul(ops.dense(rows, matrix(ops, turn, sizes), null), turns));
    }
    return tf.reshape(rows, [boards.length, -1]) as Matrix;
  }

  return {
    ops,
    heaps: room.length,
    init: () => firstWeights(config),
    forward(weights, boards) {
      const states = read(weights, boards);
      return {
        states,
        value: value(weights, states),
        logits: byAction(dense({ ops, weights }, 'policy', states), boards),
      };
    },
    valued: /^(cell|value)/,
    values(stored, heapMajor, count) {
      const boardAt = (i: number) =>
        Array.from({ length: heapMajor.length / count }, (_, h) => heapMajor[h * count + i]);
      const boards = Array.from({ length: count }, (_, i) => boardAt(i));
      return evaluate(ops, stored, (weights) => value(weights, read(weights, boards)));
    },
  };
}

/** It plays its likeliest legal move, as theirs does without search. */
function unaryAgent(model: Model, { config, weights }: StoredModel<UnaryConfig>, name: string): FrameAgent {
  const [room, rules] = [largestBoard(config), rulesOf(config)];
  function replies(histories: readonly History[], predicting: boolean): Reply[] {
    const boards = histories.map((history) => history[history.length - 1]);
    const unread = boards.find(
      (board) => board.length !== room.length || board.some((size, heap) => size > room[heap]),
    );
    if (unread)
      throw new InputError(`${name} reads only boards at or below ${makeBoard(room)}, not ${makeBoard(unread)}`);
    return legalPolicies({ model, weights }, boards, config.bits, rules).map(({ priors, value }, i) => {
      const moves = legalMoves(boards[i], rules);
      const move = moves[argmax(priors)] ?? null;
      if (!move || !predicting) return move;
      return { ...move, policy: moves.map((legal, k) => entryOf(legal, priors[k])), value };
    });
  }
  return {
    name,
    rules,
    heaps: room.length,
    bits: config.bits,
    frames: 1,
    move: (history) => replies([history], false)[0],
    moveBatch: (histories) => replies(histories, false),
    predict: (histories) => replies(histories, true),
  };
}
