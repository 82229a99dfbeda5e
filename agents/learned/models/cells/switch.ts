import type { Random } from '../../../../src/support/random.js';
import { uniformValues } from '../../tensor/init.js';
import {
  type Matrix,
  type Ops,
  type Scalar,
  type Tf,
  type Values,
  type Weights,
  withKernel,
} from '../../tensor/ops.js';
import { softmaxMaps } from '../../tensor/plain.js';
import { matrix } from '../layers.js';
import type { Noise } from '../model.js';
import {
  bitSet,
  firstGates,
  type Gates,
  gateInputs,
  HIDDEN,
  type KnownCell,
  type RoundedCell,
  unitsOf,
} from './cell.js';

/** The four maps of one bit. A row of logits, or of chances, has a block of `units` columns for each. */
export const MAPS = ['keep', 'flip', 'set', 'reset'] as const;
export const SHARPNESS = 2;
/** Added to the first logits of `keep`, so that a unit starts by remembering. */
export const KEEP_BIAS = 0.5;
const STILLNESS = 0.01;
/** The share of units that start as a choice of keep and flip, with the logits of set and reset lowered by this much. */
const [FLIPPING, UNLIKELY] = [0.67, 3];

export const switchGates: Gates = {
  prior: 'each unit is one bit, which a row keeps, flips, sets or resets, and most start by keeping or flipping',
  positive: 'Its switches could not flip.',
  forgets: true,
  defaults: (bits) => ({ units: 8 * Math.max(3, bits), learningRate: 0.006, noise: 1.5, tune: 500 }),
  recipe: { readyMoves: true },
  table(ops, weights, tokens, options) {
    const table = chancesOf(ops, switchLogits(ops.tf, weights, tokens), options);
    // Before the noise, the penalty would stop units that have not yet found their parity.
    return { table, penalty: options.noise && (() => stillness(ops, table)) };
  },
  round: (ops, weights, tokens, control) =>
    roundSwitches(chancesOf(ops, switchLogits(ops.tf, weights, tokens), { control })),
};

/**
 * Each unit is one bit, from -1, and the token gives it a chance of each map of one bit. Rounded to the likeliest maps,
 * it can be any automaton of independent bits: a parity is one choice among others.
 */
export const switchCell: KnownCell = {
  name: 'switch',
  title: 'A switch network',
  gates: switchGates,
  start: -1,
  init: (shape, random) => firstGates(shape, MAPS.length * shape.units, random, () => firstBias(shape.units, random)),
  embed: (tf, weights, tokens) => softmaxMaps(tf, switchLogits(tf, weights, tokens)),
  step: withKernel('switch', (tf, _weights, state, chances) => {
    const [keep, flip, set, reset] = tf.split(chances, MAPS.length, 1);
    return tf.add(tf.mul(tf.sub(keep, flip), state), tf.sub(set, reset));
  }),
};

/** The softmax of `logits`, with the noise. Under the control `positive` no unit can flip. */
export function chancesOf(ops: Ops, logits: Matrix, { control, noise }: { control: string; noise?: Noise }): Matrix {
  if (!noise && control !== 'positive') return ops.softmaxMaps(logits);
  const shift = noise?.(logits.size) ?? new Float32Array(logits.size);
  const units = logits.shape[1] / MAPS.length;
  for (let flip = units; control === 'positive' && flip < shift.length; flip += MAPS.length * units) {
    shift.fill(-1e4, flip, flip + units);
  }
  return ops.softmaxMaps(ops.tf.add(logits, matrix(ops, shift, logits.shape[0])));
}

/** The cell that takes the likeliest maps of each row of `chances`. */
export function roundSwitches(chances: Matrix): RoundedCell {
  const units = chances.shape[1] / MAPS.length;
  const rounded = roundMaps(chances.dataSync<'float32'>(), units);
  const sets = (map: number) =>
    Array.from({ length: chances.shape[0] }, (_, row) =>
      bitSet(Array.from({ length: units }, (_, unit) => rounded[(row * MAPS.length + map) * units + unit] === 1)),
    );
  const [keep, flip, set] = [0, 1, 2].map(sets);
  return {
    next: (state, row) => (state & keep[row]) | (~state & flip[row]) | set[row],
    units: (state) => unitsOf(state, units),
  };
}

/** What the softmax reads, and where training adds its noise. */
const switchLogits = (tf: Tf, weights: Weights, tokens: Matrix) =>
  tf.mul<Matrix>(SHARPNESS, gateInputs(tf, weights, tokens));

/** Units that may set or reset soon forget, and seldom find a parity. So most start with those maps unlikely. */
function firstBias(units: number, random: Random): Values {
  const bias = mapBias(HIDDEN, units, random);
  for (let unit = 0; unit < FLIPPING * units; unit++) {
    for (const [map, by] of [KEEP_BIAS, 0, UNLIKELY, UNLIKELY].entries()) bias.values[map * units + unit] -= by;
  }
  return bias;
}

/** The first bias of a layer from `inputs` features to the logits of `units` units. */
export function mapBias(inputs: number, units: number, random: Random): Values {
  const { shape, values } = uniformValues([MAPS.length * units], 1 / Math.sqrt(inputs), random);
  return { shape, values: values.map((value, i) => (i < units ? value + KEEP_BIAS : value)) };
}

/** A penalty on the mean chance that a unit does not keep its bit, which holds unused units still. */
export function stillness(ops: Ops, chances: Matrix, weight = STILLNESS): Scalar {
  const [width, units] = [chances.shape[1], chances.shape[1] / MAPS.length];
  const weights = new Float32Array(chances.size).fill((weight * MAPS.length) / chances.size);
  for (let keep = 0; keep < weights.length; keep += width) weights.fill(0, keep, keep + units);
  return ops.weightedSum(chances, weights);
}

/** Chances of 1 for each unit's likeliest map, the first on a tie, and of 0 for the others. */
export function roundMaps(chances: Float32Array, units: number): Float32Array {
  const rounded = new Float32Array(chances.length);
  for (let row = 0; row < chances.length; row += MAPS.length * units) {
    for (let keep = row; keep < row + units; keep++) {
      let best = keep;
      for (let map = 1; map < MAPS.length; map++)
        if (chances[keep + map * units] > chances[best]) best = keep + map * units;
      rounded[best] = 1;
    }
  }
  return rounded;
}
