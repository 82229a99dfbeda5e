import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { claimFile, inspectSweep, readClaim, readPlan, readRecord } from '../../../../experiments/sweep/folder.js';
import { learningCurve, panelsOf } from '../../../../experiments/sweep/report/figures.js';
import { findingsOf } from '../../../../experiments/sweep/report/findings.js';
import { reportSweep } from '../../../../experiments/sweep/report/report.js';
import { summarise } from '../../../../experiments/sweep/report/summary.js';
import {
  accuracyTables,
  masteryTables,
  outcomeTable,
  witnessTables,
} from '../../../../experiments/sweep/report/tables.js';
import { planSweep } from '../../../../experiments/sweep/sweep.js';
import { writeStored } from '../../../../src/io/files.js';
import { expectRefusal, nimgymJson, ROOT, scratch } from '../../../helpers.js';
import { cutOffLabels, openPage } from '../../output/browser.js';
import { expectTablesCompile } from '../../output/latex.js';
import { FIXTURE, madeUpSweep } from './made-up.js';

const reference = JSON.parse(readFileSync(join(ROOT, 'test/fixtures/statistics.json'), 'utf8'));
const read = (out, name) => readFileSync(join(out, 'report', name), 'utf8');
const csv = (out, name) => parse(read(out, name), { columns: true });
const SCORE = { accuracy: { heaps: [20] }, mastery: [{ heaps: 2, method: 'exact', only: 'strong' }] };

function rowsOf(spec, fate) {
  const out = madeUpSweep({ score: SCORE, ...spec }, fate);
  const plan = readPlan(out);
  const rows = summarise(plan, inspectSweep(out, plan).runs, 0);
  const [outcomes, accuracy, mastery] = [outcomeTable(plan, rows), accuracyTables(rows)[0], masteryTables(rows)[0]];
  return { rows, outcome: outcomes.rows[0], accuracy, mastery: mastery.rows[0].at(-1) };
}

test.each(reference.rates)(
  '$passed successes of $total have the interval that scipy gives',
  ({ passed, total, interval }) => {
    const out = madeUpSweep({ seeds: 2, score: SCORE }, ({ seed }) => ({ rate: seed === 0 ? 1 : 0.5 }));
    const [good, poor] = inspectSweep(out, readPlan(out)).runs;
    const runs = Array.from({ length: total }, (_, i) => (i < passed ? good : poor));
    const rows = summarise(readPlan(out), runs, 0);
    const expected = { passed, total, interval: interval.map((end) => expect.closeTo(end, 9)) };
    expect(rows[0]).toMatchObject({ succeeded: expected, proved: expected });
  },
);

test('a failed run counts against the rates, and an unfinished one is only counted', () => {
  const { outcome } = rowsOf({ seeds: 4 }, ({ seed }) => [{ rate: 1 }, { rate: 0.99 }, { error: 'broke' }][seed]);
  expect(outcome.slice(2)).toEqual(['2', '1', '1', '0', '2/3 [9.4, 99.2]', '1/3 [0.8, 90.6]', '1 proved, 1 refuted']);
});

test('a perfect sample is no proof, and its 100% is marked once a run is refuted', () => {
  const { outcome, accuracy, mastery } = rowsOf({ seeds: 5 }, ({ seed }) => ({
    rate: 1,
    verdict: seed ? 'proved' : 'refuted',
  }));
  expect(outcome.slice(6, 8)).toEqual(['5/5 [47.8, 100.0]', '4/5 [28.3, 99.5]']);
  expect(accuracy.rows[0][2]).toBe('100%† (all equal)');
  expect(accuracy.caption).toContain('† marks');
  expect(mastery).toBe('100%† (all equal); 4 proved, 1 refuted');
});

test('a sample with no error is called proved where the run is, and only on the width that is proved', () => {
  const mastery = [2, 1].map((bits) => ({ heaps: 20, bits, method: 'sampled', only: 'strong' }));
  const fate = ({ seed }) => ({ rate: 1, sampled: 'unrefuted', verdict: seed ? 'proved' : 'undecided' });
  const { rows } = rowsOf({ seeds: 3, score: { ...SCORE, mastery } }, fate);
  expect(masteryTables(rows).map((table) => table.rows[0].at(-1))).toEqual([
    '100% (all equal); 2 proved, by the proof for any number of heaps, 1 unrefuted',
    '100% (all equal); 3 unrefuted',
  ]);
});

