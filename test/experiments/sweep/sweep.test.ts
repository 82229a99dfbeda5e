import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { train } from '../../../agents/learned/train.js';
import { withAgent } from '../../../agents/load.js';
import { inspectSweep, readPlan } from '../../../experiments/sweep/folder.js';
import { planSweep, runSweep } from '../../../experiments/sweep/sweep.js';
import { mastery } from '../../../src/mastery/mastery.js';
import { winningMoveRate } from '../../../src/mastery/rate.js';
import { nimgym, ROOT, scratch } from '../../helpers.js';
import { GATE, outputs, readResult, SWEEP, sweepFile, TINY, until } from './helpers.js';

describe('a sweep of four runs', () => {
  const home = mkdtempSync(join(tmpdir(), 'nimgym-'));
  const plain = join(home, 'plain');
  const spec = { ...SWEEP, settings: { ...SWEEP.settings, loss: './gate.js' } };
  const file = sweepFile(home, spec);
  const copy = (filter) => {
    const out = scratch();
    cpSync(plain, out, { recursive: true, filter });
    return out;
  };
  const withoutModels = () => copy((path) => !path.endsWith('runs'));
  const progress = [];

  beforeAll(async () => {
    writeFileSync(join(home, 'gate.js'), GATE);
    writeFileSync(join(home, 'package.json'), '{"type": "module"}');
    await runSweep(file, { out: plain, workers: 1, onProgress: (step) => progress.push(step) });
  });
  afterAll(() => rmSync(home, { recursive: true }));

  test('records the config, version, seed and costs of each, and no path of this machine', () => {
    const result = readResult(plain, 'played-seed-1');
    expect(result).toMatchObject({ seed: 1, config: { seed: 1, cell: 'product' }, writtenBy: expect.any(String) });
    expect(result.costs.trainCpuSeconds).toBeGreaterThan(0);
    // One thread cannot use more CPU time than has passed, give or take the clock's ticks.
    expect(result.costs.trainCpuSeconds + result.costs.scoreCpuSeconds).toBeLessThan(result.costs.wallSeconds + 0.05);
    expect(JSON.stringify(outputs(plain))).not.toContain(home);
    expect(result.producedBy).toEqual({
      version: result.writtenBy,
      command: null,
      modelHash: outputs(plain)[1].models[0],
    });
    expect(progress.at(-1)).toMatchObject({ done: 4, total: 4 });
  });

  test('holds the scores that the models get when scored by hand', async () => {
    const { scores } = readResult(plain, 'played-seed-0');
    for (const [weights, name] of Object.entries({ final: 'model', unrounded: 'unrounded' })) {
      const own = scores.filter(({ measure }) => measure.weights === weights);
      await withAgent(join(plain, 'runs/played-seed-0', `${name}.safetensors`), {}, async (agent) => {
        expect(own[1].accuracy).toEqual(await winningMoveRate(agent, { heaps: 20, samples: 40 }));
        const { strong, weak, restoration } = await mastery(agent, { boards: [[1, 2, 3]] }, { method: 'exact' });
        expect(own[2]).toMatchObject({ strong, weak, restoration });
      });
    }
    expect(scores[3]).toMatchObject({ measure: { kind: 'proof' }, strong: { method: 'automaton' } });
    const { strong } = readResult(plain, 'taught-seed-0').scores[3];
    expect(strong).toMatchObject({
      method: 'boxes',
      verdict: 'refuted',
      witnessHeaps: strong.witness.history[0].length,
    });
  });

  test('gives the same on two workers, and when two commands share the folder', async () => {
    const out = scratch();
    const args = ['sweep', file, '--out', out, '--workers'];
    await Promise.all([nimgym([...args, '2']), nimgym([...args, '1'])]);
    expect(outputs(out)).toEqual(outputs(plain));
    expect(planSweep(file, { out }).runs.map(({ result }) => result.costs.attempts)).toEqual([1, 1, 1, 1]);
    expect(readResult(out, 'played-seed-0').producedBy.command).toContain(`nimgym sweep ${file} --out `);
  });

  test('gives the same when it is killed halfway and run again', async () => {
    const out = copy((path) => !path.includes('seed-1'));
    const kept = statSync(join(out, 'results/taught-seed-0.json')).mtimeMs;
    writeFileSync(join(home, 'hold'), '');
    const first = nimgym(['sweep', file, '--out', out, '--workers', '1']);
    await until(() => existsSync(join(home, 'waiting')));
    first.kill('SIGKILL');
    await first;
    for (const name of ['hold', 'steps']) rmSync(join(home, name));
    expect(planSweep(file, { out }).counts).toMatchObject({ done: 2, unfinished: 2 });

    expect((await nimgym(['sweep', file, '--out', out, '--workers', '1'])).exitCode).toBe(0);
    expect(outputs(out)).toEqual(outputs(plain));
    expect(readFileSync(join(home, 'steps'), 'utf8')).toMatch(/^25[01]$/m);
    expect(readResult(out, 'taught-seed-1').costs.attempts).toBe(2);
    expect(statSync(join(out, 'results/taught-seed-0.json')).mtimeMs).toBe(kept);
  });

  test('given results without models, does only the run that is missing', async () => {
    const out = withoutModels();
    rmSync(join(out, 'results/played-seed-1.json'));
    await runSweep(file, { out });
    expect(outputs(out).map(({ models }) => models.length)).toEqual([0, 2, 0, 0]);
    expect(outputs(out)[1]).toEqual(outputs(plain)[1]);
  });

  test('scores a new measure without training again', async () => {
    const out = copy();
    const more = sweepFile(home, { ...spec, score: { accuracy: { heaps: [3, 50], samples: 40 } } }, 'more.yaml');
    rmSync(join(home, 'steps'), { force: true });
    const { runs } = await runSweep(more, { out, workers: 1 });
    expect(runs.map(({ result }) => result.scores.some(({ measure }) => measure.heaps === 50))).toEqual(
      Array(4).fill(true),
    );
    expect(existsSync(join(home, 'steps'))).toBe(false);
  });

  test('fails a run whose stored proof is contradicted by a new score', async () => {
    const out = copy();
    const result = readResult(out, 'played-seed-0');
    const proof = result.scores.find(({ measure }) => measure.kind === 'proof');
    Object.assign(proof.strong, { verdict: 'proved', witness: null });
    writeFileSync(join(out, 'results/played-seed-0.json'), JSON.stringify({ ...result, scores: [proof] }));
    const { runs } = await runSweep(file, { out });
    expect(runs[2]).toMatchObject({
      status: 'failed',
      problem: expect.stringMatching(/conflicts: strong mastery was proved/),
    });
  });

  test('refuses a folder with other settings, an edited module or runs that were dropped', async () => {
    const out = withoutModels();
    const other = (change) => runSweep(sweepFile(home, { ...spec, ...change }, 'other.yaml'), { out });
    await expect(other({ grid: { noise: [0] } })).rejects.toThrow(/no longer lists \(4, such as played-seed-0\)/);
    await expect(other({ settings: { ...spec.settings, units: 9 } })).rejects.toThrow(
      /units is 8 there and 9 here.*--force/,
    );
    writeFileSync(join(home, 'edited.js'), `${GATE}// edited`);
    await expect(other({ settings: { ...spec.settings, loss: './edited.js' } })).rejects.toThrow(
      /loss module has been edited/,
    );
    expect(readFileSync(join(out, 'sweep.json'))).toEqual(readFileSync(join(plain, 'sweep.json')));
  });

  test('names a damaged result, and with force replaces it and a changed run and nothing else', async () => {
    const out = copy();
    writeFileSync(join(out, 'results/played-seed-0.json'), '{"format":');
    const { runs } = await runSweep(file, { out });
    expect(runs[2]).toMatchObject({
      status: 'damaged',
      problem: expect.stringMatching(/played-seed-0.json is damaged/),
    });
    const groups = [{ name: 'taught', seeds: 1, settings: { method: 'supervised', steps: 5 } }, spec.groups[1]];
    const forced = await runSweep(sweepFile(home, { ...spec, groups }, 'other.yaml'), { out, force: true, workers: 1 });
    expect(forced.runs.map(({ result }) => [result.trained.outcome.steps, result.costs.attempts])).toEqual([
      [5, 1],
      [30, 2],
      [30, 1],
    ]);
    expect(outputs(out).slice(0, 2)).toEqual(outputs(plain).slice(0, 2));
  });
});

