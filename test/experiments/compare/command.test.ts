import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { withProgress } from '../../../cli/progress.js';
import { compare } from '../../../experiments/compare/compare.js';
import { expectRefusal, nimgym, nimgymJson, ROOT, scratch } from '../../helpers.js';
import { expectTablesCompile } from '../output/latex.js';

const SCORING = ['--heaps', '3', '--samples', '50', '--budget', '10000'];
const BRIEF = [...SCORING, '--bits', '2', '--steps', '3', '--curve-heaps', '3'];
const LEARNERS = ['self-play', 'supervised', 'self-play-bitwise'];

test('with no agents it trains its learners, says plainly that they failed, and reuses them', async () => {
  const out = scratch();
  const { exitCode, stdout, stderr } = await nimgym(['compare', ...BRIEF, '--out', out]);
  expect(exitCode, stderr).toBe(0);
  expect(stdout).toMatch(/^replay +proved 100% .*^random +refuted.*^self-play +refuted/ms);
  expect(stdout).toMatch(/^supervised \(a trained network\):\n {2}Strong mastery is refuted/m);
  const page = readFileSync(join(out, 'report.html'), 'utf8');
  expect(stdout).toMatch(
    /^self-play-bitwise .*:\n {2}Strong mastery is refuted.*heaps\s+are\s+written\s+in\s+binary/ms,
  );
  expect(page).toMatch(/only the rules and who wins.*Training stopped at its limit/);
  for (const file of ['accuracy', 'accuracy-by-width', 'learning'].flatMap((name) =>
    ['pdf', 'svg', 'png', 'csv', 'json'].map((kind) => `${name}.${kind}`),
  )) {
    expect(readdirSync(join(out, 'figures'))).toContain(file);
  }
  expect(readFileSync(join(out, 'figures/learning.svg'), 'utf8')).toContain('>winning moves on 20 heaps</text>');

  const written = () => LEARNERS.map((run) => statSync(join(out, run, 'model.safetensors')).mtimeMs);
  const before = written();
  const { agents } = await nimgymJson(['compare', ...BRIEF, '--out', out]);
  expect(written()).toEqual(before);
  expect(readFileSync(join(out, 'report.html'), 'utf8')).toBe(page);
  expect(agents.filter(({ learned }) => learned).map(({ agent }) => agent)).toEqual(LEARNERS);
  const alone = await nimgymJson(['mastery', join(out, 'self-play'), ...SCORING]);
  expect(agents.find(({ agent }) => agent === 'self-play')).toMatchObject({ ...alone, agent: 'self-play' });
  await expectTablesCompile(out);
});

test("another run in a learner's folder is refused before anything is trained", async () => {
  const out = scratch();
  cpSync(join(ROOT, 'test/fixtures/models/model-v1.safetensors'), join(out, 'supervised/model.safetensors'));
  await expectRefusal(['compare', '--out', out], /holds a different run.*--force/);
  expect(readdirSync(out)).toEqual(['supervised']);
});

test('it takes programs and modules, and states what their scores assume', async () => {
  const args = [
    'compare',
    'exec:python3 examples/agent.py',
    'examples/agent.js',
    '--board',
    '1,2,3',
    '--curve-heaps',
    '0',
    '--budget',
    '5000',
  ];
  const { agents } = await nimgymJson([...args, '--out', scratch()], { cwd: ROOT });
  expect(agents.map(({ strong, learned }) => [strong.verdict, learned])).toEqual([
    ['proved', null],
    ['refuted', null],
  ]);
  expect(agents[0].assumes).not.toEqual([]);
});

test.each([
  [['replay', 'nobody'], /unknown agent "nobody"/],
  [['bitwise', '--bits', 'any'], /leave out --bits any/],
])('compare %j is refused with nothing written', async (args, cause) => {
  const out = join(scratch(), 'out');
  await expectRefusal(['compare', ...args, '--out', out], cause);
  expect(existsSync(out)).toBe(false);
});

test.each([
  [{ agents: ['replay', 'two-frame'], method: 'automaton' }, /two-frame/],
  [{ method: 'exact' }, /exact/],
  [{ family: { bits: 9 } }, /limit of 8 bits/],
  [{ agents: ['replay'], rules: 'subtract:0' }, /subtract/],
  [{ agents: ['replay'], steps: 5 }, /--steps/],
  [{ agents: ['replay'], family: { boards: [[0, 0]] } }, /no stone/],
])('%j is bad input, named in one line with nothing written', async (options, cause) => {
  const out = join(scratch(), 'out');
  const { name, message } = await compare({ ...options, out }).catch((error) => error);
  expect(message).toMatch(cause);
  expect([name, message.includes('\n'), existsSync(out)]).toEqual(['InputError', false, false]);
});

test('a file in place of the folder is refused, even by force', async () => {
  const out = join(scratch(), 'file');
  writeFileSync(out, 'mine');
  await expectRefusal(['compare', '--out', out, '--force'], /cannot make the folder/);
  expect(readFileSync(out, 'utf8')).toBe('mine');
});

test('on a terminal, every row goes out through the progress bars, which would otherwise draw over it', async () => {
  const written = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const streams = [process.stdout, process.stderr];
  const were = streams.map(({ isTTY }) => isTTY);
  onTestFinished(() => {
    written.mockRestore();
    for (const [i, stream] of streams.entries()) stream.isTTY = were[i];
  });
  for (const stream of streams) stream.isTTY = true;
  await withProgress(async ({ onProgress, print }) => {
    for (const done of [0, 1]) onProgress({ task: 'scoring', done, total: 1 });
    print('a row');
  });
  expect(written.mock.calls.flat()).toContain('\x1b[Ja row\n');
});
