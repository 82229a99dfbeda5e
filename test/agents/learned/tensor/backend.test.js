import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { loadOps } from '../../../../agents/learned/tensor/backend.js';
import { expectRefusal, nimgym, ROOT, scratch } from '../../../helpers.js';
import { differentiate, expectSameResults, SMALL_CASES } from './cases.js';

/** Where tfjs-node is installed, if anywhere. `.ci/tfjs-node.sh` builds it in a folder for NODE_PATH. */
function findTfjsNode() {
  try {
    return createRequire(import.meta.url).resolve('@tensorflow/tfjs-node');
  } catch {
    return null;
  }
}

const installed = findTfjsNode();
const train = (out) => ['train', '--method', 'supervised', '--steps', '3', '--backend', 'node', '--out', out];

test('loading prints nothing, works in a worker, and leaves the handling of errors alone', async () => {
  const url = pathToFileURL(join(ROOT, 'dist/agents/learned/tensor/backend.js'));
  const body = `import(${JSON.stringify(url)}).then(async ({ loadOps }) => {
    const { tf, dense } = await loadOps();
    const product = dense(tf.tensor2d([[2]]), tf.tensor2d([[3]]), null).dataSync()[0];
    console.log(product, process.listenerCount('unhandledRejection'));
  })`;
  const script = `${body}.then(() => new (require('node:worker_threads').Worker)(${JSON.stringify(body)}, { eval: true }))`;
  expect(await execa(process.execPath, ['-e', script])).toMatchObject({ stdout: '6 0\n6 0', stderr: '' });
});

test('loads that overlap start one backend', async () => {
  const url = pathToFileURL(join(ROOT, 'dist/agents/learned/tensor/backend.js'));
  const script = `import(${JSON.stringify(url)}).then(async ({ loadOps }) => {
    const all = await Promise.all([loadOps(), loadOps('plain'), loadOps()]);
    console.log(all.map(({ tf, dense }) => dense(tf.tensor2d([[2]]), tf.tensor2d([[3]]), null).dataSync()[0]).join());
  })`;
  expect(await execa(process.execPath, ['-e', script])).toMatchObject({ stdout: '6,6,6', stderr: '' });
});

// Each host is a program of its own, whose cpu backend is chosen by name, or left to be the default, before or after.
test.each([
  ["require('@tensorflow/tfjs-backend-cpu'); await host.setBackend('cpu');", ''],
  ["require('@tensorflow/tfjs-backend-cpu');", ''],
  ['', "require('@tensorflow/tfjs-backend-cpu');"],
])('training, loading and playing leave the host its backend: %s … %s', async (before, after) => {
  const script = `(async () => {
    const host = require('@tensorflow/tfjs-core');
    ${before}
    const seen = [];
    const chosen = host.getBackend();
    const watch = setInterval(() => seen.push(host.getBackend()), 0);
    const { train, loadAgent } = await import(${JSON.stringify(pathToFileURL(join(ROOT, 'dist/agents/index.js')))});
    const out = ${JSON.stringify(scratch())};
    await train({ method: 'supervised', steps: 2, backend: ${JSON.stringify(installed && after === '' ? 'node' : 'wasm')} }, { out });
    await (await loadAgent(out)).move([[3, 4, 6]]);
    clearInterval(watch);
    const same = [...seen, host.getBackend()].every((name) => name === chosen);
    ${after}
    console.log(same, host.scalar(2).square().arraySync(), host.getBackend(), host.env().getBool('PROD'));
  })()`;
  expect((await execa(process.execPath, ['-e', script])).stdout).toBe('true 4 cpu false');
});

test.skipIf(installed?.startsWith(ROOT))('without tfjs-node, one line says how to install it', async () => {
  await expectRefusal(train(scratch()), /npm install @tensorflow\/tfjs-node/, { env: { NODE_PATH: '' } });
});

describe.skipIf(!installed && !process.env.NIMGYM_ALL_TESTS)('tfjs-node', () => {
  test('matches the kernels in every op, with both in use in one process', async () => {
    const [fused, node] = [await loadOps('wasm'), await loadOps('node')];
    for (const subject of Object.values(SMALL_CASES)) {
      const expected = differentiate(fused, subject);
      expectSameResults(differentiate(node, subject), expected);
      expect(node.tf.tidy(node.tf.getBackend)).toBe('tensorflow');
    }
  });

  test('trains a model that plays without it', async () => {
    const out = scratch();
    const { exitCode, stdout, stderr } = await nimgym([...train(out), '--json']);
    expect(exitCode, stderr).toBe(0);
    expect(() => JSON.parse(stdout)).not.toThrow();
    const played = await nimgym(['trace', out, '--game', '3,4,6'], { env: { NODE_PATH: '' } });
    expect(played.exitCode, played.stderr).toBe(0);
  });
});
