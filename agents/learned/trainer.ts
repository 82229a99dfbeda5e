import { z } from 'zod';
import { choice } from '../../src/support/schema.js';
import type { Machine } from '../../src/tokens/machine.js';
import { BACKENDS } from './tensor/backend.js';
import type { StoredWeights } from './tensor/ops.js';

/** The settings that every method has. A key added to any schema must default to what older models did. */
export const commonSettings = {
  seed: z.int().min(0).default(0).describe('Seed of the first weights and of every draw in training'),
  backend: choice(BACKENDS)
    .default('wasm')
    .describe('wasm (fused kernels), plain (stock tfjs ops) or node (tfjs-node)'),
};

/** All that decides a run's weights. Two runs with equal configs are the same run. */
export interface Config {
  readonly method: string;
  readonly bits: number;
  readonly seed: number;
  readonly backend: (typeof BACKENDS)[number];
  readonly [setting: string]: unknown;
}

/** One row of the metrics log. */
export interface Metrics {
  readonly step: number;
  readonly [name: string]: number | string | null;
}

export interface Outcome {
  readonly steps: number;
  /** Tokens (for a network without tokens, examples) that a gradient was taken on. */
  readonly tokens: number;
  readonly parameters: number;
  /** `done`: by the method's own stopping rule. `limit`: it ran out of steps or tokens first. */
  readonly stopped: 'done' | 'limit';
  /** Tokens of the successor boards that self-play valued, without a gradient. */
  readonly lookaheadTokens?: number;
  /** The most heaps on a board that it was trained on. */
  readonly heaps?: number;
  /** Why a network that was to be rounded has no machine. */
  readonly notRounded?: string;
}

/** What training made. */
export interface Trained {
  readonly outcome: Outcome;
  readonly weights: StoredWeights;
  /** The tables that a rounded network plays from. */
  readonly machine?: Machine;
  /** For a rounded network: the gate, 1 or -1, of each surviving unit on each row value. */
  readonly signs?: readonly (readonly number[])[];
}

/** A model file's contents. */
export interface StoredModel<C extends Config = Config> extends Trained {
  readonly config: C;
  readonly metrics: readonly Metrics[];
  /** The version of nimgym that trained it. */
  readonly writtenBy: string;
}

/** All that a trainer needs to go on bit for bit: JSON, and tensors. */
export interface Snapshot<State = unknown> {
  readonly state: State;
  readonly tensors: StoredWeights;
}

/** One run in progress. It sees neither the clock nor any evaluation. */
export interface Trainer {
  /** Takes one step. Returns a row when there is one to log. */
  step(): Metrics | null;
  status(): { readonly steps: number; readonly limit: number; readonly finished: boolean };
  weights(): StoredWeights;
  save(): Snapshot;
  /** Called once it is finished. `unrounded` is the network as it was just before rounding. */
  result(): Trained & { readonly unrounded?: Trained };
  dispose(): void;
}

/** `weights` with `prefix` put before each name. */
export function prefixed<T>(prefix: string, weights: Readonly<Record<string, T>>): Record<string, T> {
  return Object.fromEntries(Object.entries(weights).map(([name, value]) => [prefix + name, value]));
}

/** The weights whose names start with `prefix`, without it. */
export function under<T>(prefix: string, weights: Readonly<Record<string, T>>): Record<string, T> {
  const found = Object.entries(weights).filter(([name]) => name.startsWith(prefix));
  return Object.fromEntries(found.map(([name, value]) => [name.slice(prefix.length), value]));
}

export function countParameters(weights: StoredWeights): number {
  return Object.values(weights).reduce((sum, { values }) => sum + values.length, 0);
}
