import fc from 'fast-check';
import { expect, test } from 'vitest';
import { makeLatex } from '../../../experiments/output/table.js';
import { compile } from './latex.js';

const range = (length) => Array.from({ length }, (_, i) => i);
const named = (...names) => ({
  caption: names.join(' '),
  head: ['Name', 'Score'],
  rows: names.map((name) => [name, 1]),
});

test('names stay text, and a letter that the fonts lack is marked', async () => {
  const names = ['TD(λ) α=0.1 & 50%_#1', '尼姆', '\\input{nowhere}', '[x] --out "a" <b>', 'Søren Gödel'];
  const { faults, text } = await compile(makeLatex(named(...names)));
  expect(faults).toEqual([]);
  // An underscore is drawn as a rule, which has no text.
  expect(text).toMatch(/^ *TD\(λ\) α=0\.1 & 50%.#1 +1$/m);
  for (const shown of ['[U+5C3C][U+59C6]', ...names.slice(2)]) expect(text.normalize()).toContain(shown);
});

test('a wide and long table loses no cell, and each part names its rows', async () => {
  const rows = range(70).map((row) => [`row${row}`, ...range(14).map((column) => `${row}/${column}/123456`)]);
  const table = { caption: 'Large', head: ['Name', ...range(14).map((column) => `Column ${column}`)], rows };
  const { faults, text } = await compile(`${makeLatex(table, 'large')}${makeLatex(named('next'))}`);
  expect(faults).toEqual([]);
  expect(text.match(/\d+\/\d+\/123456/g).sort()).toEqual(rows.flatMap((row) => row.slice(1)).sort());
  for (const [, name, first] of text.matchAll(/^ *(\S+) +(\d+)\/.*$/gm)) expect(name).toBe(`row${first}`);
  expect(text).toContain('Table 2: next');
});

test.each(['10pt', '12pt'])('random tables of any text fit an article of %s', async (size) => {
  const letters = (marks, maxLength) => fc.string({ unit: fc.constantFrom(...marks), maxLength, size: 'max' });
  const ascii = range(95).map((code) => String.fromCharCode(32 + code));
  const cell = fc.oneof(
    fc.nat(),
    letters([...ascii, ...'→≤×†…“”–—λΩéøß²′中😀\n'], 25),
    letters('mwWMD0 ', 60),
    fc.lorem({ maxCount: 25 }),
  );
  const table = fc.integer({ min: 1, max: 12 }).chain((columns) => {
    const row = fc.array(cell, { minLength: columns, maxLength: columns });
    return fc.record({ caption: cell, head: row, rows: fc.array(row, { maxLength: 8 }) });
  });
  const tables = fc.sample(table, { numRuns: 25, seed: 1 }).map((drawn, i) => makeLatex(drawn, `t${i}`));
  expect((await compile(tables.join('\n'), size)).faults).toEqual([]);
});

test('the check catches a table that is too wide, one that is too tall, and a raw letter', async () => {
  const float = (cells) => `\\begin{table}\\begin{tabular}{l}${cells}\\end{tabular}\\end{table}`;
  const { faults } = await compile([float('W'.repeat(50)), float('a\\\\'.repeat(70)), 'λ'].join('\n'));
  expect(faults.join('\n')).toMatch(/Overfull.*Float too large.*Unicode character/s);
});
