import { z } from 'zod';
import { FEEDS, type Feed } from '../../../../src/agent/agent.js';
import { choice } from '../../../../src/support/schema.js';
import { commonSettings } from '../../trainer.js';
import { digestOf, isModulePath } from '../../user-code.js';

export const MAX_NETWORK_BITS = 8;

const positive = z.int().min(1);

const shared = {
  bits: positive
    .max(MAX_NETWORK_BITS, `a trained network has a limit of ${MAX_NETWORK_BITS} bits`)
    .default(4)
    .describe('Bits in a heap size'),
  ...commonSettings,
  units: positive.max(512).optional().describe('Units in the cell (default 32; more above 4 bits)'),
  readout: choice(['latch', 'stream'])
    .default('latch')
    .describe('latch holds the state during the replay; stream keeps updating it'),
  gates: choice(['signed', 'positive', 'frozen'])
    .default('signed')
    .describe('For the product cell: signed, or the controls positive (in [0, 1]) and frozen (never trained)'),
  curriculum: z.boolean().default(true).describe('Start on small boards and grow them'),
  noise: z
    .number()
    .min(0)
    .max(10)
    .optional()
    .describe('Noise late in training (default 1 on product gates, else 0.25)'),
  steps: positive.optional().describe('Stop after this many steps at the latest'),
  tokens: positive.optional().describe('Stop after this many tokens at the latest'),
  loss: z
    .string()
    .refine(isModulePath, 'must be the path of a .js module')
    .optional()
    .describe('A module that exports an extra loss'),
  // Filled in from the modules. A setting without a description has no flag.
  cellDigest: z.string().optional(),
  lossDigest: z.string().optional(),
};

const cells = z
  .preprocess(
    (name) => (typeof name === 'string' && !isModulePath(name) ? name.trim().toLowerCase() : name),
    z.string(),
  )
  .refine(
    (name) => ['gru', 'lstm', 'elman', 'product'].includes(name) || isModulePath(name),
    'must be gru, lstm, elman, product or the path of a .js module',
  );
const heaps = z.int().min(2).max(100);
const batch = positive.max(4096);
const learningRate = z.number().positive().max(1);

export const supervisedSettings = z.strictObject({
  method: z.literal('supervised'),
  cell: cells.default('gru').describe('gru, lstm, elman, product, or a module that exports a cell'),
  ...shared,
  heaps: heaps.default(12).describe('The most heaps on a training board'),
  batch: batch.default(128).describe('Boards in a step'),
  learningRate: learningRate.default(0.01).describe("Adam's learning rate"),
  summaryLoss: z.number().min(0).default(1).describe('Weight of a loss on the bits of the nim-sum; 0 for none'),
  memory: z.boolean().default(false).describe('Keep the state from board to board, and train on whole games'),
  feed: choice(FEEDS).optional().describe('With memory: the boards of a game that it is given (default decision)'),
});

export const selfPlaySettings = z.strictObject({
  method: z.literal('self-play'),
  cell: cells.default('product').describe('gru, lstm, elman, product, or a module that exports a cell'),
  ...shared,
  heaps: heaps.default(8).describe('The most heaps on a training board'),
  batch: batch.default(80).describe('Boards in a step'),
  learningRate: learningRate.default(0.003).describe("Adam's learning rate"),
  maxTake: positive.optional().describe('Play another game, in which a move takes at most this many stones'),
});

type Given = z.output<typeof supervisedSettings> | z.output<typeof selfPlaySettings>;

/** Fills in the defaults that depend on other settings. */
function complete<T extends Given>(given: T, context: z.RefinementCtx) {
  const isProduct = given.cell === 'product';
  const { memory, feed } = given as { memory?: boolean; feed?: Feed };
  const refuse = (key: string, message: string) => context.addIssue({ code: 'custom', path: [key], message });
  if (isProduct && given.readout === 'stream') refuse('readout', 'the product cell has the latch readout only');
  if (isProduct && memory) refuse('memory', 'the product cell cannot forget a board, so it cannot keep its state');
  if (!isProduct && given.gates !== 'signed') refuse('gates', 'only the product cell has this setting');
  if (feed && !memory) refuse('feed', 'only a network with memory is trained on a feed');
  const width = Math.max(1, given.bits - 3);
  return {
    ...given,
    units: given.units ?? 16 + 16 * width,
    noise: given.noise ?? (isProduct ? 1 : 0.25),
    steps: given.steps ?? 10_000 * width,
    /** Set exactly if the network has memory. */
    feed: memory ? (feed ?? 'decision') : undefined,
    cellDigest: isModulePath(given.cell) ? (given.cellDigest ?? digestOf(given.cell)) : undefined,
    lossDigest: given.loss && (given.lossDigest ?? digestOf(given.loss)),
  };
}

export const supervisedSchema = supervisedSettings.transform(complete);
export const selfPlaySchema = selfPlaySettings.transform(complete);

export type SupervisedConfig = z.output<typeof supervisedSchema>;
export type SelfPlayConfig = z.output<typeof selfPlaySchema>;
export type RecurrentConfig = SupervisedConfig | SelfPlayConfig;
