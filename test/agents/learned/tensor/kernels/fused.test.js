import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadOps } from '../../../../../agents/learned/tensor/backend.js';
import { HOLD } from '../../../../../agents/learned/tensor/ops.js';
import { toTensors } from '../../../../../agents/learned/tensor/optimizer.js';
import { packageFile } from '../../../../../src/io/files.js';
import * as cases from '../cases.js';

const { CELLS, anySize, differentiate, drawing, expectClose, expectSameResults, forward } = cases;
const plain = await loadOps('plain');
const fused = await loadOps('wasm');
const { tf } = fused;
const activation = fc.constantFrom(undefined, 'relu');

function matchesPlain(makeCase, options, { numRuns = 60, tolerance } = {}) {
  const property = fc.property(fc.record({ seed: fc.nat(), ...options }), (drawn) => {
    const subject = makeCase(drawn);
    const actual = differentiate(fused, subject);
    expectSameResults(actual, differentiate(plain, subject), tolerance);
    // Outside a gradient the kernels keep nothing for the way back, and give the same bits.
    expectClose(forward(fused, subject), actual.value, 0);
  });
  fc.assert(property, { numRuns });
}

describe('each kernel matches its plain version in values and gradients', () => {
  test('dense', () => {
    const size = anySize(31, 32, 33, 65, 80, 259);
    const zeros = fc.constantFrom(0, 0.5, 0.95, 1);
    const options = { rows: size, inputs: size, outputs: size, zeros, biased: fc.boolean(), activation };
    matchesPlain(cases.denseCase, options, { numRuns: 150 });
  });

  test.each([cases.lookupCase, cases.pairCase])('$name', (makeCase) => {
    matchesPlain(makeCase, { rows: anySize(18), columns: anySize(33, 128), count: anySize(70) });
  });

  test('layerNorm', () => {
    // With two columns, the gradient is a difference of nearly equal numbers.
    const options = { rows: anySize(33), columns: anySize(31, 256), activation };
    matchesPlain(cases.layerNormCase, options, { tolerance: 2e-4 });
  });

  test('softmaxMaps', () => {
    matchesPlain(cases.mapsCase, { rows: anySize(33), units: anySize(12, 35), bound: fc.constantFrom(0, 2, 30, 1000) });
  });

  test('add and mul, to the bit', () => {
    matchesPlain(cases.arithmeticCase, { rows: anySize(33), columns: anySize(31) }, { tolerance: 0 });
  });

  test('reshape, concat, tanh, fill and a bias, to the bit', () => {
    matchesPlain(cases.shortcutCase, { rows: anySize(33, 200), columns: anySize(31) }, { tolerance: 0 });
  });

  test('spellBits', () => {
    const bits = fc.integer({ min: 1, max: 8 });
    matchesPlain(cases.bitsCase, { rows: anySize(33), bits, bound: fc.constantFrom(0, 2, 30, 1000) });
  });

  test.each(['crossEntropy', 'binaryCrossEntropy', 'weightedSum'])('%s', (loss) => {
    const bound = fc.constantFrom(0, 2, 30, 1000);
    matchesPlain(cases.lossCase, { loss: fc.constant(loss), rows: anySize(33), columns: anySize(31, 320), bound });
  });

  test.each(Object.values(CELLS))('scan with $name', (cell) => {
    const options = {
      cell: fc.constant(cell),
      units: anySize(32, 35, 88),
      batch: anySize(67),
      steps: fc.integer({ min: 1, max: 5 }),
      keep: fc.constantFrom('last', 'all'),
      holds: fc.boolean(),
      noisy: fc.boolean(),
      bound: fc.constantFrom(1, 1, 30, 1000),
    };
    // Large tokens multiply the rounding error of a gate on its way to the input weights.
    matchesPlain(cases.scanCase, options, { tolerance: 2e-3 });
    matchesPlain(cases.scanCase, { ...options, bound: fc.constant(1) }, { numRuns: 30 });
  });
});

describe('a row has the same bits alone as in any batch', () => {
  const row = (x, i) => tf.slice(x, [i, 0], [1, -1]);

  test('dense, whether its neighbours are sparse or full', () => {
    for (const zeros of [0, 0.25, 0.9]) {
      tf.tidy(() => {
        const { inputs } = cases.denseCase({ seed: 1, rows: 70, inputs: 300, outputs: 43, zeros });
        const { x, w, b } = toTensors(fused, inputs);
        const alone = Array.from({ length: 70 }, (_, i) => fused.dense(row(x, i), w, b).arraySync()[0]);
        expect(fused.dense(x, w, b).arraySync()).toEqual(alone);
      });
    }
  });

  test.each(Object.values(CELLS))('scan with $name, padded or not', (cell) => {
    const [batch, steps, units] = [67, 6, 35];
    const draw = drawing(2);
    const ids = draw.ids(steps * batch, 5, HOLD);
    tf.tidy(() => {
      const { tokens, start, ...weights } = toTensors(
        fused,
        cases.scanCase({ seed: 3, cell, units, batch, steps }).inputs,
      );
      const table = cell.embed(tf, weights, tokens);
      const scan = (ids, start) => fused.scan({ cell, weights, table, ids, start, keep: 'last' }).arraySync();
      const own = (i) => ids.filter((id, at) => at % batch === i && id !== HOLD);
      expect(scan(ids, start)).toEqual(Array.from({ length: batch }, (_, i) => scan(own(i), row(start, i))[0]));
    });
  });
});

