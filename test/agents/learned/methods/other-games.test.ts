import { describe, expect, test } from 'vitest';
import { loadAgent, proveModel, train } from '../../../../agents/index.js';
import { parseConfig } from '../../../../agents/learned/methods.js';
import { twoSwitches } from '../../../../agents/learned/models/cells/two-switches.js';
import { timeMajor } from '../../../../agents/learned/models/layers.js';
import { evaluate } from '../../../../agents/learned/models/model.js';
import { firstState, firstWeights, scan } from '../../../../agents/learned/models/recurrent/network.js';
import { run } from '../../../../agents/learned/models/recurrent/player.js';
import { roundNetwork, transitionBoards } from '../../../../agents/learned/models/recurrent/rounding.js';
import { loadOps } from '../../../../agents/learned/tensor/backend.js';
import { chanceIn, moveIn } from '../../../../src/agent/agent.js';
import { accuracy, applyMove, decide, isLegal } from '../../../../src/index.js';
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

describe('a game that splits heaps', () => {
  /** Whether the mover wins Kayles, by a search that knows only that a move knocks out one pin or two neighbours. */
  const known = new Map();
  function winsKayles(board) {
    const heaps = board.filter(Boolean).sort();
    const key = heaps.join();
    const wins = (size, heap) => (taken) =>
      Array.from({ length: size - taken + 1 }).some(
        (_, left) => !winsKayles([...heaps.with(heap, left), size - taken - left]),
      );
    if (!known.has(key))
      known.set(
        key,
        heaps.some((size, heap) => [1, 2].some(wins(size, heap))),
      );
    return known.get(key);
  }

  test('is learned from its rules and proved, and a search of the game tree agrees', async () => {
    const out = scratch();
    const model = await train(
      { method: 'self-play', rules: 'kayles', bits: 3, heaps: 4, batch: 32, tune: 100 },
      { out },
    );
    expect([model.outcome.stopped, (await proveModel(model)).verdict]).toEqual(['done', 'proved']);
    const agent = await loadAgent(out);
    const won = [1, 2, 3].flatMap((heaps) => boardsOf(heaps, 8)).filter(winsKayles);
    const moves = won.map((board) => decide(agent, [board]));
    expect(
      won.filter((board, i) => !isLegal(board, moves[i], 'kayles') || winsKayles(applyMove(board, moves[i]))),
    ).toEqual([]);
    expect(moves.filter(({ rest }) => rest > 0).length).toBeGreaterThan(10);
    // The Grundy values of the sizes are 0 1 2 3 1 4 3 2.
    const [first] = model.machine.step;
    expect(first.map((state) => first.indexOf(state))).toEqual([0, 1, 2, 3, 1, 5, 3, 2]);
    expect((await accuracy(agent, { heaps: 1 })).mass).toBeGreaterThan(0.9);
  });

  test.each([{}, { cell: 'switch2' }, { readout: 'stream' }])(
    '%j plays the likeliest move of its policy',
    async (own) => {
      const out = scratch();
      await train({ method: 'supervised', rules: 'grundy', bits: 3, units: 8, batch: 16, steps: 40, ...own }, { out });

      const [agent, histories] = [await loadAgent(out), boardsOf(2, 8).map((board) => [board])];
      const likeliest = ({ policy }) => moveIn(policy.reduce((a, b) => (chanceIn(b) > chanceIn(a) ? b : a)));
      const moves = histories.map((history) => decide(agent, history));
      expect((await agent.predict(histories)).map(likeliest)).toEqual(moves);
      expect(moves.some(({ rest }) => rest > 0)).toBe(true);
    },
  );

  test.each(['supervised', 'self-play'])(
    '%s leaves the weights of sizes above `largest` as they began',
    async (method) => {
      const settings = {
        method,
        rules: 'grundy',
        cell: 'product',
        bits: 3,
        largest: 5,
        heaps: 3,
        batch: 8,
        curriculum: false,
      };
      const [early, late] = await Promise.all(
        [1, 30].map((steps) => train({ ...settings, steps }, { out: scratch() })),
      );
      const row = ({ weights }, size) => weights['cell.gate'].values.slice(32 * size, 32 * size + 32).join();
      expect([5, 6, 7].map((size) => row(early, size) === row(late, size))).toEqual([false, true, true]);
      expect(late.machine).toBeUndefined();
    },
  );

  test('the curriculum skips the widths that have no move, whatever `largest` is', async () => {
    const settings = { method: 'self-play', rules: 'grundy', encoding: 'bits', largest: 11, batch: 4, steps: 1 };
    expect((await train(settings, { out: scratch() })).metrics[0].bits).toBe(2);
  });

  test.each([
    [{ method: 'self-play', largest: 15 }, /must leave out a size/],
    [{ method: 'alphazero', cell: 'product' }, /supervised or by self-play/],
    [{ method: 'self-play', network: 'bitwise' }, /the recurrent network/],
    [{ method: 'self-play', bits: 7 }, /limit of 6 bits/],
  ])('is refused with %j', (settings, message) => {
    expect(() => parseConfig({ rules: 'kayles', ...settings })).toThrow(message);
  });
});
