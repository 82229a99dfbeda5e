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

test.skipIf(installed?.startsWith(ROOT))('without tfjs-node, one line says how to install it', async () => {
  await expectRefusal(train(scratch()), /npm install @tensorflow\/tfjs-node/, { env: { NODE_PATH: '' } });
});

describe.skipIf(!installed && !process.env.NIMGYM_ALL_TESTS)('tfjs-node', () => {
  test('matches the kernels in every op, with both in use in one process', async () => {
    const [fused, node] = [await loadOps('wasm'), await loadOps('node')];
    for (const subject of Object.values(SMALL_CASES)) {
      const expected = differentiate(fused, subject);
      expectSameResults(differentiate(node, subject), expected);
      expect(node.tf.getBackend()).toBe('tensorflow');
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
