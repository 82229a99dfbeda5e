import { z } from 'zod';
import { checkRules, type Ruleset, type RulesRecord, rulesName } from '../../src/game/rules.js';
import type { BitwiseMachine } from '../../src/model/bitwise.js';
import type { Machine } from '../../src/model/machine.js';
import { choice } from '../../src/support/schema.js';
import type { LoadOptions, Source } from '../source.js';
import { BACKENDS } from './tensor/backend.js';
import type { Ops, StoredWeights } from './tensor/ops.js';

export const MAX_NETWORK_BITS = 8;

/** The settings that every method has. A key added to any schema must default to what older models did. */
export const commonSettings = {
  bits: z
    .int()
    .min(1)
    .max(MAX_NETWORK_BITS, `a trained network has a limit of ${MAX_NETWORK_BITS} bits`)
    .default(4)
    .describe('Bits in a heap size'),
  seed: z.int().min(0).default(0).describe('Seed of the first weights and of every draw in training'),
  backend: choice(BACKENDS)
    .default('auto')
    .describe('auto, native or wasm (fused kernels, with the same bits), plain (stock tfjs ops) or node (tfjs-node)'),
};

/** All that decides a run's weights. Two runs with equal configs are the same run. */
export interface Config {
  readonly method: string;
  readonly bits: number;
  readonly seed: number;
  readonly backend: (typeof BACKENDS)[number];
  readonly [setting: string]: unknown;
}

/** The game that a config is for. */
export const rulesOf = ({ rules, bits }: Config): Ruleset => checkRules(rules as RulesRecord | undefined, bits);

/**
 * A config as a file holds it, in today's keys. Older files record `subtract:1,2,3` as `maxTake: 3`, whose runs were not
 * tuned by default, and say nothing of the stabilise phase, which their runs did not have.
 */
export function migratedConfig(stored: unknown): unknown {
  const { maxTake, ...config } = Object(stored);
  const { method, cell, readout, feed, largest } = config;
  const stabilises =
    method !== 'alphazero' && ['gru', 'lstm', 'elman'].includes(cell) && readout !== 'stream' && !feed && !largest;
  return {
    ...config,
    ...(stabilises && { stabilise: config.stabilise ?? false }),
    ...(maxTake !== undefined && cell === 'product' && { tune: config.tune ?? null }),
    ...(maxTake !== undefined && { rules: rulesName(`subtract:1-${Math.min(maxTake, 2 ** 30 - 1)}`) }),
  };
}

/** One row of the metrics log. */
export interface Metrics {
  readonly step: number;
  readonly [name: string]: number | string | null;
}

export const outcomeSchema = z.object({
  steps: z.int(),
  /** Tokens (for a network without tokens, examples) that a gradient was taken on. */
  tokens: z.int(),
  parameters: z.int(),
  /** `done`: by the method's own stopping rule. `limit`: it ran out of steps or tokens first. */
  stopped: z.enum(['done', 'limit']),
  /** Tokens of the successor boards that self-play valued, without a gradient. */
  lookaheadTokens: z.int().optional(),
  /** The boards that the network was given in training, with a gradient or without. */
  evaluations: z.int().optional(),
  /** The most heaps on a board that it was trained on. */
  heaps: z.int().optional(),
  /** Those of its steps that were of the stabilise phase. */
  stabiliseSteps: z.int().optional(),
  /** Why a network that was to be rounded has no machine. */
  notRounded: z.string().optional(),
});

export type Outcome = Readonly<z.output<typeof outcomeSchema>>;

/** What a rounded network plays from. */
export interface Tables {
  readonly machine?: Machine;
  readonly bitwise?: BitwiseMachine;
  /** For a rounded product cell: the gate, 1 or -1, of each surviving unit on each row value. */
  readonly signs?: readonly (readonly number[])[];
}

/** What training made. */
export interface Trained extends Tables {
  readonly outcome: Outcome;
  readonly weights: StoredWeights;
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
  save(): Snapshot;
  /** Called once it is finished. It also gives the network as it was just before it was rounded, or stabilised. */
  result(): Trained & { readonly unrounded?: Trained; readonly unstabilised?: Trained };
  dispose(): void;
}

/** One value of `--method`: its settings, its trainer, and how its models play. */
export interface Method<C extends Config = Config> {
  /** The settings, each described. `nimgym train` makes its flags from them. */
  readonly settings: z.ZodObject;
  /** Checks settings and fills in every default. `source` starts the message if they are refused. */
  parse(settings: Record<string, unknown>, source: string): C;
  /** The shape of every weight, which a model file is checked against. */
  shapes(config: C): Readonly<Record<string, readonly number[]>>;
  /** Steps between checkpoints. */
  readonly checkpointEvery: number;
  trainer(ops: Ops, config: C, saved?: Snapshot): Trainer | Promise<Trainer>;
  source(model: StoredModel<C>, name: string, options: LoadOptions): Promise<Omit<Source, 'learned' | 'model'>>;
}

/** `weights` with `prefix` put before each name. */
export function prefixed<T>(prefix: string, weights: Readonly<Record<string, T>>): Record<string, T> {
  return Object.fromEntries(Object.entries(weights).map(([name, value]) => [prefix + name, value]));
}

/** The weights whose names start with `prefix`, without it. */
export function under<T>(prefix: string, weights: Readonly<Record<string, T>>): Record<string, T> {
  const found: Record<string, T> = {};
  for (const name in weights) if (name.startsWith(prefix)) found[name.slice(prefix.length)] = weights[name];
  return found;
}

export function countParameters(weights: StoredWeights): number {
  return Object.values(weights).reduce((sum, { values }) => sum + values.length, 0);
}

export function shapesOf(weights: StoredWeights): Record<string, readonly number[]> {
  return Object.fromEntries(Object.entries(weights).map(([name, { shape }]) => [name, shape]));
}
