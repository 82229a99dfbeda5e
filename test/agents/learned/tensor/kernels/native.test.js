import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { execa } from 'execa';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadOps } from '../../../../../agents/learned/tensor/backend.js';
import { fusedOps } from '../../../../../agents/learned/tensor/kernels/fused.js';
import { loadNative } from '../../../../../agents/learned/tensor/kernels/native.js';
import { createOptimizer } from '../../../../../agents/learned/tensor/optimizer.js';
import { ROOT, scratch } from '../../../../helpers.js';
import * as cases from '../cases.js';

const native = loadNative();
const wasm = await loadOps('wasm');
const stock = (await loadOps('plain')).tf;
const { CELLS, anySize, differentiate, expectClose, expectSameResults, forward } = cases;

/** Each array is then an allocation of its own, past whose ends an address sanitizer sees every access. */
function runOnCopies(...args) {
  const copies = args.map((arg) => (typeof arg === 'number' ? arg : arg.slice()));
  native.run(...copies);
  for (const [i, arg] of args.entries()) if (typeof arg !== 'number') arg.set(copies[i]);
}

test('without a compiler the build succeeds, says so, and leaves nothing', async () => {
  const folder = join(scratch(), 'native');
  cpSync(join(ROOT, 'native'), folder, { recursive: true, filter: (path) => !path.endsWith('.node') });
  cpSync(join(ROOT, 'package.json'), join(folder, 'package.json'));
  const { stderr } = await execa(process.execPath, [join(folder, 'build.js')], { env: { CC: 'no-such-compiler' } });
  expect([stderr, existsSync(join(folder, 'kernels.node'))]).toEqual([expect.stringMatching(/on WebAssembly/), false]);
});

describe.skipIf(!native && !process.env.NIMGYM_ALL_TESTS)('the native kernels', () => {
  describe.each([4, 8, 16].filter((lanes) => lanes <= (native?.lanes ?? 4)))(
    'give the bits of WebAssembly with %i lanes',
    (lanes) => {
      const ops = fusedOps(stock, { run: runOnCopies, lanes });
      function same(makeCase, options, numRuns) {
        const property = fc.property(fc.record({ seed: fc.nat(), ...options }), (drawn) => {
          const subject = makeCase(drawn);
          const wanted = differentiate(wasm, subject);
          expectSameResults(differentiate(ops, subject), wanted, 0);
          expectClose(forward(ops, subject), wanted.value, 0);
        });
        fc.assert(property, { numRuns });
      }

      test('dense', () => {
        const size = anySize(16, 33, 49, 64, 65, 97, 200);
        const [zeros, activation] = [fc.constantFrom(0, 0.5, 0.95, 1), fc.constantFrom(undefined, 'relu')];
        same(cases.denseCase, { rows: size, inputs: size, outputs: size, zeros, biased: fc.boolean(), activation }, 30);
      });

      test('scans', () => {
        const cell = fc.constantFrom(CELLS.gru, CELLS.lstm, CELLS.elman);
        const sizes = { units: anySize(16, 33, 64), batch: anySize(17, 70), steps: fc.nat(4) };
        const kinds = { keep: fc.constantFrom('all', 'last'), holds: fc.boolean(), noisy: fc.boolean() };
        same(cases.scanCase, { cell, ...sizes, ...kinds, bound: fc.constantFrom(1, 1, 1000) }, 40);
      });

      test('Adam', () => {
        const { values } = cases.drawing(0).values([37]);
        const [ours, theirs] = [ops, wasm].map((each) => {
          const optimizer = createOptimizer(
            each,
            { w: { shape: [1, 37], values } },
            { learningRate: 0.1, clipNorm: 1 },
          );
          for (let i = 0; i < 5; i++)
            optimizer.step(({ w }) =>
              each.weightedSum(
                w,
                values.map((x, j) => x * 10 ** -j),
              ),
            );
          return [optimizer.read(), optimizer.save()];
        });
        expect(ours).toEqual(theirs);
      });
    },
  );

  test('refuse any array that does not fit, and any size or token out of range', () => {
    const floats = (...lengths) => lengths.map((length) => new Float32Array(length));
    const ids = Int32Array.of(0, -1);
    const calls = [
      [0, ...floats(8, 6, 12, 4), 2, 3, 4, 0],
      [1, ...floats(6, 8, 12), 2, 3, 4],
      [2, ...floats(12, 8, 6), 2, 3, 4],
      [3, ...floats(2, 4, 16, 2, 6), ids, ...floats(4, 12, 6), 3, 2, 1, 2],
      [4, ...floats(2, 6, 12, 6, 2), 0, ...floats(4, 16, 2, 6), ids, ...floats(12), 3, 2, 1, 2],
      [5, ...floats(3, 3, 3, 3, 3), 3, 1, 1, 1, 0.9, 0.9],
      [6, ...floats(3, 3, 3), 3],
      [7, ...floats(3, 6), 2, 3],
    ];
    for (const call of calls) {
      native.run(native.lanes, ...call);
      for (const [i, arg] of [...call.entries()].slice(0, call[0] === 5 ? 7 : undefined)) {
        const faults =
          typeof arg === 'number' ? [-1, 2 ** 31, Number.NaN] : [arg.subarray(1), new Float64Array(arg), 7];
        for (const fault of [...faults, 'text', null, ...(arg === ids ? [Int32Array.of(0, 1)] : [])]) {
          expect(() => native.run(native.lanes, ...call.with(i, fault)), `${call[0]}, ${i}`).toThrow(RangeError);
        }
      }
    }
    expect(() => native.run(32, ...calls[0])).toThrow(/no such/);
  });

  test('run in a worker thread', async () => {
    const code = `const { run, lanes } = require(${JSON.stringify(join(ROOT, 'native/kernels.node'))}), of = (x) => Float32Array.of(x), y = of(0);
      run(lanes, 0, y, of(2), of(3), of(1), 1, 1, 1, 0);
      require('node:worker_threads').parentPort.postMessage(y[0]);`;
    expect(
      await new Promise((resolve, reject) =>
        new Worker(code, { eval: true }).on('message', resolve).on('error', reject),
      ),
    ).toBe(7);
  });
});
