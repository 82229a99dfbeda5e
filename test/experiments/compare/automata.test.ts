import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BOUTON } from '../../../agents/constructed/bitwise.js';
import { automataFigure, besideBouton, paritiesOf } from '../../../experiments/compare/figures/automata.js';
import { drawFigure } from '../../../experiments/output/figure.js';

const range = (length) => Array.from({ length }, (_, i) => i);
const list = (item, length) => fc.array(item, { minLength: length, maxLength: length });
const anyMachine = (columns, heaps) => {
  const table = (most) => list(list(list(fc.nat(most), 2), columns), heaps);
  const start = fc.constant(0);
  return fc.record({
    column: fc.record({ start, step: list(list(fc.nat(columns - 1), 2), columns) }),
    heap: fc.record({ start, step: table(heaps - 1), out: table(1), score: list(fc.nat(3), heaps) }),
  });
};

test("a column state's parities are those of the short columns that end in it", () => {
  // There are six pairs of state and parity, so six heaps reach each that can be reached.
  const columns = range(127).map((code) => [...(code + 1).toString(2).slice(1)].map(Number));
  fc.assert(
    fc.property(anyMachine(3, 1), (machine) => {
      const ends = (state, odd) =>
        columns.some(
          (bits) =>
            bits.reduce((c, x) => machine.column.step[c][x], 0) === state && bits.reduce((a, b) => a ^ b, 0) === odd,
        );
      expect(paritiesOf(machine)).toEqual(range(3).map((state) => [0, 1].filter((odd) => ends(state, odd))));
    }),
  );
});

test("a machine is called Bouton's rule however its states are numbered, and not with one entry changed", () => {
  const { column, heap } = BOUTON;
  const swapped = {
    start: 1,
    step: heap.step.toReversed().map((row) => row.map((next) => next.map((h) => 1 - h))),
    out: heap.out,
    score: [70, -5],
  };
  expect(besideBouton({ column, heap: swapped })).toMatch(/are exactly Bouton's rule/);
  for (const place of range(8)) {
    const out = structuredClone(heap.out);
    out[place >> 2][(place >> 1) & 1][place & 1] ^= 1;
    expect(besideBouton({ column, heap: { ...heap, out } })).not.toMatch(/exactly/);
  }
  expect(
    besideBouton({
      heap,
      column: {
        start: 0,
        step: [
          [0, 1],
          [1, 1],
        ],
      },
    }),
  ).toMatch(/does not always tell its parity/);
});

test('the diagram labels every transition of the heap automaton once, and its name stays text', async () => {
  const [machine] = fc.sample(anyMachine(3, 4), { numRuns: 1, seed: 2 });
  const figure = automataFigure('<b>"net"', 1, machine);
  const { svg, phoneSvg } = await drawFigure(figure);
  const written = [...svg.matchAll(/>\s*((?:c\d,?)+): ([^<]+)</g)].flatMap(([, columns, writes]) =>
    columns.split(',').flatMap((c) => writes.match(/\d\/\d/g).map((write) => `${c} ${write}`)),
  );
  const tables = figure.data.filter(({ automaton }) => automaton === 'heap');
  expect(tables).toHaveLength(3 * 4 * 2 + 8);
  expect(written.sort()).toEqual(tables.map(({ column, bit, out }) => `c${column} ${bit}/${out}`).sort());
  expect(svg).toContain('&#60;b&#62;&#34;net');
  expect(phoneSvg).toMatch(/^<svg [^>]*width="360"/);
  expect(
    automataFigure('large', 1, fc.sample(anyMachine(12, 12), { numRuns: 1, seed: 2, unbiased: true })[0]),
  ).toBeNull();
});
