// The stability loss: one step of a cell should take a box round any state that it visits into a much smaller box.
// A network that does so wipes out its own small errors, which is what lets `boxes` prove it for every length.
import { sigmoid } from '../../../../src/model/recurrent/activations.js';
import type { Random } from '../../../../src/support/random.js';
import type { Cell, Matrix, Ops, Scalar, Vector, Weights } from '../../tensor/ops.js';

/** One unit of a cell, in a box of states that meets a token. Each array has an entry for each gate. */
export interface Unit {
  /** What the token adds to the gate's input, and what the box's centre adds. */
  readonly token: Float64Array;
  readonly own: Float64Array;
  /** How far the box can move that input. */
  readonly reach: Float64Array;
}

/** A bound on one entry of the next state, with its derivatives by the unit's `token` and `own`. */
export interface Edge extends Omit<Unit, 'reach'> {
  value: number;
}

/** A cell's step in interval arithmetic. Derivatives are written out, since so many small tensor ops would be slow. */
export interface Bounds {
  /** The gate that carries the old state over, if there is one. */
  readonly carry?: number;
  /** Fills in the top (`side` 1) or bottom (-1) of each of the unit's entries. `held` is that side of the carried one. */
  edges(into: readonly Edge[], unit: Unit, held: number, side: number): void;
}

export const tanh = (x: number): number => 2 * sigmoid(2 * x) - 1;

/** The input of a gate at the top of its range if `side` is positive, and else at the bottom. */
export const end = ({ token, own, reach }: Unit, gate: number, side: number): number =>
  token[gate] + own[gate] + (side > 0 ? reach[gate] : -reach[gate]);

/** How much the loss asks for. */
export interface Pressure {
  /** The radius of the largest box. */
  readonly radius: number;
  /** The weight of the term that makes boxes shrink. */
  readonly shrink: number;
  /** The most that a carrying gate's input may be. Held open, such a gate keeps a bit that leaks and is never restored. */
  readonly ceiling: number;
}

export interface Stability {
  readonly loss: Scalar;
  /** The largest radius of an image, as a share of its box's. */
  readonly growth: number;
  /** The states that the boxes lay round. */
  readonly states: Matrix;
}

/** A cell with its weights and what it does on each token. */
export interface Reader {
  readonly cell: Cell & { readonly bounds?: Bounds };
  readonly weights: Weights;
  readonly table: Matrix;
}

/** An image costs from the first of these shares of its box's radius, and by the square from the second. */
const [SHRUNK, LOOSE] = [0.1, 0.5];
const CARRY_WEIGHT = 2;
/** The weight of the state weights' absolute sum. It clears memory that nothing needs, which would multiply the boxes. */
const SPARSITY = 0.001;

/** The loss along `count` random words of the first `tokens` tokens. Half of them mostly repeat one token. */
export function stability(
  ops: Ops,
  reader: Reader,
  { tokens, count, length }: { tokens: number; count: number; length: number },
  pressure: Pressure,
  random: Random,
): Stability {
  const repeated = Array.from({ length: count }, () => (random.below(2) === 0 ? random.below(tokens) : null));
  const draw = (word: number) => (random.below(4) > 0 ? repeated[word] : null) ?? random.below(tokens);
  const ids = new Int32Array((length + 1) * count).map((_, at) => draw(at % count));
  const units = reader.weights.stateWeight.shape[0];
  const start = ops.tf.fill([count, reader.cell.stateSize?.(units) ?? units], 0) as Matrix;
  const states = ops.scan({ ...reader, ids: ids.subarray(0, -count), start, keep: 'all' });
  // Across a wide box a gate is saturated at both ends and has no gradient, so some boxes are narrow.
  const radii = Array.from({ length: length * count }, () => pressure.radius * (1 - 0.9 * random.next()));
  return { states, ...boxLoss(ops, reader, states, ids.subarray(count), radii, pressure) };
}

