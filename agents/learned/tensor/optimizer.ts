import { zeroValues } from './init.js';
import type { Ops, Scalar, Slot, StoredWeights, Values, Weights } from './ops.js';
import { differentiate } from './tfjs.js';

const BETA1 = 0.9;
const BETA2 = 0.999;
const EPSILON = 1e-8;

export interface OptimizerOptions {
  readonly learningRate: number;
  /** The largest joint norm of the gradients. Default: no limit. */
  readonly clipNorm?: number;
  /** Names of weights that never change. */
  readonly frozen?: readonly string[];
}

export interface OptimizerState {
  readonly steps: number;
  /** `mean/NAME` and `square/NAME` for each weight that is trained. */
  readonly moments: StoredWeights;
}

export interface Optimizer {
  /** The current tensors. The next step disposes of them. */
  readonly weights: Weights;
  /** Updates the weights once, and returns the loss from before. Tensors that `loss` makes are disposed of. */
  step(loss: (weights: Weights) => Scalar, learningRate?: number): number;
  read(): StoredWeights;
  save(): OptimizerState;
  dispose(): void;
}

export function toTensors(ops: Ops, stored: StoredWeights): Weights {
  return mapValues(stored, ops.tensor);
}

export function fromTensors(weights: Weights): StoredWeights {
  return mapValues(weights, (tensor) => ({ shape: [...tensor.shape], values: tensor.dataSync<'float32'>().slice() }));
}

/** Adam with PyTorch's defaults. Given what `read` and `save` returned, it goes on bit for bit. */
export function createOptimizer(
  ops: Ops,
  stored: StoredWeights,
  options: OptimizerOptions,
  saved?: OptimizerState,
): Optimizer {
  const { tf } = ops;
  // Sorted, so that the norm is summed in the same order however a file lists the weights.
  const trained = Object.keys(stored)
    .filter((name) => !options.frozen?.includes(name))
    .sort();
  const kept = (values: Values) => tf.tidy(() => tf.keep(ops.tensor(values)));
  let weights = mapValues(stored, kept);
  const moment = (kind: string, name: string) =>
    kept(saved ? saved.moments[`${kind}/${name}`] : zeroValues(stored[name].shape));
  let slots: Slot[] = trained.map((name) => ({
    weight: weights[name],
    mean: moment('mean', name),
    square: moment('square', name),
  }));
  let steps = saved?.steps ?? 0;

  function step(loss: (weights: Weights) => Scalar, learningRate: number): number {
    const inputs = slots.map((slot) => slot.weight);
    const { value, gradients } = differentiate(tf, () => loss(weights), inputs);
    const before = value.dataSync()[0];
    steps++;
    const correction = Math.sqrt(1 - power(BETA2, steps));
    slots = ops.adam(slots, gradients, {
      rate: (learningRate * correction) / (1 - power(BETA1, steps)),
      epsilon: EPSILON * correction,
      beta1: BETA1,
      beta2: BETA2,
      clipNorm: options.clipNorm ?? Infinity,
    });
    weights = { ...weights };
    for (const [i, slot] of slots.entries()) {
      weights[trained[i]] = tf.keep(slot.weight);
      tf.keep(slot.mean);
      tf.keep(slot.square);
    }
    return before;
  }

  const moments = () =>
    Object.fromEntries(
      slots.flatMap((slot, i) => [
        [`mean/${trained[i]}`, slot.mean],
        [`square/${trained[i]}`, slot.square],
      ]),
    );
  return {
    get weights() {
      return weights;
    },
    step: (loss, learningRate = options.learningRate) => tf.tidy(() => step(loss, learningRate)),
    read: () => fromTensors(weights),
    save: () => ({ steps, moments: fromTensors(moments()) }),
    dispose: () => tf.dispose([weights, moments()]),
  };
}

/** By squaring: unlike `**`, multiplication gives the same bits on every version of Node. */
function power(base: number, exponent: number): number {
  if (exponent === 0) return 1;
  return power(base * base, Math.floor(exponent / 2)) * (exponent % 2 === 1 ? base : 1);
}

function mapValues<A, B>(record: Readonly<Record<string, A>>, map: (value: A) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value)]));
}
