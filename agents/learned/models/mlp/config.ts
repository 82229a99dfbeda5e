import { z } from 'zod';
import { grouped } from '../../../../src/support/errors.js';
import { commonSettings } from '../../trainer.js';

const positive = z.int().min(1);

const shared = {
  ...commonSettings,
  // With one heap, the only board of nim-sum 0 is empty, and there is nothing to restore.
  heaps: z.int().min(2).max(256).default(20).describe('The one heap count that the network reads'),
  units: positive.max(1024).default(256).describe('Units in each of the two hidden layers'),
  learningRate: z.number().positive().max(1).default(0.001).describe("Adam's learning rate"),
};
const examples = z.int().min(10);
const epochs = positive.max(10_000);
const batch = positive.max(4096);

/** The defaults are the paper's Experiment 1. */
export const restorationSettings = z.strictObject({
  method: z.literal('restoration'),
  frames: positive.max(2).default(2).describe('Boards in the input: 1, or 2 with the one before'),
  barrier: positive.optional().describe('Train on the boards (2, b1…bM) instead, with empty heaps after them'),
  ...shared,
  examples: examples.default(1_000_000).describe('Examples; restoration splits them 80/10/10'),
  epochs: epochs.default(200).describe('Passes over the training examples'),
  batch: batch.default(512).describe('Examples in a step'),
});

/** The defaults are the paper's Experiment 2. It does not say how its boards were drawn; ours are uniform. */
export const imitationSettings = z.strictObject({
  method: z.literal('imitation'),
  ...shared,
  examples: examples.default(200_000).describe('Training examples; a tenth as many more are for validation'),
  epochs: epochs.default(12).describe('Passes over the training examples'),
  batch: batch.default(1024).describe('Examples in a step'),
});

export type RestorationConfig = z.output<typeof restorationSettings>;
export type ImitationConfig = z.output<typeof imitationSettings>;
export type MlpConfig = RestorationConfig | ImitationConfig;

/** The boards that the network reads at once, its heads, and the logits of each head. */
export function layoutOf(config: MlpConfig): { frames: number; heads: number; actions: number } {
  const actions = config.heaps * 2 ** config.bits;
  return config.method === 'restoration'
    ? { frames: config.frames, heads: 1, actions }
    : { frames: 1, heads: config.bits, actions };
}

const MAX_STORED_HEAPS = 200_000_000;
const MAX_MATRIX = 2 ** 23;

/** Refuses settings whose examples, weights or logits would not fit in memory. */
function withinLimits(config: MlpConfig, context: z.RefinementCtx): void {
  const { heads, actions } = layoutOf(config);
  const refuse = (message: string) => context.addIssue({ code: 'custom', message });
  if (config.method === 'restoration' && config.barrier && (config.barrier >= config.heaps || config.bits < 2)) {
    refuse(`barrier ${config.barrier} needs at least ${config.barrier + 1} heaps of 2 bits`);
  }
  if (config.examples * config.heaps > MAX_STORED_HEAPS) {
    refuse(`examples × heaps is over the limit of ${grouped(MAX_STORED_HEAPS)}`);
  }
  if (Math.max(config.units, config.batch) * heads * actions > MAX_MATRIX) {
    refuse(
      `${grouped(heads * actions)} logits × the larger of units and batch is over the limit of ${grouped(MAX_MATRIX)}`,
    );
  }
}

export const restorationSchema = restorationSettings.superRefine(withinLimits);
export const imitationSchema = imitationSettings.superRefine(withinLimits);
