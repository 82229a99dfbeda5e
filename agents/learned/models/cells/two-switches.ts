import { InputError } from '../../../../src/support/errors.js';
import { HOLD, type Matrix, type Weights } from '../../tensor/ops.js';
import { softmaxMaps } from '../../tensor/plain.js';
import { dense, drawing } from '../layers.js';
import { argmax } from '../model.js';
import { bitSet, type Gates, type KnownCell, unitsOf } from './cell.js';
import { chancesOf, MAPS, mapBias, SHARPNESS, stillness, switchCell, switchGates } from './switch.js';

const HIDDEN = 32;
/** Above this many units the penalty has this weight, without which they round to more states than a machine may have. */
const [WIDE, WIDE_STILLNESS] = [32, 0.4];

/** The units of the first layer and of the second. */
const sizesOf = (weights: Weights) => [weights.upperState.shape[0], weights.upperGateBias.size / MAPS.length];

const gates: Gates = {
  ...switchGates,
  prior: `${switchGates.prior}; a second layer reads the first`,
  // Above 3 bits a narrower cell does not find all the parities.
  defaults: (bits) => ({ ...switchGates.defaults(bits), ...(bits > 3 && { units: 16 * bits, learningRate: 0.004 }) }),
  table(ops, weights, tokens, options) {
    const { tf } = ops;
    const { table } = switchGates.table(ops, weights, tokens, options);
    const [below, above] = sizesOf(weights);
    const still = below + above > WIDE ? WIDE_STILLNESS : undefined;
    const rows = dense({ ops, weights }, 'upperRow', tokens);
    let upper: Matrix;
    return {
      table,
      // Each layer is one fused scan: the first gives all its states, and these give the second a table by position.
      scan(ids, start, keep) {
        const batch = start.shape[0];
        const [lowerStart, upperStart] = tf.split<Matrix>(start, [below, above], 1);
        const lower = ops.scan({ cell: switchCell, weights, table, ids, start: lowerStart, keep: 'all' });
        const both = tf.concat([lowerStart, lower]);
        const places = ids.map((_, at) => at);
        const read = ids.map((id) => Math.max(id, 0));
        const hidden = ops.pairRelu(dense({ ops, weights }, 'upperState', both), places, rows, read);
        const logits = dense({ ops, weights }, 'upperGate', hidden);
        upper = chancesOf(ops, tf.mul(SHARPNESS, logits), options);
        const own = ids.map((id, at) => (id === HOLD ? HOLD : at));
        const second = ops.scan({ cell: switchCell, weights, table: upper, ids: own, start: upperStart, keep });
        const last = new Int32Array(batch).map((_, i) => ids.length + i);
        return tf.concat([keep === 'all' ? lower : ops.lookup(both, last), second], 1);
      },
      penalty: options.noise && (() => tf.add(stillness(ops, table, still), stillness(ops, upper, still))),
    };
  },
  round(ops, weights, tokens, control) {
    const lower = switchGates.round(ops, weights, tokens, control);
    const [below, above] = sizesOf(weights);
    const [rows, fromState, gate] = [
      dense({ ops, weights }, 'upperRow', tokens),
      weights.upperState,
      weights.upperGate,
    ].map((matrix) => (matrix as Matrix).arraySync());
    const bias = Array.from(weights.upperGateBias.dataSync());
    const affine = (x: number[], matrix: number[][], shift: number[]) =>
      shift.map((sum, j) => x.reduce((total, value, i) => total + value * matrix[i][j], sum));
    return {
      next(state, row) {
        const bits = unitsOf(state, below + above);
        const hidden = affine(bits.slice(0, below), fromState, rows[row]).map((value) => Math.max(value, 0));
        const logits = affine(hidden, gate, bias);
        const upper = bits.slice(below).map((bit, unit) => {
          const own = MAPS.map((map, i) =>
            map === 'flip' && control === 'positive' ? -1e4 : logits[i * above + unit],
          );
          return [bit > 0, bit < 0, true, false][argmax(own)];
        });
        return lower.next(BigInt.asUintN(below, state), row) | (bitSet(upper) << BigInt(below));
      },
      units: (state) => unitsOf(state, below + above),
    };
  },
};

/**
 * Two layers of switches, with a quarter of the units in the second, whose maps depend on the row and on the first
 * layer's state before it. Every map f of one bit has f∘f∘f = f, so one layer cannot tell (3,3,3) from (3), as misère
 * needs.
 */
export const twoSwitches: KnownCell = {
  name: 'switch2',
  title: 'A network of two layers of switches',
  gates,
  start: -1,
  init({ inputs, units, table }, random) {
    if (units < 2) throw new InputError('two layers of switches need at least 2 units');
    const above = Math.ceil(units / 4);
    const { draw, layer } = drawing(random);
    return {
      ...switchCell.init({ inputs, units: units - above, table }, random),
      ...layer('upperRow', inputs, HIDDEN),
      upperState: draw(units, units - above, HIDDEN),
      upperGate: draw(HIDDEN, HIDDEN, MAPS.length * above),
      upperGateBias: mapBias(HIDDEN, above, random),
    };
  },
  embed: (tf, weights, tokens) =>
    tf.concat(
      [
        switchCell.embed(tf, weights, tokens),
        tf.add<Matrix>(tf.matMul(tokens, weights.upperRow), weights.upperRowBias),
      ],
      1,
    ),
  step(tf, weights, state, embedded) {
    const [lower, upper] = tf.split<Matrix>(state, sizesOf(weights), 1);
    const [chances, row] = tf.split<Matrix>(embedded, [MAPS.length * lower.shape[1], HIDDEN], 1);
    const hidden = tf.relu(tf.add(row, tf.matMul(lower, weights.upperState)));
    const logits = tf.mul<Matrix>(SHARPNESS, tf.add(tf.matMul(hidden, weights.upperGate), weights.upperGateBias));
    return tf.concat(
      [switchCell.step(tf, weights, lower, chances), switchCell.step(tf, weights, upper, softmaxMaps(tf, logits))],
      1,
    );
  },
};
