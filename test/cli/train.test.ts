import { copyFileSync, cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { loadAgent, readModel, train } from '../../agents/index.js';
import { readRun } from '../../agents/learned/files/run-folder.js';
import { mastery } from '../../src/index.js';
import { expectRefusal, nimgym, nimgymJson, ROOT, scratch } from '../helpers.js';

const tiny = (out, ...more) => [
  'train',
  '--method',
  'supervised',
  '--bits',
  '2',
  '--units',
  '4',
  '--steps',
  '3',
  '--out',
  out,
  ...more,
];
/** The same run as `tiny`, without a process of its own. */
const TINY = { method: 'supervised', bits: 2, units: 4, steps: 3 };
const readMetrics = (folder) => (readRun(folder).model ?? readRun(folder).checkpoint).metrics;
/** What a command prints as one line, with exit code 2. */
const refusal = (pattern) => ({ name: 'InputError', message: expect.stringMatching(`^.*${pattern.source}.*$`) });
const contents = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'hex')]));

test.each(['supervised', 'self-play'])('%s, killed and started again, ends in the same files', async (method) => {
  const [whole, killed] = [scratch(), scratch()];
  const settings = { method, bits: 3, batch: 16, steps: 400 };
  const script = `import { train } from 'nimgym/agents';
    const onProgress = ({ done }) => done >= 320 && process.kill(process.pid, 'SIGKILL');
    await train(${JSON.stringify(settings)}, { out: process.argv[1], onProgress });`;
  const { signal } = await execa(process.execPath, ['--input-type=module', '-e', script, killed], {
    cwd: ROOT,
    reject: false,
  });
  expect([signal, readMetrics(killed).at(-1).step]).toEqual(['SIGKILL', 250]);
  await expect(loadAgent(killed)).rejects.toMatchObject(refusal(/not finished/));
  const flags = Object.entries(settings).flatMap(([key, value]) => [`--${key}`, String(value)]);
  await Promise.all([nimgymJson(['train', ...flags, '--out', killed]), train(settings, { out: whole })]);
  expect(contents(killed)).toEqual(contents(whole));
});

test('another seed gives other weights, and the model records its run', async () => {
  const a = scratch();
  const printed = await nimgymJson(tiny(a, '--seed', '7'));
  const model = readModel(printed.model);
  expect(model.config).toMatchObject({ method: 'supervised', cell: 'gru', bits: 2, seed: 7 });
  expect(model.weights).not.toEqual((await train(TINY, { out: scratch() })).weights);
  expect(JSON.parse(readFileSync(join(a, 'metrics.jsonl'), 'utf8'))).toEqual(printed.metrics);
});

test('a run that ends unproved says so, and keeps its model', async () => {
  const out = scratch();
  const { exitCode, stdout } = await nimgym(['train', '--method', 'self-play', '--steps', '5', '--out', out]);
  expect(stdout).toMatch(/stopped at its limit[\s\S]*Not proved: .* is refuted/);
  expect(exitCode).toBe(0);
  expect((await mastery(await loadAgent(out), { heaps: 2 })).strong.verdict).toBe('refuted');
});

test('a folder with another run is left as it is, until --force, which spares other files', async () => {
  const out = scratch();
  await train(TINY, { out });
  writeFileSync(join(out, 'notes.txt'), 'mine');
  const before = contents(out);
  await expectRefusal(tiny(out, '--seed', '1'), /different run \(seed is 0 there and 1 here\).*--force/);
  await expect(train({ ...TINY, cell: 'none' }, { out, force: true })).rejects.toMatchObject(refusal(/cell: must be/));
  await expectRefusal(tiny(join(out, 'notes.txt')), /notes.txt/);
  expect(contents(out)).toEqual(before);
  expect((await nimgymJson(tiny(out, '--seed', '1', '--force'))).config.seed).toBe(1);
  expect(readFileSync(join(out, 'notes.txt'), 'utf8')).toBe('mine');
});

test.each([
  [['--seed', 'abc'], /--seed must be a number/],
  [['--bits', '3'], /--bits is given more than once/],
  [['--heaps', '1'], /heaps: Too small/],
  [['--max-take', '3'], /Unknown arguments?: max-take/],
  [['--colour', 'red'], /Unknown argument: colour/],
])('refuses the flags %j, and makes no folder', async (flags, message) => {
  const out = join(scratch(), 'run');
  await expectRefusal(tiny(out, ...flags), message);
  expect(existsSync(out)).toBe(false);
});

