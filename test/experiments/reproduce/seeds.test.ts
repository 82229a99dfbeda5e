import { join } from 'node:path';
import { expect, test } from 'vitest';
import { twoFrame } from '../../../agents/constructed/two-frame.js';
import { writeCheckpoint } from '../../../agents/learned/files/run-folder.js';
import { parseConfig } from '../../../agents/learned/methods.js';
import { firstWeights } from '../../../agents/learned/models/mlp.js';
import { prefixed } from '../../../agents/learned/trainer.js';
import { scoreInPlay } from '../../../experiments/reproduce/restoration-mastery.js';
import { run } from '../../../experiments/reproduce/restoration-seeds.js';
import { scratch } from '../../helpers.js';

test("each seed's plateau is counted from its own log, and a run that is cut short fails its checks", async () => {
  const job = { scale: 'paper', folder: scratch(), soFar: true };
  const size = { heaps: 6, examples: 500, epochs: 5 };
  const curves = [[0.2, 0.5, 0.58, 0.59, 0.98], [0.54, 0.6, 0.55, 0.99, 0.97], [0.3, 0.54], [0.1], [0.99]];
  for (const [i, curve] of curves.entries()) {
    const config = parseConfig({ method: 'restoration', ...size, seed: i });
    const metrics = curve.map((validation, at) => ({ step: at + 1, epoch: at + 1, validation, test: validation }));
    const tensors = prefixed('weights/', firstWeights(config));
    writeCheckpoint(join(job.folder, `runs/seed-${i}`), { config, metrics, state: { steps: 5 }, tensors });
  }
  const { title, tables, checks } = await run(job, size, 20);
  expect(tables.plateau.rows).toEqual([
    ['seed-0', 5, 2, 4, 5, 0.98],
    ['seed-1', 5, 2, 2, 4, 0.97],
    ['seed-2', 2, 1, null, null, 0.54],
    ['seed-3', 1, 0, null, null, 0.1],
    ['seed-4', 1, 0, 1, 1, 0.99],
  ]);
  expect(title).toMatch(/unfinished/);
  expect(checks.map((check) => check.passed)).toEqual([...Array(4).fill(true), ...Array(6).fill(false)]);
  expect(tables.mastery.rows.map(([name, , , , restoration]) => [name, restoration.split(',')[0]])).toEqual([
    ...[0, 1, 2, 3, 4].map((seed) => [`seed-${seed}`, 'refuted']),
    ['two-frame rule', 'unrefuted'],
  ]);
});

test("a slip that only restoration's search meets refutes the second player's weak mastery too", async () => {
  const move = (history) => {
    const [before, board] = [history.at(-2) ?? [], history.at(-1)];
    const held = before.filter((size) => size > 0);
    const slips = new Set(held).size === 3 && held.length === 3 && before[0] === 15 && board[0] === 15;
    const right = twoFrame.move(history);
    return slips ? { heap: 0, to: right.heap === 0 && right.to === 0 ? 1 : 0 } : right;
  };
  const { restoration, weakAsSecond } = await scoreInPlay({ ...twoFrame, move }, 20);
  expect(restoration.verdict).toBe('refuted');
  expect(weakAsSecond).toMatchObject({ verdict: 'refuted', passed: '200', foundBy: 'restoration' });
});
