import type { z } from 'zod';
import type { LoadOptions, Source } from '../source.js';
import type { Ops, StoredWeights } from './tensor/ops.js';
import type { Config, Snapshot, StoredModel, Trainer } from './trainer.js';

/** One value of `--method`: its settings, its trainer, and how its models play. */
export interface Kind<C extends Config = Config> {
  /** The settings, each described. `nimgym train` makes its flags from them. */
  readonly settings: z.ZodObject;
  /** Checks settings and fills in every default. `source` starts the message if they are refused. */
  parse(settings: unknown, source: string): C;
  /** The shape of every weight, which a model file is checked against. */
  shapes(config: C): Readonly<Record<string, readonly number[]>>;
  /** Steps between checkpoints. */
  readonly checkpointEvery: number;
  trainer(ops: Ops, config: C, saved?: Snapshot): Trainer | Promise<Trainer>;
  /** Further columns for each logged row. They are measured out here, so no trainer can learn from them. */
  probe?(ops: Ops, config: C, weights: StoredWeights): Promise<Record<string, number>>;
  source(model: StoredModel<C>, name: string, options: LoadOptions): Promise<Omit<Source, 'learned' | 'model'>>;
}
