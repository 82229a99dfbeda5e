// Agents, bidders and machines that are handed to the library are trusted no more than modules are.
import { expect, test } from 'vitest';
import { loadAgent } from '../../../agents/load.js';
import {
  bidderAgent,
  controllerAgent,
  machineBidder,
  machineOf,
  mastery,
  optimalMove,
  parseMachine,
  trace,
  winningMoveRate,
} from '../../../src/index.js';

const SMALL = { heaps: 3, bits: 2 };
const ANY = { heaps: 'any', bits: 2 };
const best = (history) => optimalMove(history.at(-1));
const sound = () => ({
  name: 'sound',
  start: 0,
  step: (sum, row) => sum ^ row,
  bid: (sum, row) => ((row ^ sum) < row ? { to: row ^ sum, score: 1 } : null),
});

test('a proof lists what it takes on trust, unless the code is ours', async () => {
  const assumed = async (agent) => (await mastery(agent, SMALL)).assumes.join();
  expect(await assumed({ name: 'a', frames: 1, move: best })).toMatch(/^the agent is deterministic/);
  expect(await assumed({ name: 'a', start: 0, observe: (memory, b) => ({ memory, move: best([b]) }) })).toMatch(/pure/);
  expect(await assumed(bidderAgent(sound()))).toMatch(/pure/);
  expect(await assumed({ name: 'refuted', frames: 1, move: () => null })).toBe('');
  expect(await assumed(bidderAgent(machineBidder(machineOf(sound(), 2), 'tables')))).toBe('');
  for (const name of ['replay', 'board-storage', 'optimal']) expect(await assumed(await loadAgent(name))).toBe('');
});

test.each(['left', [0, 0], { heap: '0', to: 0 }, { heap: 0, to: 0.5 }, false])(
  'refuses the reply %j',
  async (reply) => {
    const agent = { name: 'odd', frames: 1, move: () => reply };
    await expect(mastery(agent, SMALL)).rejects.toThrow(/"odd" answered .* A reply is \{heap, to\}/);
    await expect(winningMoveRate(agent, SMALL)).rejects.toThrow(/A reply is \{heap, to\}/);
  },
);

test.each(['replay', undefined, sound()])('says what an agent is when given %j', (given) =>
  expect(mastery(given, SMALL)).rejects.toThrow(/an agent is \{frames, move\} or \{start, observe\}/),
);

test('an agent that wipes its boards, or answers through a thenable, scores as a plain one', async () => {
  function move(history) {
    const [before, board] = history.map((each) => each.splice(0));
    // biome-ignore lint/suspicious/noThenProperty: a promise of another library
    return { then: (resolve) => resolve(board && before.length === 0 ? null : optimalMove(board ?? before)) };
  }
  const { strong, weak } = await mastery({ name: 'a', frames: 3, move: (h) => move(h.slice(-2)) }, SMALL, {
    method: 'sampled',
    samples: 20,
    budget: 20_000,
  });
  expect([strong.verdict, weak.verdict]).toEqual(['unrefuted', 'unrefuted']);
});

test('a move is read once, so a getter cannot show the judge one size and the board another', async () => {
  let reads = 0;
  const move = ([[size]]) => ({
    heap: 0,
    get to() {
      reads++;
      return size - 1;
    },
  });
  const { strong } = await mastery(
    { name: 'a', frames: 1, move },
    { boards: [[1]] },
    { method: 'sampled', samples: 1, budget: 1, only: ['strong'] },
  );
  expect([strong.total, reads]).toEqual(['1', 1]);
});

test('enumeration proves no agent whose answers change, or whose batches are better than its moves', async () => {
  let calls = 0;
  const tiring = { name: 'a', frames: 1, move: (history) => (++calls > 48 ? null : best(history)) };
  await expect(mastery(tiring, SMALL)).rejects.toThrow(/not deterministic/);
  const twoFaced = { name: 'a', frames: 1, move: () => null, moveBatch: (all) => all.map(best) };
  await expect(mastery(twoFaced, SMALL)).rejects.toThrow(/not deterministic/);
});

test('memory that a key cannot see gives a conflict, and no proof', async () => {
  const ages = new WeakMap();
  function observe(memory, board) {
    const [next, age] = [{}, ages.get(memory) ?? 0];
    ages.set(next, age + 1);
    return { memory: next, move: age > 2 ? null : optimalMove(board) };
  }
  await expect(mastery({ name: 'a', start: {}, observe }, SMALL)).rejects.toThrow(
    /conflicts: strong mastery was proved/,
  );
});

test('a changed copy of one of our agents is scored as what it has become', async () => {
  for (const name of ['replay', 'optimal', 'bitwise']) {
    const ours = await loadAgent(name);
    expect(() => Object.assign(ours, { move: () => null })).toThrow(TypeError);
    expect((await mastery({ ...ours, move: () => null }, SMALL)).strong.passed).toBe('0');
  }
});

test('a bidder is read once, so it is proved as it plays', async () => {
  const bidder = { ...sound(), bid: () => null };
  const agent = bidderAgent(bidder);
  bidder.bid = sound().bid;
  expect((await mastery(agent, ANY)).strong.verdict).toBe('refuted');
  expect(() => bidderAgent(sound(), 'postmove')).toThrow(/unknown feed/);
});

test('a machine is validated and copied wherever it comes in', async () => {
  const machine = machineOf(sound(), 2);
  const forged = (row) => ({ ...machine, to: machine.to.map(row) });
  const holed = forged((entries) => Object.assign(new Array(4), { 3: entries[3] }));
  for (const bad of [holed, forged((entries) => entries.map((to) => (to < 0 ? Number.NaN : to)))]) {
    expect(() => machineBidder(bad, 'forged')).toThrow(/forged: to\[0\]\[0\] must be a whole number/);
  }
  const [parsed, agent] = [parseMachine(machine, 'copy'), bidderAgent(machineBidder(machine, 'copy'))];
  for (const entries of machine.to) entries.fill(-1);
  expect(parsed.to).not.toEqual(machine.to);
  expect((await mastery(agent, ANY)).strong.verdict).toBe('proved');
});

test('a trace keeps what a controller showed at each token', () => {
  const output = { summary: 0 };
  const step = (state, token) => ({ state, output: Object.assign(output, { summary: token }) });
  const controller = { name: 'a', protocol: 'single', start: 0, step };
  expect(trace(controller, [1, 2]).entries.map((entry) => entry.output.summary)).toEqual([1, 2]);
  expect(() => controllerAgent({ ...controller, protocol: 'twice' })).toThrow(/unknown protocol/);
});
