import { expect, test } from 'vitest';
import { loadAgent, proveModel, train } from '../../../../agents/index.js';
import { parseConfig } from '../../../../agents/learned/methods.js';
import { twoSwitches } from '../../../../agents/learned/models/cells/two-switches.js';
import { evaluate } from '../../../../agents/learned/models/model.js';
import { firstState, firstWeights, scan, timeMajor } from '../../../../agents/learned/models/recurrent/network.js';
import { run } from '../../../../agents/learned/models/recurrent/player.js';
import { roundNetwork, transitionBoards } from '../../../../agents/learned/models/recurrent/rounding.js';
import { loadOps } from '../../../../agents/learned/tensor/backend.js';
import { decide } from '../../../../src/index.js';
import { scratch } from '../../../helpers.js';
import { treeOf } from '../../../src/game/solver.js';

const boardsOf = (heaps, size) =>
  Array.from({ length: size ** heaps }, (_, code) =>
    Array.from({ length: heaps }, (_, heap) => Math.floor(code / size ** heap) % size),
  );

test.each([
  ['self-play', 'misere', { bits: 2, heaps: 5, batch: 32, units: 12 }, treeOf(undefined, true)],
  [
    'self-play',
    'subtract:2,3',
    { bits: 3, heaps: 4, batch: 32, units: 16 },
    treeOf((from, to) => [2, 3].includes(from - to)),
  ],
  [
    'supervised',
    'subtract:1,3',
    { cell: 'product', bits: 2, heaps: 4, batch: 16, units: 8 },
    treeOf((from, to) => [1, 3].includes(from - to)),
  ],
])('%s under %s ends proved, and a search of the game tree agrees', async (method, rules, settings, tree) => {
  const out = scratch();
  const model = await train({ method, rules, tune: 100, steps: 4000, ...settings }, { out });
  expect([model.outcome.stopped, (await proveModel(model)).verdict]).toEqual(['done', 'proved']);
  const agent = await loadAgent(out);
  const won = [1, 2, 3, 4]
    .flatMap((heaps) => boardsOf(heaps, 2 ** settings.bits))
    .filter((board) => tree.moverWins(board) && tree.successors(board).length > 0);
  const wins = (board) => {
    const { heap, to } = decide(agent, [board]);
    return to < board[heap] && tree.allows(board[heap], to) && !tree.moverWins(board.with(heap, to));
  };
  expect(won.length).toBeGreaterThan(100);
  expect(won.filter((board) => !wins(board))).toEqual([]);
});

test('the tuning boards hold every bid that a machine can make, each on a shortest board', () => {
  // The state counts the 1s since the last 0, up to 2.
  const step = [
    [0, 1],
    [0, 2],
    [0, 2],
  ];
  const bids = (boards) =>
    new Set(boards.flatMap((board) => board.map((row) => `${board.reduce((state, x) => step[state][x], 0)} ${row}`)));
  expect(
    transitionBoards(step)
      .map((board) => board.join(''))
      .sort(),
  ).toEqual(['0', '01', '011', '1', '10', '11']);
  expect(bids(transitionBoards(step))).toEqual(bids([1, 2, 3, 4, 5].flatMap((heaps) => boardsOf(heaps, 2))));
});

test('two layers of switches scan as their step does, and round to what sharp gates compute', async () => {
  const config = parseConfig({ method: 'self-play', cell: 'switch2', bits: 2, units: 8 });
  const blueprint = { ops: await loadOps(), config, cell: twoSwitches, heads: ['value'] };
  const weights = firstWeights(config, blueprint.heads, twoSwitches);
  const scale = (pattern, factor) => {
    for (const [name, { values }] of Object.entries(weights))
      if (pattern.test(name)) values.set(values.map((value) => factor * value));
  };
  const states = (cell, boards, keep) => [
    ...run({ ...blueprint, cell, weights }, (net) =>
      scan(net, timeMajor(boards), firstState(net, boards.length), keep),
    ),
  ];
  const near = (values) => values.map((value) => expect.closeTo(value, 4));
  scale(/^cell\.(gate|upperGate|upperState)$/, 8);
  for (const keep of ['last', 'all']) {
    const ragged = [[3, 1, 2, 2], [0], [2, 3]];
    expect(states(twoSwitches, ragged, keep)).toEqual(near(states({ ...twoSwitches, gates: undefined }, ragged, keep)));
  }
  scale(/^cell\.(gate|upperGate)/, 2 ** 14);
  const [boards, rounded] = [boardsOf(3, 4), roundNetwork(blueprint, twoSwitches.gates, weights)];
  const bits = [...evaluate(blueprint.ops, weights, (tensors) => rounded.forward(tensors, boards, { bits: 2 }).states)];
  expect(states(twoSwitches, boards, 'last')).toEqual(near(bits));
  expect(new Set(boards.map((_, i) => bits.slice(8 * i + 6, 8 * i + 8).join())).size).toBeGreaterThan(1);
});

test('misère is beyond one layer of bits, and beyond any bitwise machine', () => {
  const { moverWins, successors } = treeOf(undefined, true);
  const sizesLeft = (board) =>
    new Set(
      successors(board)
        .filter((after) => !moverWins(after))
        .map((after) => after.find((size, heap) => size !== board[heap])),
    );
  // Three steps of any map of one bit equal one, so a layer of bits has one state for these two boards.
  expect([sizesLeft([3]), sizesLeft([3, 3, 3])]).toEqual([new Set([1]), new Set([0])]);
  // The lowest bits of all these heaps are 0, and the lowest bit of a bid may depend on nothing else.
  expect([sizesLeft([2, 0, 0]), sizesLeft([2, 2, 2])]).toEqual([new Set([1]), new Set([0])]);
});
