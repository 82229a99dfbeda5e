import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { nimgymJson, ROOT } from './helpers.js';

const run = async (name) => (await execa(process.execPath, [join(ROOT, 'examples', name)])).stdout;
const counts = ({ strong, weak, restoration }) =>
  [strong, weak, restoration].map(({ passed, total }) => `${passed}/${total}`);

test('the gym loop plays a game to its end', async () => {
  expect(await run('gym-loop.js')).toMatch(/^heap 0: .*tokens: RESET (\d \d \d SEP) \1\n.*reward: -?1$/s);
});

test('the two-bit controller is proved on 2 bits and refuted on 3', async () => {
  expect(await run('controller.js')).toMatch(/^2 bits: .* proved, 48\/48\n3 bits: .* refuted, \d+\/448\nwitness: /);
});

test('the Q-learner learns to win its start', async () => {
  const lines = (await run('q-learning.js')).split('\n');
  const strong = lines.map((line) => Number(/strong (\d+)/.exec(line)[1]));
  expect(strong.at(-1)).toBeGreaterThan(strong[0]);
  expect(lines.at(-1)).toContain('weak 1/1');
});

test('the module agent masters two heaps', async () => {
  const result = await nimgymJson(['mastery', 'examples/agent.js', '--heaps', '2', '--bits', '2'], { cwd: ROOT });
  expect([result.agent, result.strong.verdict, result.strong.total]).toEqual(['mirror', 'proved', '12']);
});

test('the policy that is right nine times in ten loses half its games', async () => {
  const result = await nimgymJson(['accuracy', 'examples/policy.js', '--board', '1,3,5,7,9'], { cwd: ROOT });
  expect(result).toMatchObject({
    move: 1,
    mass: expect.closeTo(0.913, 3),
    valueLost: 1,
    win: expect.closeTo(0.491, 3),
  });
});

test('the Python agent plays perfectly', async () => {
  const result = await nimgymJson(['mastery', 'exec:python3 examples/agent.py', '--heaps', '3', '--bits', '3'], {
    cwd: ROOT,
  });
  expect(counts(result)).toEqual(['448/448', '512/512', '672/672']);
});