test('a run that throws or ends its thread is recorded, stops no other, and is tried again', async () => {
  const folder = scratch();
  const unlessMended = (fault) => `import { existsSync } from 'node:fs';
    export default ({ tf }) => { if (!existsSync(new URL('mended', import.meta.url))) ${fault}; return tf.scalar(0); };`;
  writeFileSync(join(folder, 'throws.mjs'), unlessMended('throw new Error("no good")'));
  writeFileSync(join(folder, 'exits.mjs'), unlessMended('process.exit(3)'));
  const grid = { loss: ['./throws.mjs', './exits.mjs', null] };
  const file = sweepFile(folder, { settings: { ...TINY, method: 'supervised' }, grid, score: { accuracy: null } });
  const out = join(folder, 'out');
  const { exitCode, stdout } = await nimgym(['sweep', file, '--out', out, '--workers', '1']);
  expect(stdout).toMatch(
    /3 runs: 1 done, 2 failed\n.*throws.mjs-seed-0 failed: .*no good\n.*exits.mjs-seed-0 failed: .*code: 3/,
  );
  expect(exitCode).toBe(1);
  mkdirSync(join(folder, 'mended'));
  const { runs } = await runSweep(file, { out, workers: 1 });
  expect(runs.map(({ status, result }) => [status, result.error])).toEqual(Array(3).fill(['done', null]));
});