test('a cell that shares a name with a built-in one runs its own step', () => {
  const cell = { ...CELLS.elman, step: (tf, ...rest) => tf.neg(CELLS.elman.step(tf, ...rest)) };
  const subject = cases.scanCase({ seed: 1, cell, units: 5, batch: 3, steps: 4, keep: 'all' });
  expectSameResults(differentiate(fused, subject), differentiate(plain, subject));
});

test('a long scan outside a gradient keeps no step', () => {
  const subject = cases.scanCase({
    seed: 1,
    cell: CELLS.gru,
    units: 32,
    batch: 8,
    steps: 2000,
    keep: 'last',
    noisy: false,
  });
  tf.tidy(() => {
    const tensors = toTensors(fused, subject.inputs);
    const before = tf.memory().numBytes;
    subject.run(fused, tensors);
    expect(tf.memory().numBytes - before).toBeLessThan(4 * 8 * 2000);
  });
});

test("a kernel's tensor is counted, shared and freed like any other, whether or not a stock op has read it", () => {
  const count = () => [tf.memory().numTensors, tf.memory().numBytes, tf.memory().numDataBuffers];
  const before = count();
  const made = () => fused.tensor({ shape: [2], values: Float32Array.of(1, 2) });
  const [plainly, cloned, viewed] = tf.tidy(() => [made(), tf.clone(made()), tf.reshape(made(), [1, 2])]);
  expect(count().slice(0, 2)).toEqual([before[0] + 3, before[1] + 24]);
  tf.tidy(() => void tf.fill([2], 7));
  expect([plainly, cloned, viewed].map((x) => x.arraySync())).toEqual([[1, 2], [1, 2], [[1, 2]]]);
  tf.dispose([plainly, cloned, viewed]);
  expect(count()).toEqual(before);
  for (const use of [() => viewed.dataSync(), () => tf.neg(viewed), () => tf.mul(2, viewed)]) {
    expect(() => tf.tidy(use)).toThrow(/disposed/);
  }
});

test('a NaN reaches the loss', () => {
  tf.tidy(() => {
    const hidden = fused.dense(tf.tensor2d([[NaN, 1]]), tf.ones([2, 40]), null, 'relu');
    for (const loss of [fused.crossEntropy, fused.binaryCrossEntropy]) {
      expect(loss(hidden, new Float32Array(40).fill(1)).dataSync()[0]).toBeNaN();
    }
  });
});

test('wrong shapes and rows are refused before a kernel touches memory', () => {
  tf.tidy(() => {
    const [x, vector] = [tf.ones([2, 3]), tf.ones([2])];
    const scan = { cell: CELLS.product, weights: {}, table: x, ids: Int32Array.of(0, 1), start: x, keep: 'last' };
    const ids = Int32Array.of(0);
    const refused = [
      () => fused.dense(x, x, null),
      () => fused.dense(x, tf.ones([3, 3]), vector),
      () => fused.lookup(x, Int32Array.of(2)),
      () => fused.lookup(x, Int32Array.of(HOLD)),
      () => fused.lookup(tf.cast(x, 'bool'), ids),
      () => fused.pairRelu(x, ids, tf.ones([2, 2]), ids),
      () => fused.pairRelu(x, ids, x, Int32Array.of(0, 0)),
      () => fused.layerNorm(x, vector, vector),
      () => fused.scan({ ...scan, ids: Int32Array.of(0, 1, 0) }),
      () => fused.scan({ ...scan, ids: Int32Array.of(0, -2) }),
      () => fused.scan({ ...scan, cell: CELLS.gru }),
    ];
    for (const call of refused) expect(call, String(call)).toThrow(RangeError);
    expect(() => fused.crossEntropy(x, new Float32Array(5))).toThrow(/should have 6 values/);
    expect(() => fused.scan({ ...scan, noise: new Float32Array(5) })).toThrow(/should have 6 values/);
  });
});

test('starting the kernels writes nothing to the memory that tfjs owns', () => {
  const memory = new WebAssembly.Memory({ initial: 2 });
  const module = new WebAssembly.Module(
    readFileSync(packageFile('dist', 'agents/learned/tensor/kernels/kernels.wasm')),
  );
  new WebAssembly.Instance(module, { env: { memory }, host: { allocate() {}, release() {} } });
  expect(new Uint8Array(memory.buffer).some((byte) => byte !== 0)).toBe(false);
});