describe('stored formats', () => {
  const fixture = join(ROOT, 'test/fixtures/models');
  const model = readFileSync(join(fixture, 'model-v1.safetensors'));
  const edited = (from, to) => Buffer.from(model.toString('latin1').replace(from, to), 'latin1');

  test('a model of version 1 opens and plays the same moves', async () => {
    const path = join(fixture, 'model-v1.safetensors');
    const { strong } = await mastery(await loadAgent(path), { heaps: 5 }, { method: 'exact' });
    expect([strong.passed, strong.total]).toEqual(['252', '768']);
  });

  test('a rounded model of version 1 opens and is proved', async () => {
    const { strong } = await mastery(await loadAgent(join(fixture, 'rounded-v1.safetensors')), { heaps: 'any' });
    expect(strong.verdict).toBe('proved');
  });

  test('a checkpoint of version 1 resumes', async () => {
    const out = scratch();
    copyFileSync(join(fixture, 'checkpoint-v1.safetensors'), join(out, 'checkpoint.safetensors'));
    const earlier = readMetrics(out);
    await train({ method: 'self-play', bits: 2, units: 4, batch: 8, steps: 300 }, { out });
    expect(readMetrics(out)).toEqual([...earlier, expect.objectContaining({ step: 300 })]);
    expect(earlier).toHaveLength(5);
  });

  test.each([
    ['an empty file', Buffer.alloc(0), /damaged/],
    ['a text file', Buffer.from('3,4,6\n1,2,3\n'), /damaged/],
    ['a file cut short', model.subarray(0, -10), /damaged.*cut short/],
    ['a changed weight', Buffer.concat([model.subarray(0, -1), Buffer.of(model.at(-1) ^ 1)]), /damaged.*checksum/],
    ['a changed config', edited('\\"seed\\":0', '\\"seed\\":1'), /damaged.*checksum/],
    ['a newer version', edited('"version":"1"', '"version":"9"'), /format version 9/],
    ['a checkpoint', readFileSync(join(fixture, 'checkpoint-v1.safetensors')), /not a nimgym-model file/],
  ])('%s is refused by name, and not trained over', async (_, bytes, message) => {
    const out = scratch();
    const path = join(out, 'model.safetensors');
    writeFileSync(path, bytes);
    await expect(loadAgent(path)).rejects.toMatchObject(refusal(new RegExp(`model.safetensors.*${message.source}`)));
    await expect(train(TINY, { out })).rejects.toMatchObject(refusal(message));
    expect(readFileSync(path)).toEqual(bytes);
  });
});

describe("users' own code", () => {
  test('the example cell and loss train, and the model needs --cell again', async () => {
    const [cwd, plain] = [scratch(), scratch()];
    cpSync(join(ROOT, 'examples/custom'), cwd, { recursive: true });
    writeFileSync(join(cwd, 'package.json'), '{"type": "module"}');
    const own = ['--cell', './my-cell.js'];
    await nimgymJson(tiny('run', ...own, '--loss', 'my-loss.js'), { cwd });
    const without = await nimgymJson(tiny(plain, ...own), { cwd });
    expect(readModel(join(cwd, 'run/model.safetensors')).weights).not.toEqual(readModel(without.model).weights);
    const score = ['mastery', 'run', '--heaps', '2'];
    expect(await nimgymJson([...score, ...own], { cwd })).toMatchObject({
      assumes: [expect.stringMatching(/is pure/)],
      strong: { total: '12' },
    });

    const source = readFileSync(join(cwd, 'my-cell.js'), 'utf8');
    writeFileSync(join(cwd, 'my-cell.js'), `${source}\n(await import('node:fs')).writeFileSync('ran', '');`);
    await expectRefusal(score, /never runs code.*--cell/, { cwd });
    await expectRefusal(tiny(plain, ...own), /different run \(cellDigest/, { cwd });
    expect(existsSync(join(cwd, 'ran'))).toBe(false);
    expect((await nimgymJson([...score, ...own], { cwd })).assumes).toEqual([
      expect.stringMatching(/has changed/),
      expect.stringMatching(/is pure/),
    ]);
  });

  test.each([
    ['cell', 'export default { name: "a" };', /is not a cell: init/],
    ['cell', 'export default {', /cannot load/],
    ['loss', 'export default () => 1;', /must return a scalar tensor/],
  ])('a bad module for %s is refused before it can replace a run', async (key, text, message) => {
    const [out, module] = [scratch(), join(scratch(), 'own.mjs')];
    writeFileSync(module, text);
    await train(TINY, { out });
    const before = contents(out);
    await expect(train({ ...TINY, [key]: module }, { out, force: true })).rejects.toMatchObject(refusal(message));
    expect(contents(out)).toEqual(before);
  });
});
