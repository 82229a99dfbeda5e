// Machines for the prover's tests: sound ones of several builds, damaged ones, and wholly random ones.

import fc from 'fast-check';
import { replayBidder } from '../../../agents/constructed/replay.js';
import { bidderAgent } from '../../../src/agent/bidder.js';
import { trust } from '../../../src/agent/guard.js';
import { MACHINE_FORMAT, machineBidder, parseMachine } from '../../../src/model/machine.js';
import { machineOf } from '../../../src/model/tabulate.js';
import { randomStream } from '../../../src/support/random.js';

export const agentOf = (machine, feed) => bidderAgent(machineBidder(parseMachine(machine, 'machine'), 'machine'), feed);

const { bid } = replayBidder;
const base = { name: 'sound', start: [0, 0], bid: ([sum], row) => bid(sum, row) };

/** Each has strong mastery for every heap count. The state is the nim-sum and one more value. */
export const SOUND = {
  plain: replayBidder,
  counting: { ...base, step: ([sum, count], row) => [sum ^ row, (count + 1) % 3] },
  latching: { ...base, step: ([, sum], row) => [0, sum ^ row], latch: ([, sum]) => [sum, 0] },
  streaming: { ...base, step: ([sum], row) => [sum ^ row, 0], stream: ([sum, odd], row) => [sum, odd ^ (row & 1)] },
  // It bids wrongly, and highest, on rows larger than any that it scanned. No board has one, but the quick test fails.
  reckless: {
    ...base,
    step: ([sum, most], row) => [sum ^ row, Math.max(most, row)],
    bid: ([sum, most], row) => (row > most ? { to: 0, score: 9 } : bid(sum, row)),
  },
  carrying: { ...base, step: ([sum, odd], row) => [sum ^ row, odd], carry: ([sum]) => [0, sum & 1] },
  // The replay XORs the rows a second time, which clears the sum for the next board.
  unwinding: {
    ...base,
    step: ([, sum], row) => [0, sum ^ row],
    latch: ([, sum]) => [sum, sum],
    stream: ([held, sum], row) => [held, sum ^ row],
    carry: ([, sum]) => [0, sum],
  },
};

const texts = {};

function mutated(build, bits, changes, seed) {
  const random = randomStream(seed, 'mutate');
  // Trusted code is not played against its tables, which takes far longer than making them.
  texts[build + bits] ??= JSON.stringify(machineOf(trust({ ...SOUND[build] }), bits));
  const machine = JSON.parse(texts[build + bits]);
  const [states, rows] = [machine.step.length, 2 ** bits];
  for (let i = 0; i < changes; i++) {
    const name = random.pick(
      ['step', 'to', 'score', 'score', 'latch', 'stream', 'carry'].filter((key) => machine[key]),
    );
    const value = name === 'to' ? random.below(rows + 1) - 1 : random.below(name === 'score' ? 4 : states);
    if (name === 'latch' || name === 'carry') machine[name][random.below(states)] = value;
    else machine[name][random.below(states)][random.below(rows)] = value;
  }
  return machine;
}

function scrambled(bits, states, extras, seed) {
  const random = randomStream(seed, 'scramble');
  const list = (length, entry) => Array.from({ length }, entry);
  const table = (entry) => list(states, () => list(2 ** bits, (_, row) => entry(row)));
  const state = () => random.below(states);
  const optional = { latch: list(states, state), stream: table(state), carry: list(states, state) };
  return {
    ...MACHINE_FORMAT,
    rules: 'nim',
    bits,
    start: state(),
    step: table(state),
    to: table((row) => random.below(row + 2) - 1),
    score: table(() => random.below(3) - 1),
    ...Object.fromEntries(extras.map((name) => [name, optional[name]])),
  };
}

const bits = fc.constantFrom(1, 2, 2, 2);
export const anyMachine = fc.oneof(
  {
    weight: 4,
    arbitrary: fc
      .tuple(fc.constantFrom(...Object.keys(SOUND)), bits, fc.nat(4), fc.nat())
      .map((args) => mutated(...args)),
  },
  fc
    .tuple(bits, fc.integer({ min: 1, max: 5 }), fc.subarray(['latch', 'stream', 'carry']), fc.nat())
    .map((args) => scrambled(...args)),
);

/** Right until it has read `limit` heaps; from then on it makes no bid at nim-sum 3. */
export const tiringAt = (limit) => ({
  ...base,
  step: ([sum, count], row) => [sum ^ row, Math.min(limit, count + 1)],
  bid: ([sum, count], row) => (count === limit && sum === 3 ? null : bid(sum, row)),
});
