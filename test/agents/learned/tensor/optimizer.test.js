import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { loadOps } from '../../../../agents/learned/tensor/backend.js';
import { createOptimizer } from '../../../../agents/learned/tensor/optimizer.js';
import { drawing, expectClose, SMALL_CASES } from './cases.js';

// One loss through the ops of the first release, whose bits are pinned below, with each case's inputs as weights.
const cases = Object.entries(SMALL_CASES).flatMap(([name, subject]) =>
  /switch|Maps|Bits|Sum|arithmetic/.test(name) ? [] : [subject],
);
const stored = Object.fromEntries([
  ...cases.flatMap(({ inputs }, i) => Object.entries(inputs).map(([name, values]) => [`${i}.${name}`, values])),
  ['unused', drawing(1).values([3])],
]);

function train(ops, optimizer, steps) {
  const loss = (weights) => {
    const parts = cases.map(({ inputs, run }, i) => {
      const own = Object.fromEntries(Object.keys(inputs).map((name) => [name, weights[`${i}.${name}`]]));
      const y = run(ops, own);
      return ops.binaryCrossEntropy(ops.tf.reshape(y, [1, -1]), new Float32Array(y.size).fill(0.25));
    });
    return ops.tf.addN(parts);
  };
  return Array.from({ length: steps }, () => optimizer.step(loss));
}

const options = { learningRate: 0.01, clipNorm: 0.5, frozen: ['0.w'] };

function trained(ops, steps, weights = stored, ...saved) {
  const optimizer = createOptimizer(ops, weights, options, ...saved);
  const losses = train(ops, optimizer, steps);
  const result = { losses, weights: optimizer.read(), state: optimizer.save() };
  optimizer.dispose();
  return result;
}

describe.each(['plain', 'wasm'])('Adam on %s', async (backend) => {
  const ops = await loadOps(backend);

  test('lowers the loss, and moves no weight that is frozen or unused', () => {
    const { losses, weights } = trained(ops, 5);
    expect(losses[4]).toBeLessThan(losses[0]);
    expect(weights['0.x']).not.toEqual(stored['0.x']);
    expect([weights['0.w'], weights.unused]).toEqual([stored['0.w'], stored.unused]);
  });

  test('resumes bit for bit, in whatever order the weights are listed', () => {
    const half = trained(ops, 3);
    const { weights, state } = trained(
      ops,
      3,
      Object.fromEntries(Object.entries(half.weights).reverse()),
      3,
      half.state,
    );
    expect(trained(ops, 6)).toMatchObject({ weights, state });
  });

  test('takes the learning rate of a single step', () => {
    const optimizer = createOptimizer(ops, { x: { shape: [1], values: Float32Array.of(1) } }, options);
    expect(optimizer.step(({ x }) => ops.tf.sum(x), 0.25)).toBe(1);
    expect(optimizer.read().x.values[0]).toBeCloseTo(0.75, 6);
    optimizer.dispose();
  });

  test('keeps memory flat, and frees everything', () => {
    const { tf } = ops;
    const before = tf.memory().numTensors;
    const optimizer = createOptimizer(ops, stored, options);
    const held = () => [tf.memory().numTensors, tf.backend().numDataIds(), tf.backend().wasm.HEAPU8.length];
    train(ops, optimizer, 2);
    const early = held();
    train(ops, optimizer, backend === 'wasm' ? 300 : 10);
    expect(held()).toEqual(early);
    optimizer.dispose();
    expect(tf.memory().numTensors).toBe(before);
  });
});

test('the fused path trains as the plain one does', async () => {
  const [fused, plain] = [trained(await loadOps('wasm'), 5), trained(await loadOps('plain'), 5)];
  expectClose(fused.losses, plain.losses, 1e-5);
  for (const [name, { values }] of Object.entries(plain.weights)) {
    expectClose(fused.weights[name].values, values, 1e-4, name);
  }
});

test('the kernels free their scratch memory', async () => {
  const ops = await loadOps('wasm');
  const { wasm } = ops.tf.backend();
  const { _malloc, _free } = wasm;
  const live = new Set();
  wasm._malloc = (bytes) => {
    const address = _malloc(bytes);
    live.add(address);
    return address;
  };
  wasm._free = (address) => {
    live.delete(address);
    _free(address);
  };
  trained(ops, 2);
  Object.assign(wasm, { _malloc, _free });
  expect(live.size).toBe(0);
});

test('the kernels give the same bits on every machine and version of Node', async () => {
  // A change here means that no published run can be repeated bit for bit.
  const hash = createHash('sha256');
  for (const { values } of Object.values(trained(await loadOps('wasm'), 20).weights)) hash.update(values);
  expect(hash.digest('hex').slice(0, 16)).toMatchInlineSnapshot(`"68c2d785655644d4"`);
});