test('the findings name what is proved and both ends of the main score, and claim nothing of an empty sweep', () => {
  const groups = ['good', 'lucky', 'poor'].map((name) => ({ name }));
  const fates = { good: { rate: 1 }, lucky: { rate: 1, verdict: 'refuted' }, poor: { rate: 0.25 } };
  const [proofs, scores] = findingsOf(rowsOf({ seeds: 2, groups }, ({ group }) => fates[group]).rows);
  expect(proofs).toBe(
    'Proved perfect on any number of heaps of 2 bits: good (2 of 2 runs). No run is proved for any number of heaps in lucky and poor.',
  );
  expect(scores).toMatch(/20 heaps.*highest.*100%.* good.*100%†.* lucky.*lowest.*25.0%.* poor.*† marks/);
  expect(findingsOf(rowsOf({}, () => fates.poor).rows)[0]).toMatch(/^No run is proved/);
  expect(findingsOf(rowsOf({}, () => null).rows)).toEqual([expect.stringMatching(/^No run is done/)]);
});

test('refuted runs are counted with the lengths of their witnesses', () => {
  const fate = ({ seed }) => ({
    rate: 1,
    verdict: seed < 3 ? 'refuted' : 'undecided',
    witnessHeaps: [15_000, 9, 80][seed],
  });
  const [{ rows }] = witnessTables(rowsOf({ seeds: 4 }, fate).rows);
  expect(rows[0].slice(2)).toEqual(['0/4 [0.0, 60.3]', '3/4 [19.4, 99.4]', '9', '80', '15,000']);
  expect(witnessTables(rowsOf({}, () => ({ rate: 1 })).rows)).toEqual([]);
});

test('a lead comes with the intervals that overlap it', () => {
  const fate = ({ group, seed }) => ({ rate: { wide: 0.2 + 0.2 * seed, near: 0.5, far: 0.1 }[group] });
  const { rows } = rowsOf({ seeds: 5, groups: ['wide', 'near', 'far'].map((name) => ({ name })) }, fate);
  expect(findingsOf(rows)[1]).toMatch(/for wide, but its interval overlaps with 50.0% \(all equal\) for near\. /);
});

test.each([
  { groups: [1, 1, 1, 1, 1, 1], sizes: [6] },
  { groups: [1, 1, 1, 1, 1, 1, 1, 1], sizes: [4, 4] },
  { groups: [5, 3], sizes: [5, 3] },
  { groups: [8], sizes: [6, 2] },
  { groups: Array(40).fill(1), sizes: Array(6).fill(6), undrawn: 4 },
])('groups of $groups conditions are drawn in figures of $sizes', ({ groups, sizes, undrawn = 0 }) => {
  const rows = groups.flatMap((size, group) => Array(size).fill({ condition: { group }, finished: [{}] }));
  const drawn = panelsOf(rows);
  expect(drawn.panels.map((panel) => panel.length)).toEqual(sizes);
  expect(drawn.undrawn).toBe(undrawn);
});

test('one seed shows no interval, and a mean of some runs says so', () => {
  expect(rowsOf({ seeds: 1 }, () => ({ rate: 0.25 })).accuracy.rows[0][2]).toBe('25.0% (one seed)');
  const { mastery } = rowsOf({ seeds: 3 }, ({ seed }) => ({ rate: 0.5, verdict: seed ? 'refuted' : 'undecided' }));
  expect(mastery).toBe('50.0% (all equal) from 2 of 3 runs; 2 refuted, 1 undecided');
});

test('a network with no finite state has no proof rate, unless it was meant to be rounded', () => {
  expect(rowsOf({}, () => ({ rate: 1, refused: 'no machine' })).outcome[7]).toBe('–');
  const unrounded = { rate: 1, refused: 'no machine', outcome: { notRounded: 'too many states' } };
  expect(rowsOf({}, () => unrounded).outcome[7]).toBe('0/1 [0.0, 97.5]');
});

test('scores by different methods or sample sizes never share a table', () => {
  const other = { accuracy: { heaps: 20, samples: 7 }, mastery: [{ heaps: 2, method: 'sampled' }] };
  const { rows } = rowsOf({ groups: [{ name: 'a' }, { name: 'b', score: other }] }, () => ({ rate: 1 }));
  const names = (table) => table.rows.map(([name]) => name);
  expect([...accuracyTables(rows), ...masteryTables(rows)].map(names)).toEqual([['a'], ['b'], ['a'], ['b']]);
});

test('a learning curve holds the last value of a run that has ended, and never looks ahead', () => {
  const short = { tokens: [10, 20], accuracy: [0, 1] };
  const long = { tokens: [5, 30, 49], accuracy: [0.2, 0.4, 0.6] };
  const points = new Map(learningCurve([short, long], 0).map(({ x, iqm, n }) => [x, [iqm, n]]));
  expect([10, 19, 20, 29, 30, 49].map((x) => points.get(x))).toEqual(
    [0.1, 0.1, 0.6, 0.6, 0.7, 0.8].map((iqm) => [expect.closeTo(iqm, 9), 2]),
  );
});

