import { join } from 'node:path';
import { execa } from 'execa';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadAgent, train } from '../../../../agents/index.js';
import { writeModel } from '../../../../agents/learned/files/model-file.js';
import { decide } from '../../../../src/index.js';
import { anyBoard, ROOT, scratch } from '../../../helpers.js';

const PYTHON = process.env.NIMGYM_PYTHON ?? 'python3';

test('a NumPy loader that follows docs/formats.md plays the same moves', async ({ skip }) => {
  const { failed } = await execa(PYTHON, ['-c', 'import numpy'], { reject: false });
  if (failed && !process.env.NIMGYM_ALL_TESTS) {
    console.warn(`The NumPy loader was skipped: ${PYTHON} lacks numpy. NIMGYM_PYTHON names another Python.`);
    skip();
  }
  const paths = [join(ROOT, 'agents/learned/built-in/model.safetensors')];
  const cells = ['gru', 'lstm', 'elman', 'product', 'switch', 'switch2'].map((cell) => ({ cell }));
  for (const settings of [...cells, { cell: 'lstm', readout: 'stream' }]) {
    const out = scratch();
    const model = await train({ method: 'supervised', bits: 3, units: 8, steps: 1, ...settings }, { out });
    // Larger weights make the move depend on the state, and not on the row alone.
    for (const [name, { values }] of Object.entries(model.weights)) {
      values.set(values.map((value) => (name === 'bid.state' ? 10 : 2) * value));
    }
    paths.push(join(out, 'model.safetensors'));
    writeModel(paths.at(-1), { ...model, machine: undefined });
  }
  const boards = fc.sample(anyBoard(5, 3), { numRuns: 40, seed: 1 }).map((board) => [...board, 5]);
  const { stdout } = await execa(PYTHON, [
    join(import.meta.dirname, 'load_model.py'),
    JSON.stringify(boards),
    ...paths,
  ]);
  const agents = await Promise.all(paths.map((path) => loadAgent(path)));
  expect(JSON.parse(stdout)).toEqual(agents.map((agent) => boards.map((board) => decide(agent, [board]))));
});
