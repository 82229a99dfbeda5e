import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { BOUTON } from '../../../agents/constructed/bitwise.js';
import { loadAgent } from '../../../agents/load.js';
import { playSection } from '../../../experiments/compare/play/page.js';
import { compare } from '../../../experiments/index.js';
import { writePage } from '../../../experiments/output/page.js';
import { modelAgent } from '../../../src/model/model.js';
import { exportMachine } from '../../../src/model/tabulate.js';
import { scratch } from '../../helpers.js';
import { cutOffLabels, openPage } from '../output/browser.js';

test('a person plays the machines of a report, offline, on a phone and by keyboard alone', async () => {
  // It prefers the bids that raise a heap, so the page is seen to play the tables and not the solution.
  const perverse = modelAgent({ ...BOUTON, heap: { ...BOUTON.heap, score: [1, 0] } }, '</script>"x');
  const out = scratch();
  const { agents } = await compare({
    out,
    agents: ['learned', 'bitwise', perverse],
    family: { heaps: 2 },
    curveHeaps: 2,
    samples: 20,
    budget: 100_000,
  });
  const { page, faults } = await openPage(join(out, 'report.html'), { viewport: { width: 360, height: 700 } });
  const text = (id) => page.textContent(`#play-${id}`);
  const rows = () =>
    page
      .locator('#play-bids :is(tbody,tfoot) tr')
      .evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent).join(' ')));
  async function fill(...values) {
    for (const [i, value] of values.entries()) {
      await page.keyboard.press('Control+A');
      await page.keyboard.insertText(value);
      await page.keyboard.press(i < values.length - 1 ? 'Tab' : 'Enter');
    }
  }
  async function start(opponent, board, side) {
    await page.selectOption('#play-opponent', { index: opponent });
    await page.fill('#play-board', board);
    await page.press(`#play-${side}`, 'Enter');
  }

  await page.click('#play-first');
  expect(await text('status')).toContain('A new game against learned');

  await start(1, '(3, 4, 12)', 'second');
  expect(await text('status')).toMatch(/It set heap 2 from 12 to 7\. Your move on \(3,4,7\): you lose against/);
  expect(await rows()).toEqual(['0 3 8 0 0011', '1 4 15 0 0100', '2\u00a0✓ 12 7 1 1100', 'Column states 1011']);
  for (const [move, cause] of [
    [['3', '0'], /no heap 3/],
    [['0', '3'], /heap 0 holds 3, and a move must leave fewer/],
    [['0', 'x'], /"x" is not a number/],
  ]) {
    await fill(...move);
    expect(await text('illegal')).toMatch(cause);
    await page.keyboard.press('Shift+Tab');
  }
  await fill('2', '0');
  expect([await text('status'), await text('illegal')]).toEqual([
    expect.stringMatching(/It set heap 1 from 4 to 3/),
    '',
  ]);
  await fill('0', '0');
  expect(await text('status')).toMatch(/You have no move\. It wins\.$/);
  expect(await text('bids')).toContain('Those states are the nim-sum, 3, in binary');
  await page.keyboard.press('Enter');
  expect([await text('status'), await text('illegal')]).toEqual([expect.stringMatching(/It wins\.$/), '']);
  await page.click('#play-undo');
  expect(await text('status')).toMatch(/Your move on \(3,3,0\)/);

  // Neither a mistyped board nor another choice of opponent ends the game, and a double click is one move.
  await start(0, '3, 4, 1,000', 'first');
  expect(await text('fault')).toMatch(/may be one number or two/);
  await page.click('#play-heaps button');
  await page.keyboard.insertText('2');
  await page.dblclick('#play-submit');
  expect([await text('status'), await text('illegal')]).toEqual([expect.stringMatching(/Your move on \(2,2,0\)/), '']);

  const fifty = Array.from({ length: 50 }, (_, i) => i + 1);
  await start(1, `0×44,${fifty}`, 'second');
  expect((await rows()).map((row) => Number.parseInt(row, 10)).slice(0, -1)).toEqual(fifty.map((size) => size + 43));
  expect(await page.locator('#play-heaps button').last().textContent()).toBe('heap 93 has 50');
  await fill('93', '0');
  const reply = await page.locator('#play-status').boundingBox();
  expect([reply.y >= 0, reply.y + reply.height <= 700]).toEqual([true, true]);

  await start(1, '5', 'first');
  await fill('0', '0');
  expect(await text('status')).toMatch(/It has no move\. You win\.$/);

  await start(1, `${'1,'.repeat(500)}1073741823`, 'second');
  expect(await text('status')).toContain('It set heap 500 from 1073741823 to 0');
  expect((await rows()).at(-2)).toMatch(/^500.✓/);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  await start(1, '0,2,2', 'second');
  expect(await text('status')).toMatch(/the page sets heap 1 from 2 to 1\. Your move on \(0,1,2\): you can force/);
  expect(await text('bids')).toMatch(/^[^✓]*✗\) is no legal move[^✓]*$/);

  await start(2, '1,2', 'second');
  expect(await text('status')).toContain('It tries to set heap 0 from 1 to 2, which is illegal. You win.');
  await start(0, '1,2,4', 'second');
  expect(await text('status')).toContain('It set heap 2 from 4 to 3');
  for (const [board, cause] of [
    ['1,16', /at most 15 stones/],
    ['0,0', /no move/],
    ['1,-2', /negative/],
  ]) {
    await start(0, board, 'first');
    expect(await text('fault')).toMatch(cause);
  }
  expect(await cutOffLabels(page)).toEqual([]);
  expect(faults).toEqual([]);

  const { data } = JSON.parse(readFileSync(join(out, 'figures/accuracy-by-width.json'), 'utf8'));
  const cell = (agent, bits) => data.find((datum) => datum.agent === agent && datum.bits === bits);
  expect([cell('learned', 4), cell('learned', 6), cell('bitwise', 30)]).toMatchObject([
    { rate: 1, trained: true },
    { rate: null, trained: false },
    { rate: 1, trained: false },
  ]);
  expect(agents.map(({ everyBoard }) => everyBoard?.verdict)).toEqual([undefined, 'proved', undefined]);
  expect(agents[0].producedBy.modelHash).toMatch(/^[\da-f]{64}$/);
  expect(await page.textContent('main')).toContain(agents[0].producedBy.modelHash);

  // Under other rules the page judges moves and the end by those.
  for (const [rules, board, move, story] of [
    ['misere', '3', ['0', '0'], /It has no move\. It wins\.$/],
    ['subtract:2,3', '4', ['0', '1'], /It has no move\. You win\.$/],
    ['subtract:2,3', '4', ['0', '3'], /do not let you set heap 0 from 4 to 3/],
  ]) {
    const machine = exportMachine(await loadAgent('optimal', { rules }), 3, rules);
    const path = join(out, 'other.html');
    writePage(path, { title: rules, ...playSection([{ result: { agent: 'optimal' }, inside: machine }], rules) });
    await page.goto(pathToFileURL(path).href);
    await start(0, board, 'first');
    await fill(...move);
    expect((await text('illegal')) || (await text('status'))).toMatch(story);
  }
});
