import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reproduce } from '../../../experiments/reproduce/index.js';
import { nimgymJson, scratch } from '../../helpers.js';
import { openPage } from '../output/browser.js';

test('the step-through page, offline from a file and by keyboard alone', async () => {
  const out = scratch();
  await reproduce({ names: ['trace'], out });
  const { page, faults } = await openPage(join(out, 'trace/index.html'), { viewport: { width: 375, height: 700 } });
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const focused = () => page.evaluate(() => document.activeElement.id);
  const after = () => page.locator('#registers td:last-child').allTextContents();
  const outputs = () => page.locator('#outputs li').allTextContents();
  async function type(game) {
    for (let i = 0; i < 12 && (await focused()) !== 'game'; i++) await press('Shift+Tab');
    await press('Control+A', 'Delete');
    await page.keyboard.insertText(game);
    await press('Enter');
  }

  await press('ArrowLeft', ...new Array(5).fill('ArrowRight'));
  expect(await page.textContent('#now')).toBe('Token 6 of 17: 3. Output: none.');
  expect(await after()).toEqual(['replay', '0', '1', 'true', '1', '1', 'heap 0 to 2', 'heap 0 to 2']);
  await page.focus('#next');
  await press('Tab', 'Enter');
  expect(await focused()).toBe('last');
  expect(await outputs()).toEqual([
    'Token 5: summary 1, no diff',
    'Token 9: move heap 0 to 2',
    'Token 13: summary 7, diff 6',
    'Token 17: move heap 1 to 3',
  ]);
  await press('Tab', 'Home', 'ArrowRight');
  expect(await page.textContent('#now')).toMatch(/^Token 2 of 17/);

  // Another game and feed: every step shows what the command line gives.
  const game = '(9, 5, 12) -> (9, 5, 2) -> (9, 0, 2)';
  await type(game);
  await press('Tab', 'Tab', 'ArrowDown', 'Tab');
  const entries = await nimgymJson(['trace', 'replay', '--game', game, '--feed', 'post-move']);
  expect(entries).toHaveLength(25);
  const text = (value) =>
    value === null ? '-' : typeof value === 'object' ? `heap ${value.heap} to ${value.to}` : String(value);
  for (const { state } of entries) {
    expect(await after()).toEqual(Object.values(state).map(text));
    await press('ArrowRight');
  }

  for (const [mistyped, cause] of [
    ['3,4,6 2,x,6', /cell 2: "x" is not a number/],
    ['3,4,6 2,3,6', /move 1 .* is not legal: heaps 0 and 1 both change/],
    ['3,-4', /is negative/],
    ['', /type a game/],
    ['<img/src=x>', /"<img\/src=x>"/],
    ['1,'.repeat(1500), /up to 2,000/],
  ]) {
    await type(mistyped);
    expect(await page.textContent('[role=alert]')).toMatch(cause);
    expect(await page.isVisible('#stepper')).toBe(false);
  }

  // However long the game, the registers are on the screen after each step.
  await type('1,'.repeat(200));
  await page.focus('#next');
  await press('Enter', 'Enter');
  const { top, bottom } = await page.locator('#state').evaluate((state) => state.getBoundingClientRect().toJSON());
  expect([top >= 0, bottom <= 700]).toEqual([true, true]);

  await type('6,3');
  for (const name of await page.locator('#controller option').allTextContents()) {
    await page.selectOption('#controller', name);
    expect(await page.textContent('#setting')).toMatch(new RegExp(`^${name}\\. \\w.{20}`));
    for (const meaning of await page.locator('#meanings dd').allTextContents()) expect(meaning).toMatch(/^[A-Z].*\.$/);
  }
  await page.selectOption('#controller', 'board-storage-net');
  await page.click('#last');
  expect([await page.textContent('[role=alert]'), await outputs()]).toEqual([
    '',
    ['Token 4: summary 5, move heap 0 to 3'],
  ]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(375);
  expect(faults).toEqual([]);

  await page.goto('about:blank');
  await page.goBack();
  expect([await page.inputValue('#controller'), await page.inputValue('#game')]).toEqual(['board-storage-net', '6,3']);
  expect(await page.locator('#registers th').allTextContents()).toEqual(['board', 'acc', 'idx']);
  expect(await page.textContent('#now')).toMatch(/^Token 4 of 4/);

  // A game that was edited and not run is run by the next step, and the step outlasts a link, a reload and Back.
  await page.selectOption('#controller', 'bitwise');
  await page.fill('#game', '1,3,5,7');
  await page.click('#last');
  const lost = /^Token 11 of 11.*move heap 0 to 1 \(an illegal bid; the board is lost anyway\)/;
  expect(await page.textContent('#now')).toMatch(lost);
  await page.click('nav a[href="#checks"]');
  await page.waitForFunction(() => history.state);
  await page.reload();
  expect(await page.textContent('#now')).toMatch(lost);
  await page.goBack();
  expect(await page.textContent('#now')).toMatch(lost);
  expect(await page.title()).not.toContain('replay');

  await page.click('#first');
  await page.locator('#next').evaluate((next) => next.scrollIntoView({ block: 'end' }));
  const place = await page.locator('#next').boundingBox();
  await page.mouse.dblclick(place.x + 9, place.y + 9);
  expect(await page.locator('#next').boundingBox()).toEqual(place);
  expect(await page.textContent('#now')).toMatch(/^Token 3 of 11/);
});