test('of 1,000 runs a damaged one is named and left out, and the rest is reported', async () => {
  const { values, iqm } = reference.means.find((known) => known.values.length === 200);
  const out = madeUpSweep({ seeds: 200, grid: { units: [1, 2, 3, 4, 5] }, score: SCORE }, ({ seed }) => ({
    rate: values[seed],
  }));
  writeFileSync(join(out, 'results/units-2-seed-7.json'), '{"format": "nimgym-sweep-res');
  const { counts, leftOut, summary, page } = await nimgymJson(['report', out]);
  expect(counts).toMatchObject({ done: 999, damaged: 1 });
  expect(leftOut).toEqual([{ id: 'units-2-seed-7', status: 'damaged', problem: expect.stringMatching(/is damaged/) }]);
  expect(readFileSync(page, 'utf8')).toContain('units-2-seed-7 damaged');
  const means = summary.filter(({ metric }) => metric === 'accuracy');
  expect(means.map(({ n }) => n)).toEqual([200, 199, 200, 200, 200]);
  expect(means[0].value).toBeCloseTo(iqm, 12);
  expect(csv(out, 'runs.csv')).toHaveLength(1000);
  expect(csv(out, 'scores.csv')).toHaveLength(999 * 3);
});

test('a result that is newer, out of range or of another run is left out too', () => {
  const out = madeUpSweep({ seeds: 4, score: SCORE }, () => ({ rate: 1 }));
  const path = (seed) => join(out, `results/self-play-seed-${seed}.json`);
  const edit = (seed, from, to) => writeFileSync(path(seed), readFileSync(path(seed), 'utf8').replace(from, to));
  edit(0, '"version":1', '"version":4');
  edit(1, '"rate":1', '"rate":7');
  copyFileSync(path(3), path(2));
  expect(inspectSweep(out, readPlan(out)).runs.map(({ problem }) => problem)).toEqual([
    expect.stringMatching(/format version 4/),
    expect.stringMatching(/is damaged: scores.0.accuracy.rate/),
    expect.stringMatching(/seed is 3 there and 2 here/),
    null,
  ]);
});

