import { zeroValues } from './init.js';
import type { Ops, Scalar, Slot, StoredWeights, Values, Weights } from './ops.js';
import { differentiate } from './tfjs.js';

const BETA1 = 0.9;
const BETA2 = 0.999;
const EPSILON = 1e-8;
const MOMENTS = ['mean', 'square'] as const;

interface OptimizerOptions {
  readonly learningRate: number;
  /** The largest joint norm of the gradients. Default: no limit. */
  readonly clipNorm?: number;
  /** Names of weights that never change. */
  readonly frozen?: readonly string[];
}

/** A step met a number that is not finite, so that no later step could mean anything. */
export class Diverged extends Error {}

export function toTensors(ops: Ops, stored: StoredWeights): Weights {
  return mapValues(stored, ops.tensor);
}

function fromTensors(weights: Weights): StoredWeights {
  return mapValues(weights, (tensor) => ({ shape: [...tensor.shape], values: tensor.dataSync<'float32'>().slice() }));
}

/** Adam with PyTorch's defaults, after `steps` steps. Given what `save` returned then, it goes on bit for bit. */
export function createOptimizer(
  ops: Ops,
  stored: StoredWeights,
  options: OptimizerOptions,
  steps = 0,
  saved?: StoredWeights,
) {
  const { tf } = ops;
  // Sorted, so that the norm is summed in the same order however a file lists the weights.
  const trained = Object.keys(stored)
    .filter((name) => !options.frozen?.includes(name))
    .sort();
  const kept = (values: Values) => tf.tidy(() => tf.keep(ops.tensor(values)));
  let weights = mapValues(stored, kept);
  const moment = (kind: string, name: string) =>
    kept(saved ? saved[`adam/${kind}/${name}`] : zeroValues(stored[name].shape));
  let slots: Slot[] = trained.map((name) => ({
    weight: weights[name],
    mean: moment('mean', name),
    square: moment('square', name),
  }));

  function step(loss: (weights: Weights) => Scalar, learningRate: number): number {
    const inputs = slots.map((slot) => slot.weight);
    const { value, gradients } = differentiate(tf, () => loss(weights), inputs);
    const before = value.dataSync()[0];
    if (!Number.isFinite(before)) throw new Diverged(`the loss is ${before}`);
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

  const all = (): Weights =>
    Object.fromEntries([
      ...Object.entries(weights).map(([name, weight]) => [`weights/${name}`, weight]),
      ...slots.flatMap((slot, i) => MOMENTS.map((kind) => [`adam/${kind}/${trained[i]}`, slot[kind]])),
    ]);
  return {
    /** Updates the weights once, and returns the loss from before. Tensors that `loss` makes are disposed of. */
    step: (loss: (weights: Weights) => Scalar, rate = options.learningRate): number => tf.tidy(() => step(loss, rate)),
    /** A copy of the weights, or of those that are named. */
    read: (names = Object.keys(weights)) => fromTensors(Object.fromEntries(names.map((name) => [name, weights[name]]))),
    save: () => fromTensors(all()),
    dispose: (): void => tf.dispose(all()),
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
