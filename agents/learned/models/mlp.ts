// The paper's multilayer perceptron, which reads whole boards of one heap count.

import { entryOf, type Reply } from '../../../src/agent/agent.js';
import { writeBits } from '../../../src/circuit/moves.js';
import { type History, legalMoves } from '../../../src/game/board.js';
import { randomStream } from '../../../src/support/random.js';
import { uniformValues, zeroValues } from '../tensor/init.js';
import type { Matrix, Ops, StoredWeights, Vector, Weights } from '../tensor/ops.js';
import { toTensors } from '../tensor/optimizer.js';
import type { Config } from '../trainer.js';
import { matrix } from './layers.js';
import { softmax } from './predictions.js';

export interface MlpConfig extends Config {
  readonly heaps: number;
  readonly units: number;
  readonly batch: number;
  /** Set for the network with one head. The other reads one board, and has a head for each bit. */
  readonly frames?: number;
}

/** The boards that the network reads at once, its heads, and the logits of each head. */
export function layoutOf({ frames, heaps, bits }: MlpConfig): { frames: number; heads: number; actions: number } {
  return { frames: frames ?? 1, heads: frames ? 1 : bits, actions: heaps * 2 ** bits };
}

export function weightShapes(config: MlpConfig): Record<string, number[]> {
  const { heaps, bits, units } = config;
  const { frames, heads, actions } = layoutOf(config);
  return {
    'first.weight': [frames * heaps * bits, units],
    'first.bias': [units],
    'norm.gain': [units],
    'norm.bias': [units],
    'second.weight': [units, units],
    'second.bias': [units],
    'policy.weight': [units, heads * actions],
    'policy.bias': [heads * actions],
  };
}

/** As PyTorch starts these layers. */
export function firstWeights(config: MlpConfig): StoredWeights {
  const random = randomStream(config.seed, 'init');
  const shapes = weightShapes(config);
  const draw = (name: string, shape: number[]) => {
    if (name === 'norm.gain') return { shape, values: zeroValues(shape).values.fill(1) };
    if (name === 'norm.bias') return zeroValues(shape);
    const [fanIn] = shapes[name.replace('bias', 'weight')];
    return uniformValues(shape, 1 / Math.sqrt(fanIn), random);
  };
  return Object.fromEntries(Object.entries(shapes).map(([name, shape]) => [name, draw(name, shape)]));
}

/** One row of 0/1 bits for each history: its last boards, oldest first. A missing board repeats the one after it. */
export function encode(config: MlpConfig, histories: readonly History[]): Float32Array {
  const { frames } = layoutOf(config);
  const width = config.heaps * config.bits;
  const inputs = new Float32Array(histories.length * frames * width);
  for (const [i, history] of histories.entries()) {
    for (let frame = 0; frame < frames; frame++) {
      const board = history[Math.max(0, history.length - frames + frame)];
      writeBits(inputs, (i * frames + frame) * width, board, config.bits);
    }
  }
  return inputs;
}

/** Dense, LayerNorm, ReLU; dense, ReLU; then the logits of all heads side by side. */
export function forward(ops: Ops, config: MlpConfig, weights: Weights, histories: readonly History[]): Matrix {
  const vector = (name: string) => weights[name] as Vector;
  const dense = (name: string, x: Matrix, activation?: 'relu') =>
    ops.dense(x, weights[`${name}.weight`] as Matrix, vector(`${name}.bias`), activation);
  const inputs = matrix(ops, encode(config, histories), histories.length);
  const first = ops.layerNorm(dense('first', inputs), vector('norm.gain'), vector('norm.bias'), 'relu');
  return dense('policy', dense('second', first, 'relu'));
}

/** Picks an action for a history from the logits of one head. */
export type Choose<T> = (logits: Float32Array, history: History) => T;

/** One head of a network that is no longer being trained. */
export interface Policy {
  choose<T>(histories: readonly History[], choose: Choose<T>): T[];
  dispose(): void;
}

export function policyOf(ops: Ops, config: MlpConfig, stored: StoredWeights, head = 0): Policy {
  const { tf } = ops;
  const { actions } = layoutOf(config);
  const weights = tf.tidy(() => {
    const all = toTensors(ops, stored);
    return {
      ...all,
      'policy.weight': tf.slice(all['policy.weight'], [0, head * actions], [-1, actions]),
      'policy.bias': tf.slice(all['policy.bias'], head * actions, actions),
    };
  });
  return {
    choose(histories, choose) {
      const chosen = [];
      for (let from = 0; from < histories.length; from += config.batch) {
        const part = histories.slice(from, from + config.batch);
        const logits = tf.tidy(() => forward(ops, config, weights, part).dataSync<'float32'>());
        for (const [i, history] of part.entries()) {
          chosen.push(choose(logits.subarray(i * actions, (i + 1) * actions), history));
        }
      }
      return chosen;
    },
    dispose: () => tf.dispose(weights),
  };
}

/** The first legal move with the largest logit; null on an empty board. */
export function bestLegalMove(logits: Float32Array, history: History): Reply {
  const board = history[history.length - 1];
  const sizes = logits.length / board.length;
  let best = -1;
  for (let heap = 0; heap < board.length; heap++) {
    for (let action = heap * sizes; action < heap * sizes + board[heap]; action++) {
      if (best < 0 || logits[action] > logits[best]) best = action;
    }
  }
  return best < 0 ? null : { heap: Math.floor(best / sizes), to: best % sizes };
}

/** That move, with the softmax over the legal moves as its policy. */
export function legalPolicy(logits: Float32Array, history: History): Reply {
  const [board, best] = [history[history.length - 1], bestLegalMove(logits, history)];
  if (!best) return null;
  const moves = legalMoves(board);
  const chances = softmax(moves.map(({ heap, to }) => logits[(heap * logits.length) / board.length + to]));
  return { ...best, policy: moves.map((move, i) => entryOf(move, chances[i])) };
}
