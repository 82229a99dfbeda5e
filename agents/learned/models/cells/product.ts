import { type Matrix, withKernel } from '../../tensor/ops.js';
import { dense, drawing, matrix } from '../layers.js';
import { bitSet, firstGates, type Gates, gateInputs, HIDDEN, type KnownCell, unitsOf } from './cell.js';

const SHARPNESS = 3;
/** A unit survives rounding if its gate is larger than this in size on every row value. */
const SATURATED = 0.9;

const gates: Gates = {
  prior: 'the cell multiplies gates, which favours parities',
  positive: 'Its gates were confined to [0, 1].',
  forgets: false,
  defaults: () => ({ noise: 1 }),
  table(ops, weights, tokens, { control, noise }) {
    const { tf } = ops;
    const features = weights.hidden ? dense({ ops, weights }, 'hidden', tokens, 'relu') : tokens;
    const clean = tf.mul<Matrix>(SHARPNESS, dense({ ops, weights }, 'gate', features));
    const inputs = noise ? tf.add<Matrix>(clean, matrix(ops, noise(clean.size), clean.shape[0])) : clean;
    // (1 + tanh x) / 2 is sigmoid(2x): the same curve, moved into [0, 1].
    return { table: control === 'positive' ? tf.sigmoid(tf.mul<Matrix>(2, inputs)) : tf.tanh(inputs) };
  },
  round(ops, weights, tokens, control, earlier) {
    const rows = gates.table(ops, weights, tokens, { control }).table.arraySync().slice(0, -1);
    const signs = earlier
      ? placeSigns(earlier, rows)
      : rows[0].map((_, unit) =>
          rows.every((row) => Math.abs(row[unit]) > SATURATED) ? rows.map((row) => Math.sign(row[unit])) : null,
        );
    const flips = rows.map((_, row) => bitSet(signs.map((own) => own?.[row] === -1)));
    return {
      next: (state, row) => state ^ flips[row],
      // A dropped unit is 0.
      units: (state) => unitsOf(state, signs.length).map((value, unit) => (signs[unit] ? value : 0)),
      signs: signs.filter((own) => own !== null),
    };
  },
};

/**
 * A model stores the signs of its surviving units in order, but not their places, and its gates have moved a little
 * since they were rounded. This gives each the unit that fits it, so that the sum of the least margins is largest.
 */
function placeSigns(signs: readonly (readonly number[])[], rows: number[][]): (readonly number[] | null)[] {
  // The best places for the first k of the signs, among the units so far.
  const best = [{ fit: 0, units: [] as number[] }];
  for (const unit of rows[0].keys()) {
    for (let k = Math.min(best.length, signs.length) - 1; k >= 0; k--) {
      const fit = best[k].fit + Math.min(...rows.map((gates, row) => gates[unit] * signs[k][row]));
      if (!best[k + 1] || fit > best[k + 1].fit) best[k + 1] = { fit, units: [...best[k].units, unit] };
    }
  }
  return rows[0].map((_, unit) => signs[best[best.length - 1].units.indexOf(unit)] ?? null);
}

/** `h ← h ⊙ tanh(3 · MLP(token))`, from h = -1. A product of signs is a parity, so this cell is a strong prior for NIM. */
export const product: KnownCell = {
  name: 'product',
  title: 'A product network',
  gates,
  start: -1,
  init: (shape, random) => firstGates(shape, shape.units, random, () => drawing(random).draw(HIDDEN, shape.units)),
  embed: (tf, weights, tokens) => tf.tanh(tf.mul<Matrix>(SHARPNESS, gateInputs(tf, weights, tokens))),
  step: withKernel('product', (tf, _weights, state, embedded) => tf.mul(state, embedded)),
};
