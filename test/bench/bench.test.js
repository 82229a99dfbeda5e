import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { costsIn } from '../../bench/against.js';
import { figure, median } from '../../bench/measure.js';
import { ROOT } from '../helpers.js';

test('a target is judged on the median, and a run that never finished counts against it', () => {
  expect([median([10, 1, 2]), median([10, 1, 2, 4])]).toEqual([2, 3]);
  expect(figure('a', [9, 1234.5, 2], 's', { most: 10 })).toEqual({
    work: 'a',
    result: '9.00 s (2.00 to 1,230)',
    target: 'at most 10 s',
    met: true,
  });
  expect(figure('a', [9, Infinity, Infinity], 's', { most: 10 }).met).toBe(false);
  expect(figure('a', [0.6, 0.69, 0.9], '×', { least: 0.7 }).met).toBe(false);
});

test('an unknown part is refused with the list of parts', async () => {
  const run = await execa(process.execPath, [join(ROOT, 'dist/bench/main.js'), 'gpu'], { reject: false });
  expect(run).toMatchObject({
    exitCode: 2,
    stdout: '',
    stderr: expect.stringMatching(/unknown part "gpu"; use gru, /),
  });
});

test('times and rates are read back as costs, and nothing else is', () => {
  const rows = [
    figure('slow', [2500], 's'),
    figure('fast', [4], 'k tokens/s'),
    figure('memory', [9], 'MB'),
    figure('ratio', [9], '×'),
    figure('GRU training, PyTorch 2', [9], 'k tokens/s'),
  ];
  const table = rows.map(({ work, result }) => `| ${work} | ${result} | | |`).join('\n');
  expect(Object.fromEntries(costsIn(table))).toEqual({ slow: 2500, fast: 0.25 });
});
