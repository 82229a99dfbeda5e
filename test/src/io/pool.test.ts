import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { withPool } from '../../../src/io/pool.js';
import { ROOT, scratch } from '../../helpers.js';

test('a refusal keeps its class, and a job that is cut short gives up its lock', async () => {
  const out = scratch();
  const settings = { method: 'supervised', bits: 2, units: 4, batch: 4, steps: 1e6 };
  const stop = new AbortController();
  await withPool(1, async (run) => {
    const train = (more, options) =>
      run('experiments/reproduce/runs', { settings: { ...settings, ...more }, out }, options);
    await expect(train({ bits: 99 })).rejects.toMatchObject({ name: 'InputError' });
    const onProgress = () => stop.abort(new Error(`locked: ${existsSync(join(out, '.lock'))}`));
    await expect(train({}, { onProgress, signal: stop.signal })).rejects.toThrow('locked: true');
  });
  expect(existsSync(join(out, '.lock'))).toBe(false);
});

test('a full disk keeps its class, so a sweep stops and blames no run', async () => {
  const out = scratch();
  const script = `
    import { DiskFault } from '${ROOT}/dist/src/io/files.js';
    import { runInWorker } from '${ROOT}/dist/src/io/pool.js';
    const order = { settings: { method: 'supervised', bits: 2, steps: 1 }, out: process.argv[2] };
    await runInWorker('experiments/reproduce/runs', order).catch((error) => console.log(error instanceof DiskFault));`;
  writeFileSync(join(out, 'script.mjs'), script);
  const words = ['-c', 'ulimit -f 1; exec "$@"', 'sh', process.execPath, join(out, 'script.mjs'), join(out, 'run')];
  expect((await execa('sh', words)).stdout).toBe('true');
});