test("the page shows the baseline on each plot, keeps users' text as text and fits a phone", async () => {
  const name = '=1+1 <img src=x onerror=alert(1)> 50% a_b';
  const groups = [{ name }, { name: 'failing' }, { name: 'never started' }];
  const fate = ({ group, seed }) => ({ [name]: { rate: seed / 2 }, failing: { error: '<b>broke</b>' } })[group];
  const out = madeUpSweep(
    { title: name, question: name, answer: 'Unfounded.', notes: `Tuned for ${name}.`, seeds: 3, groups, score: SCORE },
    fate,
  );
  const { page, faults } = await openPage((await reportSweep(out)).page, { viewport: { width: 375, height: 700 } });
  expect(await page.locator('h1').textContent()).toBe(name);
  const text = await page.locator('main').textContent();
  for (const line of [
    '9 runs: 3 done, 3 failed, 3 unfinished',
    `Tuned for ${name}.`,
    'Failed: training or scoring ended in an error',
    'Damaged: its result cannot be read',
    'failed: <b>broke</b>',
    'never started unfinished: seed 0, 1, 2',
  ]) {
    expect(text).toContain(line);
  }
  expect(await page.evaluate(() => [...document.images].map((image) => image.naturalWidth > 0))).toEqual([true, true]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(375);
  expect(await page.locator('main > p').first().textContent()).toBe(`Question. ${name}`);
  expect(text).not.toContain('Unfounded.');
  expect(await page.locator('a[href="report/summary.csv"], nav a[href="#costs"], #term-feed').count()).toBe(3);
  expect(await page.locator('thead').allTextContents()).not.toContainEqual(expect.stringContaining('accuracy'));
  // The keyboard reaches every link, table and list of hashes, and opens the last.
  const stops = await page
    .locator('a, summary, [tabindex="0"]')
    .evaluateAll((all) => all.findLastIndex(({ tagName }) => tagName === 'SUMMARY') + 1);
  for (let i = 0; i < stops; i++) await page.keyboard.press('Tab');
  await page.evaluate(() => document.activeElement.tagName === 'SUMMARY' || Promise.reject(new Error('not reached')));
  await page.keyboard.press('Enter');
  expect(await page.locator('details[open] li').count()).toBe(3);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(375);
  expect(await cutOffLabels(page)).toEqual([]);
  expect(faults).toEqual([]);
  expect(Number(csv(out, 'by-heaps.csv')[0].trainedTo)).toBeGreaterThan(0);
  for (const figure of ['by-heaps', 'learning']) {
    const svg = read(out, `${figure}.svg`);
    expect(svg.replace(/<[^>]*>\s*<tspan[^>]*>/g, ' ')).toMatch(/Dotted: chance\..*Dashed: replay/s);
    for (const dashes of ['2,3', '6,4']) expect(svg).toContain(`stroke-dasharray="${dashes}"`);
    expect(csv(out, `${figure}.csv`)[0]).toMatchObject({ chance: expect.stringMatching(/^0\.\d/), replay: '1' });
  }
  expect(csv(out, 'runs.csv')[0].condition).toBe(`'${name}`);
  expect(read(out, 'outcomes.tex')).toContain('50\\% a\\_b');
  expect(read(out, 'mastery.tex')).toContain(`tab:${basename(out)}-mastery`);
  await expectTablesCompile(out);

  const part = await reportSweep(out, { only: ['NEVER'] });
  expect(part.counts).toMatchObject({ done: 0, unfinished: 3 });
  expect(readFileSync(part.page, 'utf8')).toContain('leaves out 2 conditions');
  expect(existsSync(join(out, 'report/learning.svg'))).toBe(false);
});

test('figures over widths are named for the weights that they show, and none outlives its report', async () => {
  const score = { accuracy: { heaps: [4], bits: [2, 8] }, unrounded: true };
  const spec = { seeds: 1, settings: { method: 'self-play', network: 'bitwise' }, score };
  const out = madeUpSweep(spec, () => ({ rate: 1 }));
  writeStored(join(out, 'report/by-width-unrounded-2.pdf'), '');
  await reportSweep(out);
  const title = (name) => JSON.parse(read(out, `${name}.json`)).title;
  expect(['by-width', 'by-width-unrounded'].map(title)).toEqual([
    'Accuracy against width',
    'Accuracy against width, before rounding',
  ]);
  expect(existsSync(join(out, 'report/by-width-unrounded-2.pdf'))).toBe(false);
});

test('heap counts that crowd an axis cost only their own labels', async () => {
  const score = { accuracy: { heaps: [4, 8, 12, 13, 14, 16, 20, 100] } };
  const out = madeUpSweep({ seeds: 1, score }, () => ({ rate: 1, outcome: { heaps: 12 } }));
  await reportSweep(out);
  const shown = [...read(out, 'by-heaps.svg').matchAll(/opacity="1">(\d+)</g)].map(([, label]) => Number(label));
  expect(shown).toEqual([4, 8, 12, 14, 16, 20, 100]);
});

test('the stored files of version 1 still open, and need no model', async () => {
  expect(planSweep(join(FIXTURE, 'sweep.yaml'), { out: FIXTURE }).counts.done).toBe(2);
  const out = scratch();
  const { runs } = await reportSweep(FIXTURE, { out });
  expect(csv(out, 'runs.csv').map((row) => Number(row['last.loss']))).toEqual(
    runs.map(({ result }) => result.trained.curve.loss.at(-1)),
  );
  expect(readRecord('array', join(FIXTURE, 'array.json')).runs[0].id).toBe('method-self-play-seed-0');
  writeStored(claimFile(out, 'one'), readFileSync(join(FIXTURE, 'run.json')));
  expect(readClaim(out, 'one').costs).toEqual(runs[1].result.costs);
});

test('the stored files of version 2 open, with their rules and widths', () => {
  const out = join(ROOT, 'test/fixtures/sweep-v2');
  const [{ status, result }] = inspectSweep(out, readPlan(out)).runs;
  expect([status, result.scores[0]]).toMatchObject(['done', { rules: 'misere', bits: 3, accuracy: { rate: 1 } }]);
  expect(readRecord('run', join(out, 'run.json')).trained).toBe(true);
  expect(readRecord('array', join(out, 'array.json')).runs[0].config.rules).toBe('misere');
});

test('the page warns of budgets that differ or were not spent, and the logged accuracy is summarised', async () => {
  const spec = { answer: 'Neither.', grid: { tokens: [1e6, 2e6] }, score: { accuracy: null } };
  const { page, summary, runs } = await reportSweep(
    madeUpSweep(spec, () => ({ rate: 1, outcome: { stopped: 'limit' } })),
  );
  expect(readFileSync(page, 'utf8')).toMatch(
    /Neither.*not all have the same token budget.*budget ended training.*limit on steps ended 2 runs/s,
  );
  expect(summary.find(({ kind }) => kind === 'logged').value).toBe(runs[0].result.trained.curve.accuracy.at(-1));
});

test('a folder that holds no sweep is refused', async () => {
  await expectRefusal(['report', scratch()], /holds no sweep.json/);
  await expect(reportSweep(FIXTURE, { folder: 'x' })).rejects.toThrow(/reportSweep has no option "folder"/);
});
