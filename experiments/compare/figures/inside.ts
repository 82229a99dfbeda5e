// What a rounded network computes, read off its gates and its machine.

import type { Machine, Table } from '../../../src/model/machine.js';
import { counted } from '../../../src/support/errors.js';
import { groupsOf, prose } from '../../../src/support/lists.js';
import { coloured, keyed, ordinal } from '../../output/chart.js';
import { type Figure, PHONE_WIDTH, type Spec } from '../../output/figure.js';
import type { Datum } from '../../output/table.js';
import { COLOURS } from '../../output/theme.js';

/** Units whose gates are the same on every heap size. A gate of -1 flips its unit. */
export interface UnitGroup {
  readonly units: number;
  /** By heap size. */
  readonly gates: readonly number[];
  /** The bits of a heap whose XOR says whether the unit flips; null if no XOR of bits does, negated or not. */
  readonly xorOf: readonly number[] | null;
  /** Whether it flips where that XOR is 0, so that it also tracks whether the heap count is odd. */
  readonly negated: boolean;
}

/** The states that a scan of some board with this nim-sum ends in. */
export interface StateGroup {
  readonly nimSum: number;
  /** Those that no other nim-sum leads to. */
  readonly own: readonly number[];
  readonly shared: readonly number[];
}

export function unitGroups(signs: Table, bits: number): UnitGroup[] {
  const groups = groupsOf(signs, String).map((same) => ({
    units: same.length,
    gates: same[0],
    ...readGates(same[0], bits),
  }));
  const rank = ({ xorOf }: UnitGroup) => xorOf?.reduce((sum, bit) => sum + 2 ** bits + 2 ** bit, 0) ?? 2 ** 30;
  return groups.sort((a, b) => rank(a) - rank(b) || Number(a.negated) - Number(b.negated));
}

/** Size 0 and the powers of two leave one candidate, which must then agree on every size. */
function readGates(gates: readonly number[], bits: number): Pick<UnitGroup, 'xorOf' | 'negated'> {
  const xorOf = Array.from({ length: bits }, (_, bit) => bit).filter((bit) => gates[1 << bit] !== gates[0]);
  const expected = (size: number) => xorOf.reduce((gate, bit) => ((size >> bit) & 1 ? -gate : gate), gates[0]);
  const exact = gates.every((gate, size) => gate === expected(size));
  return { xorOf: exact ? xorOf : null, negated: exact && gates[0] < 0 };
}

/** Closes the pairs of state and nim-sum under every row, which covers the boards of every heap count. */
export function stateGroups({ bits, start, step }: Machine): StateGroup[] {
  const sizes = 2 ** bits;
  const met = new Uint8Array(step.length * sizes);
  const sumsOfState = new Uint32Array(step.length);
  // The board of no heaps only seeds the search, so it is not marked as met.
  const queue = [start * sizes];
  for (const pair of queue) {
    const next = step[pair >> bits];
    for (let row = 0; row < sizes; row++) {
      const reached = next[row] * sizes + ((pair % sizes) ^ row);
      if (met[reached]) continue;
      met[reached] = 1;
      sumsOfState[next[row]]++;
      queue.push(reached);
    }
  }
  return Array.from({ length: sizes }, (_, nimSum) => {
    const states = [...step.keys()].filter((state) => met[state * sizes + nimSum]);
    return {
      nimSum,
      own: states.filter((state) => sumsOfState[state] === 1),
      shared: states.filter((state) => sumsOfState[state] > 1),
    };
  });
}

/** About sixteen of the values below `count`, or eight on a phone. */
function ticks(count: number, width: number): number[] {
  const every = Math.max(1, count / (width === PHONE_WIDTH || count > 16 ? 8 : 16));
  return Array.from({ length: count / every }, (_, i) => i * every);
}

function tracked({ xorOf, negated }: UnitGroup): string {
  if (xorOf === null) return 'no XOR';
  if (xorOf.length === 0) return negated ? 'always' : 'never';
  const xor = xorOf.map((bit) => `b${bit}`).join('⊕');
  return negated ? `not ${xor}` : xor;
}

