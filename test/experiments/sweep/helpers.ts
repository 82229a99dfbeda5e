import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { stringify } from 'yaml';

export const TINY = { bits: 2, heaps: 3, units: 8, batch: 4, steps: 10 };

/** Four runs. Those of self-play are rounded, and the others pass a checkpoint at step 250. */
export const SWEEP = {
  seeds: 2,
  settings: { ...TINY, steps: 30 },
  groups: [
    { name: 'taught', settings: { method: 'supervised', steps: 260 } },
    { name: 'played', settings: { method: 'self-play' } },
  ],
  score: {
    accuracy: { heaps: [3, 20], samples: 40 },
    mastery: [{ boards: ['1,2,3'], method: 'exact' }],
    unrounded: true,
    budget: 100_000,
  },
};

export function sweepFile(folder, spec, name = 'sweep.yaml') {
  writeFileSync(join(folder, name), typeof spec === 'string' ? spec : stringify(spec));
  return join(folder, name);
}

export const readResult = (out, id) => JSON.parse(readFileSync(join(out, 'results', `${id}.json`), 'utf8'));

/** All that a sweep made, but for its costs and its command: each result, and the hash of each model file. */
export function outputs(out) {
  const ids = readdirSync(join(out, 'results')).flatMap((file) => /(.*)\.json$/.exec(file)?.[1] ?? []);
  return ids.map((id) => {
    const { costs: _, producedBy, ...result } = readResult(out, id);
    const models = ['model', 'unrounded']
      .map((name) => join(out, 'runs', id, `${name}.safetensors`))
      .filter(existsSync);
    return {
      ...result,
      modelHash: producedBy.modelHash,
      models: models.map((path) => createHash('sha256').update(readFileSync(path)).digest('hex')),
    };
  });
}

export async function until(condition) {
  while (!(await condition())) await setTimeout(50);
}

/**
 * An extra loss of zero that lets a test stop a run at step 255, after its first checkpoint: it waits there for as
 * long as the file `hold` lies beside it. It notes in `steps` where each attempt began. The last step is kept
 * outside the module, since a loss is imported twice to check that it is deterministic.
 */
export const GATE = `
import { appendFileSync, existsSync } from 'node:fs';
const beside = (name) => new URL(name, import.meta.url);
export default ({ tf, step }) => {
  const key = Symbol.for('last step');
  if (!(step >= globalThis[key])) appendFileSync(beside('steps'), step + '\\n');
  globalThis[key] = step;
  if (step === 255 && existsSync(beside('hold'))) appendFileSync(beside('waiting'), '.');
  while (step === 255 && existsSync(beside('hold'))) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  return tf.scalar(0);
};
`;
