import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadAgent, proveModel, readModel, train } from '../../../agents/index.js';
import { reachStates, unitsOf } from '../../../agents/learned/models/cells/cell.js';
import { product } from '../../../agents/learned/models/cells/product.js';
import { run } from '../../../agents/learned/models/recurrent/player.js';
import { loadOps } from '../../../agents/learned/tensor/backend.js';
import { make } from '../../../envs/index.js';
import { applyMove, decide, isLegal, mastery, nimSum } from '../../../src/index.js';
import { anyBoard, ROOT, scratch } from '../../helpers.js';
import { solver } from '../../src/game/solver.js';

test('the default GRU is proved, errs before it is stabilised, and wins games against the optimal opponent', async () => {
  const out = scratch();
  const model = await train({ method: 'supervised' }, { out });
  expect(model.outcome).toMatchObject({ heaps: 12, stopped: 'done' });
  expect(await proveModel(model)).toMatchObject({ verdict: 'proved', method: 'boxes' });
  const [agent, before] = [await loadAgent(out), await loadAgent(join(out, 'unstabilised.safetensors'))];
  const long = [15, ...new Array(47).fill(14), 6];
  const left = (player) => nimSum(applyMove(long, decide(player, [long])));
  expect([left(agent), left(before) === 0]).toEqual([0, false]);
  const env = make('Nim-v0', { family: { heaps: 20, bits: 4 }, role: 'winning', opponent: 'optimal' });
  for (let seed = 0; seed < 5; seed++) {
    env.reset({ seed });
    let last = { terminated: false, reward: 0 };
    while (!last.terminated) last = env.step(await decide(agent, env.history()));
    expect(last.reward).toBe(1);
  }
});

test('the built-in agent is what self-play gives with seed 0, and it is proved', async () => {
  const out = scratch();
  const model = await train({ method: 'self-play' }, { out });
  const shipped = readModel(join(ROOT, 'agents/learned/built-in/model.safetensors'));
  expect([model.weights, model.machine, model.signs]).toEqual([shipped.weights, shipped.machine, shipped.signs]);
  expect(model.outcome.heaps).toBe(8);
  expect((await proveModel(model)).verdict).toBe('proved');
  const enumerated = await mastery(await loadAgent('learned'), { heaps: 3 }, { method: 'exact' });
  expect(enumerated.strong).toMatchObject({ verdict: 'proved', total: '3840' });
  const unrounded = await loadAgent(join(out, 'unrounded.safetensors'));
  await expect(mastery(unrounded, { heaps: 'any' }, { method: 'automaton' })).rejects.toThrow(/automaton/);
});

test('the built-in agent plays legal moves on lost boards too', async () => {
  const agent = await loadAgent('learned');
  const lost = anyBoard(12, 4).map((board) => [...board, nimSum(board)]);
  fc.assert(
    fc.property(lost, (board) => isLegal(board, decide(agent, [board])) === board.some((size) => size > 0)),
    { numRuns: 1000 },
  );
});

test('handed the rules of another game, self-play learns that game', async () => {
  const out = scratch();
  const model = await train(
    { method: 'self-play', bits: 3, heaps: 4, batch: 32, units: 16, tune: 100, rules: 'subtract:1,2,3' },
    { out },
  );
  expect((await proveModel(model)).verdict).toBe('proved');
  const [agent, wins] = [await loadAgent(out), solver(3)];
  const boards = Array.from({ length: 8 ** 5 }, (_, code) =>
    [0, 3, 6, 9, 12].map((shift) => (code >> shift) & 7),
  ).filter(wins);
  const after = boards.map((board) => {
    const move = decide(agent, [board]);
    return isLegal(board, move, 'subtract:1,2,3') ? applyMove(board, move) : board;
  });
  expect([boards.length, after.filter(wins).length]).toEqual([24_576, 0]);
  // A player of NIM would leave nim-sum 0 every time.
  expect(after.filter((board) => nimSum(board) !== 0).length).toBeGreaterThan(10_000);
});

test.each([
  ['frozen', (first, trained) => expect(trained).toEqual(first)],
  ['positive', (_, trained) => expect(Math.min(...trained)).toBeGreaterThanOrEqual(0)],
  ['signed', (first, trained) => expect(trained).not.toEqual(first)],
])('%s gates', async (gates, check) => {
  const tables = [];
  for (const steps of [1, 20]) {
    const { config, weights } = await train({ method: 'self-play', bits: 2, gates, steps }, { out: scratch() });
    tables.push(run({ ops: await loadOps(), config, cell: product, heads: [], weights }, (net) => net.table));
  }
  check(...tables);
});

test('a rounded cell reaches its states breadth first, and too many are refused', () => {
  const flipping = (flips) => ({ next: (state, row) => state ^ flips[row], units: (state) => unitsOf(state, 3) });
  expect(reachStates(flipping([4n, 5n]), 2, 4)).toEqual({
    states: [
      [-1, -1, -1],
      [-1, -1, 1],
      [1, -1, 1],
      [1, -1, -1],
    ],
    step: [
      [1, 2],
      [0, 3],
      [3, 0],
      [2, 1],
    ],
  });
  expect(
    reachStates(flipping(Array.from({ length: 256 }, (_, row) => (row < 13 ? 1n << BigInt(row) : 0n))), 256, 4096),
  ).toBeNull();
});
