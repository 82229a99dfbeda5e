import { randomStream } from '../../../../src/support/random.js';
import { uniformValues } from '../../tensor/init.js';
import type { Cell, StoredWeights } from '../../tensor/ops.js';
import { prefixed } from '../../trainer.js';
import type { RecurrentConfig } from './config.js';

const BID_HIDDEN = 128;
const HEAD_HIDDEN = 64;

/** A token's features: its bits as ±1 if it is a row, then a flag for a row and one for SEP. */
export const featureCount = (bits: number): number => bits + 2;

/** The weights before training. Nothing in their shapes depends on the heap count. */
export function firstWeights(config: RecurrentConfig, cell?: Cell): StoredWeights {
  const random = randomStream(config.seed, 'init');
  const { bits, units } = config;
  const inputs = featureCount(bits);
  const draw = (fanIn: number, ...shape: number[]) => uniformValues(shape, 1 / Math.sqrt(fanIn), random);
  const layer = (name: string, from: number, to: number) => ({
    [name]: draw(from, from, to),
    [`${name}Bias`]: draw(from, to),
  });
  return {
    ...prefixed('cell.', cell?.init({ inputs, units }, random) ?? {}),
    'bid.state': draw(units + inputs, units, BID_HIDDEN),
    'bid.row': draw(units + inputs, inputs, BID_HIDDEN),
    'bid.rowBias': draw(units + inputs, BID_HIDDEN),
    ...layer('bid.out', BID_HIDDEN, 2 ** bits),
    ...(config.method === 'self-play' && {
      ...layer('value.hidden', units, HEAD_HIDDEN),
      ...layer('value.out', HEAD_HIDDEN, 1),
    }),
    ...(config.method === 'supervised' && config.summaryLoss > 0 && layer('summary.out', units, bits)),
    ...(config.feed && { ...layer('diff.hidden', units, HEAD_HIDDEN), ...layer('diff.out', HEAD_HIDDEN, bits) }),
  };
}

/** Without `cell`, the shapes of the heads alone. */
export function weightShapes(config: RecurrentConfig, cell?: Cell): Record<string, readonly number[]> {
  return Object.fromEntries(Object.entries(firstWeights(config, cell)).map(([name, { shape }]) => [name, shape]));
}
