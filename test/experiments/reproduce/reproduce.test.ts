import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { rolloutOutcome } from '../../../agents/constructed/rollout.js';
import { twoFrame } from '../../../agents/constructed/two-frame.js';
import { writeCheckpoint } from '../../../agents/learned/files/run-folder.js';
import { errorTally } from '../../../agents/learned/methods/restoration/restoration.js';
import { parseConfig } from '../../../agents/learned/methods.js';
import { firstWeights } from '../../../agents/learned/models/mlp.js';
import { prefixed } from '../../../agents/learned/trainer.js';
import { atLeast, atMost, between, share, writeFindings } from '../../../experiments/reproduce/findings.js';
import { reproduce } from '../../../experiments/reproduce/index.js';
import * as restoration from '../../../experiments/reproduce/restoration.js';
import { errorsByFirstHeap } from '../../../experiments/reproduce/restoration-mastery.js';
import * as shootout from '../../../experiments/reproduce/shootout.js';
import { isWinning } from '../../../src/solution/solution.js';
import { expectRefusal, nimgym, nimgymJson, ROOT, scratch } from '../../helpers.js';
import { expectTablesCompile } from '../output/latex.js';

const failed = (checks) => checks.filter((check) => !check.passed).map((check) => check.what);

describe('the command', () => {
  test('lists the names', async () => {
    const names = (await nimgymJson(['reproduce', '--list'])).map(({ name }) => name);
    expect(names).toEqual(['trace', 'circuits', 'barrier', 'bounds', 'restoration', 'seeds', 'shootout', 'headline']);
  });

  test('writes every kind of file, and passes its checks', async () => {
    const out = scratch();
    const { results } = await nimgymJson(['reproduce', 'TRACE', 'circuits', 'trace', '--check', '--out', out]);
    expect(results.map(({ name, passed }) => [name, passed])).toEqual([
      ['trace', true],
      ['circuits', true],
    ]);
    for (const result of results) {
      const kinds = new Set(readdirSync(join(out, result.name)).map((file) => file.split('.')[1]));
      expect([...kinds].sort()).toEqual(['csv', 'html', 'json', 'md', 'pdf', 'png', 'svg', 'tex']);
      expect(JSON.parse(readFileSync(join(out, result.name, 'results.json'), 'utf8'))).toMatchObject(result);
    }
    // The paper bounds neither the depth nor the layers of board storage.
    expect(results[1].checks.filter(({ what }) => /^board-storage-net: (layers|Boolean)/.test(what))).toEqual([]);
    expect(readFileSync(join(out, 'circuits/index.html'), 'utf8')).toMatch(/<\/h1>\s*<p><strong>Up to N = 64 heaps/);
    await expectTablesCompile(out);
  });

  test('keeps results of another scale, and damaged ones, unless forced', async () => {
    const out = scratch();
    const stored = join(out, 'trace/results.json');
    mkdirSync(join(out, 'trace'));
    cpSync(join(ROOT, 'test/fixtures/reproduction-v1.json'), stored);
    await expectRefusal(['reproduce', 'circuits', 'trace', '--scale', 'paper', '--out', out], /another scale.*--force/);
    expect(existsSync(join(out, 'circuits'))).toBe(false);
    writeFileSync(stored, '{"format":');
    await expect(reproduce({ names: ['trace'], out })).rejects.toThrow(/results\.json is damaged/);
    await nimgymJson(['reproduce', 'trace', '--out', out, '--force']);
  });

  test.each([
    [['figure1'], /unknown name "figure1"/],
    [['--scale', 'huge'], /quick, paper/],
    [['trace', '--so-far'], /seeds alone/],
    [['restoration', '--so-far'], /no finished epoch/],
  ])('refuses %j', (args, pattern) => expectRefusal(['reproduce', ...args, '--out', scratch()], pattern));

  test('calls unfinished runs unfinished, and --check then exits 1', async () => {
    const out = scratch();
    for (const [name, frames] of [
      ['one-frame', 1],
      ['two-frame', 2],
    ]) {
      const config = parseConfig({ method: 'restoration', frames, heaps: 10, examples: 200_000, epochs: 30 });
      const metrics = [{ step: 313, epoch: 1, validation: 0.1, test: 0.1, ...errorTally(4).counts, tested: 20_000 }];
      const tensors = prefixed('weights/', firstWeights(config));
      writeCheckpoint(join(out, 'restoration/runs', name), { config, metrics, state: { steps: 500 }, tensors });
    }
    const { exitCode, stdout, stderr } = await nimgym([
      'reproduce',
      'restoration',
      '--so-far',
      '--check',
      '--json',
      '--out',
      out,
    ]);
    const [result] = JSON.parse(stdout).results;
    expect([exitCode, result.passed, result.ours.finished]).toEqual([1, false, false]);
    expect(result.title).toMatch(/unfinished at 1 .* of 30 epochs/);
    expect(stderr).toMatch(/outside the tolerance: restoration: Epochs run/);
  });
});

