// One TensorFlow.js contender in a process of its own: node contender.js (BACKEND | layers) WORKLOAD.
// It prints its version when it is ready. Each line of input is a time to run for, answered with steps per CPU-second.
import { createInterface } from 'node:readline';
import type { Tensor } from '@tensorflow/tfjs-core';
import { gru } from '../agents/learned/models/cells/gru.js';
import { lstm } from '../agents/learned/models/cells/lstm.js';
import { type Backend, loadOps } from '../agents/learned/tensor/backend.js';
import { uniformValues } from '../agents/learned/tensor/init.js';
import type { Matrix, Ops, StoredWeights, Tf, Vector, Weights } from '../agents/learned/tensor/ops.js';
import { createOptimizer, toTensors } from '../agents/learned/tensor/optimizer.js';
import { randomStream } from '../src/support/random.js';
import { rate } from './measure.js';
import { type Mlp, type Recurrent, WORKLOADS, type Workload } from './workloads.js';

const random = randomStream(0, 'bench');
const bits = (count: number) => Float32Array.from({ length: count }, () => random.below(2));

interface Network {
  readonly weights: StoredWeights;
  logits(weights: Weights): Matrix;
}

function labels({ batch, outputs }: Workload): Float32Array {
  const targets = new Float32Array(batch * outputs);
  for (let i = 0; i < batch; i++) targets[i * outputs + random.below(outputs)] = 1;
  return targets;
}

function denseWeights(layer: number, inputs: number, outputs: number): StoredWeights {
  const draw = (...shape: number[]) => uniformValues(shape, inputs ** -0.5, random);
  return { [`weight${layer}`]: draw(inputs, outputs), [`bias${layer}`]: draw(outputs) };
}

function dense(ops: Ops, weights: Weights, layer: number, x: Matrix, activation?: 'relu'): Matrix {
  return ops.dense(x, weights[`weight${layer}`] as Matrix, weights[`bias${layer}`] as Vector, activation);
}

function recurrent(ops: Ops, { network, batch, steps, inputs, tokens, units, outputs }: Recurrent): Network {
  const { tf } = ops;
  const cell = { gru, lstm }[network];
  const features = tf.tensor2d(bits(tokens * inputs), [tokens, inputs]);
  const ids = Int32Array.from({ length: steps * batch }, () => random.below(tokens));
  const start = tf.zeros([batch, cell.stateSize?.(units) ?? units]) as Matrix;
  return {
    weights: { ...cell.init({ inputs, units }, random), ...denseWeights(0, units, outputs) },
    logits(weights) {
      const last = ops.scan({ cell, weights, table: cell.embed(tf, weights, features), ids, start, keep: 'last' });
      return dense(ops, weights, 0, tf.slice(last, [0, 0], [batch, units]));
    },
  };
}

function mlp(ops: Ops, { batch, inputs, hidden, outputs }: Mlp): Network {
  const sizes = [inputs, ...hidden, outputs];
  const input = ops.tf.tensor2d(bits(batch * inputs), [batch, inputs]);
  return {
    weights: Object.assign({}, ...sizes.slice(1).map((size, i) => denseWeights(i, sizes[i], size))),
    logits(weights) {
      const features = hidden.reduce((x, _, i) => dense(ops, weights, i, x, 'relu'), input);
      return dense(ops, weights, hidden.length, features);
    },
  };
}

function opsStep(ops: Ops, workload: Workload): () => unknown {
  const { weights, logits } = workload.network === 'mlp' ? mlp(ops, workload) : recurrent(ops, workload);
  if (!workload.train) {
    const tensors = ops.tf.tidy(() => toTensors(ops, weights));
    return () => ops.tf.tidy(() => logits(tensors).dataSync());
  }
  const [optimizer, targets] = [createOptimizer(ops, weights, workload), labels(workload)];
  return () => optimizer.step((current) => ops.crossEntropy(logits(current), targets));
}

/** The same network as a user of stock TensorFlow.js would write it. */
function layersStep(tf: Tf, workload: Workload): () => unknown {
  const { batch, inputs, outputs } = workload;
  const inputShape = workload.network === 'mlp' ? [inputs] : [workload.steps, inputs];
  const body =
    workload.network === 'mlp'
      ? workload.hidden.map((units) => tf.layers.dense({ units, activation: 'relu' }))
      : [tf.layers[workload.network]({ units: workload.units, recurrentActivation: 'sigmoid' })];
  const model = tf.sequential({
    layers: [tf.layers.inputLayer({ inputShape }), ...body, tf.layers.dense({ units: outputs })],
  });
  const loss = (targets: Tensor, logits: Tensor) => tf.losses.softmaxCrossEntropy(targets, logits);
  model.compile({ optimizer: tf.train.adam(workload.learningRate), loss });
  const shape = [batch, ...inputShape];
  const x = tf.tensor(bits(tf.util.sizeFromShape(shape)), shape);
  const y = tf.tensor2d(labels(workload), [batch, outputs]);
  if (!workload.train) return () => tf.tidy(() => (model.predictOnBatch(x) as Tensor).dataSync());
  return () => model.trainOnBatch(x, y);
}

const name = process.argv[2] as Backend | 'layers';
const workload = WORKLOADS[process.argv[3]];
const ops = await loadOps(name === 'layers' ? 'plain' : name).catch((error) => {
  if (error.name !== 'InputError') throw error;
  console.log('missing');
  process.exit();
});
// This process has no other use for tfjs, and stock layers run outside `tidy`.
await ops.tf.setBackend(name === 'node' ? 'tensorflow' : 'wasm');
const step = name === 'layers' ? layersStep(ops.tf, workload) : opsStep(ops, workload);
console.log(ops.tf.version_core);
for await (const line of createInterface({ input: process.stdin })) console.log(await rate(step, Number(line)));
