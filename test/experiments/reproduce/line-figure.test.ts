import { join } from 'node:path';
import { expect, test } from 'vitest';
import { drawFigure, figureHtml } from '../../../experiments/output/figure.js';
import { lineFigure } from '../../../experiments/reproduce/line-figure.js';
import { writeStored } from '../../../src/io/files.js';
import { scratch } from '../../helpers.js';
import { cutOffLabels, openPage } from '../output/browser.js';

test('both legends fit a phone, and a legend that does not is noticed', async () => {
  const points = ['repeats needed', 'upper bound', 'lower bound'].flatMap((series) =>
    ['computed', 'paper'].flatMap((source) => [1, 2].map((x) => ({ series, source, x, y: x }))),
  );
  const figure = lineFigure({ name: 'a', title: 'A', caption: '', x: { title: 'x' }, y: { title: 'y' }, points });
  const inOneRow = { ...figure, spec: { ...figure.spec, config: { legend: { columns: 3, layout: {} } } } };
  const path = join(scratch(), 'page.html');
  writeStored(path, figureHtml(await drawFigure(figure)).markup);
  const { page } = await openPage(path);
  expect(await cutOffLabels(page)).toEqual([]);
  await page.setContent(figureHtml(await drawFigure(inOneRow)).markup);
  expect(await cutOffLabels(page)).toContain('lower bound');
});