/** Row i of `states` is the centre of a box of radius `radii[i]`, which meets the token `ids[i]`. */
export function boxLoss(
  ops: Ops,
  { cell, weights, table }: Reader,
  states: Matrix,
  ids: Int32Array,
  radii: readonly number[],
  { shrink, ceiling }: Pressure,
): Omit<Stability, 'states'> {
  const { carry, edges } = cell.bounds as Bounds;
  const stateWeight = weights.stateWeight as Matrix;
  const [[units, columns], [rows, width]] = [stateWeight.shape, states.shape];
  const hidden = width === units ? states : ops.tf.slice(states, [0, 0], [-1, units]);
  const [fromToken, fromState] = [ops.lookup(table, ids), ops.dense(hidden, stateWeight, weights.stateBias as Vector)];
  const [token, own, held, weight] = [fromToken, fromState, states, stateWeight].map((x) => x.dataSync<'float32'>());
  const [sums, bySum] = [new Float64Array(columns), new Float64Array(columns).fill(SPARSITY)];
  for (let at = 0; at < weight.length; at++) sums[at % columns] += Math.abs(weight[at]);
  const [byToken, byOwn] = [new Float32Array(token.length), new Float32Array(token.length)];

  const gates = columns / units;
  const blank = () => ({ value: 0, token: new Float64Array(gates), own: new Float64Array(gates) });
  const unit = { token: new Float64Array(gates), own: new Float64Array(gates), reach: new Float64Array(gates) };
  const [tops, bottoms] = [1, -1].map(() => Array.from({ length: width / units }, blank));
  let [growth, value] = [0, SPARSITY * sums.reduce((a, b) => a + b)];
  for (let row = 0; row < rows; row++) {
    const [radius, first] = [radii[row], row * columns];
    for (let u = 0; u < units; u++) {
      for (let gate = 0, column = u; gate < gates; gate++, column += units) {
        unit.token[gate] = token[first + column];
        unit.own[gate] = own[first + column];
        unit.reach[gate] = radius * sums[column];
      }
      if (carry !== undefined && end(unit, carry, 1) > ceiling) {
        const column = carry * units + u;
        const slope = CARRY_WEIGHT / rows;
        value += slope * (end(unit, carry, 1) - ceiling);
        byToken[first + column] += slope;
        byOwn[first + column] += slope;
        bySum[column] += slope * radius;
      }
      // What is carried over is a constant here: the gate that carries it is being shut.
      const centre = held[(row + 1) * width - units + u];
      edges(tops, unit, centre + radius, 1);
      edges(bottoms, unit, centre - radius, -1);
      for (let entry = 0; entry < tops.length; entry++) {
        const top = tops[entry];
        const bottom = bottoms[entry];
        const share = (top.value - bottom.value) / (2 * radius);
        growth = Math.max(growth, share);
        if (share <= SHRUNK) continue;
        const over = Math.max(0, share - LOOSE);
        value += (shrink * (share - SHRUNK + over * over)) / rows;
        const slope = (shrink * (1 + 2 * over)) / (2 * radius * rows);
        for (let gate = 0, column = u; gate < gates; gate++, column += units) {
          byToken[first + column] += slope * (top.token[gate] - bottom.token[gate]);
          byOwn[first + column] += slope * (top.own[gate] - bottom.own[gate]);
          bySum[column] += slope * radius * (Math.abs(top.own[gate]) + Math.abs(bottom.own[gate]));
        }
      }
    }
  }
  const byWeight = weight.map((entry, at) => Math.sign(entry) * bySum[at % columns]);
  // A sum weighted by the derivatives has the loss's gradient, and a constant gives it the loss's value.
  const linear = [
    ops.weightedSum(fromToken, byToken),
    ops.weightedSum(fromState, byOwn),
    ops.weightedSum(stateWeight, byWeight),
  ].reduce((sum, term) => ops.tf.add(sum, term));
  return { loss: ops.tf.add(linear, ops.tf.fill([], value - linear.dataSync()[0])), growth };
}