test("a user's cell and a learner with memory are trained and scored, each under its own rules or those asked for", async () => {
  const folder = scratch();
  writeFileSync(
    join(folder, 'cell.mjs'),
    `export default {
      name: 'sum',
      init: ({ inputs, units }, random) => ({ w: { shape: [inputs, units], values: new Float32Array(inputs * units).map(() => random.normal()) } }),
      embed: (tf, { w }, tokens) => tf.matMul(tokens, w),
      step: (tf, weights, state, row) => tf.tanh(tf.add(state, row)),
    };`,
  );
  writeFileSync(
    join(folder, 'odd.mjs'),
    "export default { name: 'odd', allows: (from, to) => from > to && (from - to) % 2 === 1 };",
  );
  const groups = [
    { name: 'own', settings: { cell: './cell.mjs' } },
    { name: 'memory', settings: { memory: true, feed: 'post-move' } },
    { name: 'other game', settings: { method: 'self-play', rules: 'subtract:1,2' } },
    { name: 'module', rules: './odd.mjs', settings: { steps: 1 } },
    { name: 'crossed', rules: 'misere', settings: { steps: 1 }, score: { rules: 'nim' } },
    { name: 'diverging', settings: { summaryLoss: 1e300 } },
    {
      name: 'bitwise',
      settings: { method: 'self-play', network: 'bitwise', units: 2 },
      score: {
        accuracy: { heaps: 3, bits: 30, samples: 10 },
        policy: [{ boards: ['1,2'], method: 'exact' }],
        proof: { bits: 'any' },
      },
    },
  ];
  const score = { accuracy: { heaps: 3, samples: 10 } };
  const file = sweepFile(folder, { settings: { ...TINY, method: 'supervised' }, groups, score });
  const { runs } = await runSweep(file, { out: join(folder, 'out'), workers: 1 });
  const [own, memory, other, module, crossed] = runs.map(({ result }) => result);
  expect(own.scores[0].accuracy.total).toBe(10);
  expect(memory.scores[0].feed).toBe('post-move');
  expect(memory.trained.curve.diffAccuracy).toEqual([expect.any(Number)]);
  expect([own, other, module, crossed].map(({ scores }) => scores[0].rules)).toEqual([
    'nim',
    'subtract:1,2',
    'odd',
    'nim',
  ]);
  const asked = { heaps: 3, samples: 10, rules: 'subtract:1,2' };
  expect(other.scores[0].accuracy).toEqual(
    await withAgent(runs[2].folder, {}, (agent) => winningMoveRate(agent, asked)),
  );
  expect(readResult(join(folder, 'out'), runs[0].id).version).toBe(3);
  expect(runs[5]).toMatchObject({ status: 'failed', problem: expect.stringMatching(/step 1\b/) });
  expect(runs[5].problem).not.toContain(folder);
  expect(runs[6].result.scores).toMatchObject([
    { bits: 30, accuracy: { total: 10 } },
    { policy: { hasPolicy: true, boards: { winning: '4' } } },
    { bits: 'any', strong: { method: 'automaton', verdict: 'refuted' } },
  ]);
});

test('a module of rules gets the defaults that train gives its game', async () => {
  const folder = scratch();
  const moves =
    '(from) => Array.from({ length: from }, (_, to) => [to, from - 1 - to]).filter(([to, rest]) => to >= rest)';
  writeFileSync(join(folder, 'split.mjs'), `export default { name: 'split', moves: ${moves} };`);
  const settings = { method: 'self-play', bits: 2, units: 4, batch: 4, steps: 1 };
  const grid = { rules: ['./split.mjs', 'misere:./split.mjs'] };
  const spec = { settings, grid, score: { accuracy: null, proof: false } };
  const out = join(folder, 'out');
  const { runs } = await runSweep(sweepFile(folder, spec), { out, workers: 1 });
  for (const [i, prefix] of ['', 'misere:'].entries()) {
    expect(runs[i].problem).toBeNull();
    // `train` refuses a folder that holds a run with any other setting.
    const { config } = await train({ ...settings, rules: prefix + join(folder, 'split.mjs') }, { out: runs[i].folder });
    expect(config).toMatchObject({ heaps: 6, encoding: 'table' });
  }
  const other = sweepFile(folder, { ...spec, settings: { ...settings, heaps: 8 } });
  expect(() => planSweep(other, { out })).toThrow(/heaps is null there and 8 here/);
});

test('a sweep of the first release that was killed opens as it was, and resumes to the weights that release gives', async () => {
  const out = scratch();
  cpSync(join(ROOT, 'test/fixtures/sweep-cut-short'), out, { recursive: true });
  expect(inspectSweep(out, readPlan(out)).counts).toMatchObject({ done: 1, unfinished: 1 });
  const { runs } = await runSweep(join(out, 'sweep.yaml'), { out, workers: 1 });
  expect(runs.map(({ status, result }) => [status, result.trained.hash.slice(0, 16), result.scores[1].rules])).toEqual([
    ['done', '1afa22e2d2826733', 'subtract:1,2'],
    ['done', 'ec5b779456daaf47', 'nim'],
  ]);
  expect(planSweep(join(out, 'sweep.yaml'), { out }).counts.done).toBe(2);
  expect(planSweep(join(out, 'sweep.yaml')).runs[1].config.stabilise).toBe(true);
});