test('a check fails outside its tolerance, and when nothing was measured', () => {
  const checks = [
    between('in', 2, 1, 3),
    atLeast('low', 0.9, 1),
    atMost('high', 2, 1),
    atMost('none', undefined, 1),
    atMost('nan', Number.NaN, 1),
    atMost('most of none', Math.max(), 1),
  ];
  expect(failed(checks)).toEqual(['low', 'high', 'none', 'nan', 'most of none']);
  expect([0.999996, 1, 0.123456].map((value) => share(value))).toEqual([0.999996, 1, 0.12346]);
});

describe('restoration', () => {
  const curve = (accuracy) =>
    Array.from({ length: 200 }, (_, i) => ({
      epoch: i + 1,
      validation: accuracy(i + 1),
      test: accuracy(i + 1),
      errors: 100,
      lowestBitOnly: 100,
    }));
  const staged = curve((epoch) => (epoch === 1 ? 0.21 : epoch < 40 ? 0.54 : 1));
  const flat = curve(() => 0.08);

  test("the checks accept the paper's curves and catch others", () => {
    const failures = (one, two) => failed(restoration.restorationChecks({ one, two }, 200, 'paper'));
    expect(failures(flat, staged)).toEqual([]);
    expect(failures(staged, staged)).toEqual(['One frame: highest test accuracy']);
    expect(
      failures(
        flat,
        curve((epoch) => (epoch === 1 ? 0.21 : 1)),
      ),
    ).toEqual([expect.stringMatching(/plateau/)]);
    expect(failures(flat, staged.slice(0, 199))).toEqual([
      'Epochs run, two frames',
      expect.stringMatching(/epoch 200/),
    ]);
  });

  test('errors are put with the first heap that they follow', async () => {
    const blind = { ...twoFrame, move: (history) => (history[0][0] === 15 ? null : twoFrame.move(history)) };
    const { full, other } = await errorsByFirstHeap(blind, 5, 1600);
    expect([full.errors, other.errors, full.tested + other.tested]).toEqual([full.tested, 0, 1600]);
    expect(Math.abs(full.tested - 100)).toBeLessThan(30);
  });

  test("reports its own runs, with the paper's values apart", async () => {
    const job = { scale: 'paper', folder: scratch() };
    const findings = await restoration.run(job, { heaps: 6, examples: 500, epochs: 2 }, 50);
    const { ours } = await writeFindings('restoration', job, findings);
    const logged = readFileSync(join(job.folder, 'runs/two-frame/metrics.jsonl'), 'utf8')
      .trim()
      .split('\n')
      .map(JSON.parse);
    expect(ours.twoFrame.epochs).toEqual(logged);
    expect(findings.tables.checkpoints.rows[0]).toEqual([
      1,
      logged[0].test,
      ours.oneFrame.epochs[0].test,
      0.209,
      '0.075 to 0.081',
    ]);
    expect(ours.masteries[0].restoration.witness).not.toBeNull();
    const plotted = findings.figures[1].data.filter(({ series }) => series === 'two frames (ours)');
    expect(plotted.map(({ accuracy }) => accuracy)).toEqual(logged.map((row) => row.test));
    await expectTablesCompile(job.folder);
  });
});

describe('shootout', () => {
  test('exact heads score the theory on a set with every nim-sum equally often', () => {
    const boards = Array.from({ length: 30 }, (_, i) => (i < 15 ? [i + 1] : [i - 15, i - 15]));
    const outcomes = [0, 1, 2, 3].map((head) => boards.map((board) => rolloutOutcome(board, head)));
    expect(shootout.scoreShootouts(boards, outcomes)).toEqual({
      oneHead: { rollouts: 1, accuracy: 23 / 30, recall: 8 / 15 },
      allHeads: { rollouts: 43 / 15, accuracy: 1, recall: 1 },
      agreement: [1, 1, 1, 1],
      channels: [[0], [0, 1], [0, 2], [0, 3]].map((bits) => ({ bits, fit: 1 })),
    });
  });

  test('the test set is balanced', () => {
    expect(shootout.balancedBoards(20, 4, 2000).filter(isWinning)).toHaveLength(1000);
  });

  test('heads that were barely trained fail the check, and exact ones pass', async () => {
    const job = { scale: 'quick', folder: scratch() };
    const { checks } = await writeFindings(
      'shootout',
      job,
      await shootout.run(job, { heaps: 4, examples: 100, epochs: 1, boards: 200 }),
    );
    expect(failed(checks)).toContain('Learned, all heads: accuracy');
    expect(failed(checks).filter((what) => what.startsWith('Exact'))).toEqual([]);
    await expectTablesCompile(job.folder);
  });
});
