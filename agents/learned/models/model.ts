// What training methods ask of a network. They know none by name.
import type { z } from 'zod';
import type { Board, History } from '../../../src/game/board.js';
import type { Ruleset } from '../../../src/game/rules.js';
import type { AnyNetwork } from '../../../src/model/recurrent/network.js';
import type { Random } from '../../../src/support/random.js';
import type { LoadOptions, Source } from '../../source.js';
import type { Matrix, Ops, Scalar, StoredWeights, Weights } from '../tensor/ops.js';
import { toTensors } from '../tensor/optimizer.js';
import type { Config, StoredModel, Tables } from '../trainer.js';
import type { Pressure, Stability } from './cells/stability.js';

/** What a method teaches beside the moves. `wins` has no weights: each bid's own sign learns whether it wins. */
export type Head = 'value' | 'summary' | 'diff' | 'wins';

/** Gives the next `count` values of training noise. */
export type Noise = (count: number) => Float32Array;

export interface PassOptions {
  /** The width that the boards are read at. It is the config's, unless the model reads any width. */
  readonly bits: number;
  readonly noise?: Noise;
  /** For a network with memory: the same boards, as the games that they come from. */
  readonly games?: readonly History[];
}

/** A network's outputs on boards of one heap count, one row for each board. It has the heads that it was made with. */
export interface Pass {
  /** The state after the scan, for a user's extra loss. */
  readonly states: Matrix;
  /** [boards, actions]: the log-probability of each of `actionsOf`, up to a constant, unmasked. */
  readonly logits: Matrix;
  /** [boards, 1]: the logit that the mover wins. */
  readonly value?: Matrix;
  /** [boards, bits]: logits of the bits of the board's summary, and of its XOR with the summary before. */
  readonly summary?: Matrix;
  readonly diff?: Matrix;
  /** Loss terms of the network's own. `scores`, where a method has them, holds the chance that each action wins. */
  ownLoss?(scores?: Float32Array): Scalar[];
  /** Whether its bids are all as `scores` has them. Without this, its largest logit must be on a winning move. */
  agrees?(scores: Float32Array): boolean;
}

/** The shape of the boards at one stage of a curriculum. */
export interface Stage {
  readonly heaps: number;
  readonly bits: number;
  /** The largest size, if that is not the largest of `bits` bits. */
  readonly largest?: number;
}

/** The constants of self-play, which a model may set for itself. */
export interface Recipe {
  /** At least two stages, up to the largest. Without a curriculum training starts at the last. */
  stages(largest: Stage, curriculum: boolean): Stage[];
  /** The share of the way to the trained weights that the target network moves in a step. */
  readonly follow: number;
  /** The least steps with noise. */
  readonly noiseSteps: number;
  /** The noise ends, and later training ends, after this many steps in a row without a disagreement with lookahead. */
  readonly readySteps: number;
  readonly calmSteps: number;
  /** Whether a wrong move, and not only a wrong value, keeps the noise going: for a state that only moves depend on. */
  readonly readyMoves: boolean;
  /** Whether it knows the game when its curriculum ends, so that stabilising can take the place of the later phases. */
  readonly stabilisesEarly?: boolean;
}

/** An architecture with its settings. It holds no weights, and no tensors between calls. */
export interface Model {
  readonly ops: Ops;
  /** Whether it reads every width. If so, narrow boards are given to it at their own. */
  readonly anyWidth?: boolean;
  /** Whether a teacher is to leave lost boards without a move, and to give `ownLoss` the moves that win. */
  readonly winsOnly?: boolean;
  /** The one heap count that it reads, if it cannot read every one. */
  readonly heaps?: number;
  readonly recipe?: Partial<Recipe>;
  /** The weights before training. */
  init(): StoredWeights;
  /** Whether training leaves this weight as it is. */
  frozen?(name: string): boolean;
  /** Differentiable. Its tensors belong to the enclosing `tidy`. */
  forward(weights: Weights, boards: readonly Board[], options: PassOptions): Pass;
  /** The value logits alone, of the many boards of a lookahead: heap h of board i is at `sizes[h * count + i]`. */
  values(weights: StoredWeights, sizes: Int32Array, count: number, bits: number): Float32Array;
  /** The names of the weights that `values` reads. */
  readonly valued: RegExp;
  /** The stability loss of its cells, on words of its own drawing. */
  stability?(weights: Weights, pressure: Pressure, random: Random): Omit<Stability, 'states'>;
  /** The network as the prover reads it, if it can. */
  data?(weights: StoredWeights): AnyNetwork | null;
  /** Fixes its cells as finite automata, or says why it cannot. A resumed run calls this again on the same weights. */
  round?(weights: StoredWeights): Rounded | { readonly notRounded: string };
}

/** What of a model reads boards. */
export type Reading = Pick<Model, 'ops' | 'heaps' | 'forward' | 'values'>;

export type WithWeights = { readonly model: Reading; readonly weights: StoredWeights };

/** A model whose cells are fixed automata, so that only its heads still learn. */
export interface Rounded extends Reading {
  /** The integer tables that it plays from, and the weights to store if they are not those given. */
  tabulate(weights: StoredWeights, rules: Ruleset): Tables & { readonly weights?: StoredWeights };
  /** Boards on which to tune the heads, at the config's width: together they take every reachable transition. */
  transitions?(): Board[];
}

export type Refuse = (key: string, message: string) => never;

/** One value of `--network`. */
export interface Network<C extends Config = Config> {
  /** Its own settings, each described. They may replace a method's. */
  readonly settings: z.ZodRawShape;
  /** The heads that it can have. */
  readonly heads: readonly Head[];
  /** Whether its bids can split a heap. */
  readonly splits?: boolean;
  /** Whether its model has `stability`. */
  stabilises?(config: C): boolean;
  /** Defaults that depend on other settings, or that differ from the method's own. What the user gave stands. */
  complete?(config: C, refuse: Refuse, heads: readonly Head[]): Record<string, unknown>;
  /** The shape of every weight, which a model file is checked against. It runs no module. */
  shapes(config: C, heads: readonly Head[]): Readonly<Record<string, readonly number[]>>;
  /** It runs the modules that `config` names, so it is for a config that the user gave, never for one from a file. */
  model(ops: Ops, config: C, heads: readonly Head[]): Model | Promise<Model>;
  /** "A GRU of 32 units"; what it was given for free, as clauses; and any further sentences. */
  describe(stored: StoredModel<C>): { name: string; priors: readonly string[]; notes?: readonly string[] };
  /** How a finished one plays. */
  player(stored: StoredModel<C>, heads: readonly Head[], name: string, options: LoadOptions): Promise<Player>;
}

export type Player = Pick<Source, 'agent' | 'controller'>;

/** What `work` makes of tensors of `weights`, without a gradient. They last until it returns. */
export function withTensors<T>(ops: Ops, weights: StoredWeights, work: (weights: Weights) => T): T {
  let result!: T;
  // `tidy` searches all that is returned to it for tensors.
  ops.tf.tidy(() => {
    result = work(toTensors(ops, weights));
  });
  return result;
}

export const read = (x: Matrix): Float32Array => x.dataSync<'float32'>().slice();

export const evaluate = (ops: Ops, weights: StoredWeights, pass: (weights: Weights) => Matrix): Float32Array =>
  withTensors(ops, weights, (tensors) => read(pass(tensors)));

/** The place of the first largest of `values[from]` to `values[to - 1]`, counted from `from`. */
export function argmax(values: ArrayLike<number>, from = 0, to = values.length): number {
  let best = from;
  for (let i = from + 1; i < to; i++) if (values[i] > values[best]) best = i;
  return best - from;
}
