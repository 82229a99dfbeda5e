import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lineFigure } from '../../../experiments/output/chart.js';
import { drawFigure, writeFigure } from '../../../experiments/output/figure.js';
import { writeStored } from '../../../src/io/files.js';
import { scratch } from '../../helpers.js';
import { cutOffLabels, openPage } from './browser.js';

test('both legends fit a phone, and a legend that does not is noticed', async () => {
  const points = ['repeats needed', 'upper bound', 'lower bound'].flatMap((series) =>
    ['computed', 'paper'].flatMap((source) => [1, 2].map((x) => ({ series, source, x, y: x }))),
  );
  const figure = lineFigure({
    name: 'a',
    title: 'A',
    caption: '',
    x: { field: 'x', title: 'x' },
    y: { field: 'y', title: 'y' },
    series: 'series',
    source: 'source',
    data: points,
  });
  const inOneRow = { ...figure, spec: { ...figure.spec(360), config: { legend: { columns: 3, layout: {} } } } };
  const path = join(scratch(), 'page.html');
  writeStored(path, (await writeFigure(scratch(), figure)).markup);
  const { page } = await openPage(path);
  expect(await cutOffLabels(page)).toEqual([]);
  await page.setContent((await writeFigure(scratch(), inOneRow)).markup);
  expect(await cutOffLabels(page)).toContain('lower bound');
});

test('ticks far apart on a linear axis are whole numbers', async () => {
  const [x, y] = [
    { field: 'x', title: 'x', ticks: [4, 30] },
    { field: 'x', title: 'y' },
  ];
  const { svg } = await drawFigure(lineFigure({ data: [{ x: 4 }, { x: 30 }], x, y }));
  expect(svg).not.toContain('e+1<');
  expect(svg.match(/>30</g)).toHaveLength(2);
});
