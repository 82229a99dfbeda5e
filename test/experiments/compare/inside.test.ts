import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stateGroups, statesFigure, unitGroups, unitsFigure } from '../../../experiments/compare/figures/inside.js';
import { drawFigure } from '../../../experiments/output/figure.js';

const range = (length) => Array.from({ length }, (_, i) => i);
const ones = (value) => [...value.toString(2)].filter((digit) => digit === '1').length;
const parityGates = (bits, mask, sign = 1) => range(2 ** bits).map((size) => sign * (-1) ** ones(size & mask));
const machine = (bits, states, next) => ({
  bits,
  start: 0,
  step: range(states).map((state) => range(2 ** bits).map((row) => next(state, row))),
});

test('of all 256 gate patterns on 3 bits, exactly the 16 parities are read as such', () => {
  const parities = new Map(
    range(8).flatMap((mask) =>
      [1, -1].map((sign) => [
        String(parityGates(3, mask, sign)),
        { xorOf: range(3).filter((bit) => mask & (2 ** bit)), negated: sign < 0 },
      ]),
    ),
  );
  for (const pattern of range(256)) {
    const gates = range(8).map((size) => (pattern & (2 ** size) ? -1 : 1));
    expect(unitGroups([gates], 3)).toMatchObject([parities.get(String(gates)) ?? { xorOf: null, negated: false }]);
  }
});

test('the units figure counts and labels what the gates are', () => {
  const signs = [[1, 1, 1, -1], parityGates(2, 3, -1), parityGates(2, 2), parityGates(2, 2), parityGates(2, 0)];
  const { data, caption } = unitsFigure('net', 1, unitGroups(signs, 2));
  expect(data.filter(({ size }) => size === 0).map(({ tracks, units }) => [tracks, units])).toEqual([
    ['never', 1],
    ['b1', 2],
    ['not b0⊕b1', 1],
    ['no XOR', 1],
  ]);
  expect(caption).toMatch(/kept 5 units, of which 3 follow.*marks 1 unit /);
  expect(unitsFigure('net', 1, [])).toBeNull();
});

test('states are paired with the nim-sums that running every short board gives', () => {
  const steps = fc.array(fc.array(fc.nat(2), { minLength: 2, maxLength: 2 }), { minLength: 3, maxLength: 3 });
  fc.assert(
    fc.property(steps, (step) => {
      // There are six pairs, so a board of at most six heaps reaches each that can be reached.
      const boards = range(126).map((code) => [...(code + 2).toString(2).slice(1)].map(Number));
      const ends = (sum) =>
        range(3).filter((state) =>
          boards.some(
            (board) => board.reduce((a, b) => a ^ b) === sum && board.reduce((at, row) => step[at][row], 0) === state,
          ),
        );
      const expected = [0, 1].map((nimSum) => ({
        nimSum,
        own: ends(nimSum).filter((state) => !ends(1 - nimSum).includes(state)),
        shared: ends(nimSum).filter((state) => ends(1 - nimSum).includes(state)),
      }));
      expect(stateGroups({ bits: 1, start: 0, step })).toEqual(expected);
    }),
  );
});

test.each([
  ['an accumulator', machine(2, 4, (state, row) => state ^ row), /4 states comes from exactly one.*no fewer/],
  ['one that also counts', machine(2, 8, (state, row) => state ^ row ^ 4), /8 states comes.*4 states would be enough/],
  ['one that drops a bit', machine(2, 2, (state, row) => state ^ (row & 1)), /2 can come from more than one/],
  ['a wide one', machine(5, 32, (state, row) => state ^ row), /is the count.*32 states comes from exactly one/],
])('the states figure of %s says what is so', async (_, given, claim) => {
  const figure = statesFigure('net', 1, stateGroups(given));
  expect(figure.caption).toMatch(claim);
  expect((await drawFigure(figure)).svg).toMatch(/mark-rect/);
});