/** `position` is the agent's row in the table, which names the files. */
export function unitsFigure(agent: string, position: number, groups: readonly UnitGroup[]): Figure | null {
  if (groups.length === 0) return null;
  const count = (test: (group: UnitGroup) => unknown) => groups.filter(test).reduce((sum, { units }) => sum + units, 0);
  const [parities, others] = [count(({ xorOf }) => xorOf?.length), count(({ xorOf }) => !xorOf)];
  const labels = groups.map((group) => `${tracked(group)} (×${group.units})`);
  const sizes = groups[0].gates.length;
  return {
    name: `units-${position}`,
    title: `What each unit of ${agent} tracks`,
    caption: prose(
      'As the network reads a heap, each unit either flips or stays, depending on the size of that heap alone.',
      'Each row is one such pattern, with the number of units that have it.',
      'Its label says when the unit flips, as an XOR (⊕) of bits of the size; b0 is the lowest bit.',
      `Rounding kept ${counted(count(Boolean), 'unit')}, of which ${parities} ${parities === 1 ? 'follows' : 'follow'} one bit or an XOR of bits on every size.`,
      parities > 0 && 'After the last heap, such a unit holds that bit, or that XOR of bits, of the nim-sum.',
      groups.some(({ xorOf, negated }) => negated && xorOf?.length) &&
        'With “not”, it is inverted when the heap count is odd.',
      groups.some(({ xorOf, negated }) => negated && !xorOf?.length) &&
        'A unit that always flips tracks whether the heap count is odd.',
      others > 0 && `“no XOR” marks ${counted(others, 'unit')} that no XOR of bits describes.`,
    ),
    data: groups.flatMap((group, pattern) =>
      group.gates.map((gate, size) => ({ pattern, tracks: tracked(group), units: group.units, size, gate })),
    ),
    spec: (width) => ({
      height: 20 * groups.length,
      transform: [{ calculate: "datum.gate < 0 ? 'flips' : 'stays'", as: 'action' }],
      mark: { type: 'rect', stroke: 'white', strokeWidth: sizes > 32 ? 0 : 1.5 },
      encoding: {
        x: ordinal('size', 'heap size', { values: ticks(sizes, width) }),
        y: ordinal('pattern', null, {
          labelExpr: `${JSON.stringify(labels)}[datum.value]`,
          ticks: false,
          domain: false,
          labelPadding: 6,
        }),
        color: coloured('action', { flips: COLOURS.blue, stays: '#e4e4e4' }),
      },
    }),
  };
}

/** With more in a column, or more columns, the tiles are too small to be numbered. */
const MAX_TILES = 16;
const KINDS = ['state of this nim-sum alone', 'state shared with another nim-sum'];

export function statesFigure(agent: string, position: number, groups: readonly StateGroup[]): Figure {
  const distinct = (key: 'own' | 'shared') => new Set(groups.flatMap((group) => group[key])).size;
  const [own, shared] = [distinct('own'), distinct('shared')];
  const tallest = Math.max(...groups.map((group) => group.own.length + group.shared.length));
  const tiled = tallest <= MAX_TILES && groups.length <= MAX_TILES;
  const finding =
    shared > 0
      ? `Of its ${counted(own + shared, 'state')}, ${shared} can come from more than one nim-sum, so the state does not always tell the nim-sum.`
      : `Each of its ${counted(own, 'state')} comes from exactly one nim-sum, so the state tells the nim-sum` +
        (own === groups.length
          ? ', and no fewer states could.'
          : `; ${groups.length} states would be enough for that.`);
  const data = groups.flatMap(({ nimSum, ...group }) =>
    [group.own, group.shared].flatMap((states, i): Datum[] => {
      const column = { nimSum, shared: i === 1 };
      return tiled ? states.map((state) => ({ ...column, states: 1, state })) : [{ ...column, states: states.length }];
    }),
  );
  return {
    name: `states-${position}`,
    title: `How the states of ${agent} map onto the nim-sum`,
    caption:
      `Above each nim-sum ${tiled ? 'stand the states, by number,' : 'is the count of the states'} that the machine can be in ` +
      `after reading a board with that nim-sum. This covers every board of any number of heaps. ${finding}`,
    data,
    spec(width) {
      const x = ordinal('nimSum', 'nim-sum of the board', { values: ticks(groups.length, width) });
      const y = {
        field: 'states',
        type: 'quantitative',
        stack: 'zero',
        axis: { tickMinStep: 1, format: 'd' },
      } as const;
      const color = keyed('kind', KINDS.slice(0, shared > 0 ? 2 : 1), [COLOURS.blue, COLOURS.vermilion]);
      const number = { type: 'text', color: 'white', fontSize: width === PHONE_WIDTH ? 9 : 12 } as const;
      return {
        height: tiled ? Math.max(36, 22 * tallest) : 160,
        config: { legend: { labelLimit: 300 } },
        transform: [{ calculate: `datum.shared ? '${KINDS[1]}' : '${KINDS[0]}'`, as: 'kind' }],
        encoding: { x, y, order: { field: 'state' } },
        layer: [
          { mark: { type: 'bar', stroke: 'white', strokeWidth: tiled ? 2 : 0 }, encoding: { color } },
          { mark: number, encoding: { y: { ...y, bandPosition: 0.5 }, text: { field: 'state' } } },
        ].slice(0, tiled ? 2 : 1),
      } as Spec;
    },
  };
}
