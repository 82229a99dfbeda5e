import { expect, test } from 'vitest';
import { train } from '../../agents/learned/train.js';
import { expectRefusal, nimgym, nimgymJson, scratch } from '../helpers.js';

const TOKENS = 'RESET 3 4 6 SEP 3 4 6 SEP 2 4 1 SEP 2 4 1 SEP';
const at = (heap, to) => ({ heap, to });

// Riis (2026), the worked example: mode, acc, prev, valid, sig, idx, candidate, fallback, output.
const PAPER = [
  ['scan', 0, 0, false, 0, 0, null, null, null],
  ['scan', 3, 0, false, 0, 0, null, null, null],
  ['scan', 7, 0, false, 0, 0, null, null, null],
  ['scan', 1, 0, false, 0, 0, null, null, null],
  ['replay', 0, 1, true, 1, 0, null, null, { summary: 1, diff: null }],
  ['replay', 0, 1, true, 1, 1, at(0, 2), at(0, 2), null],
  ['replay', 0, 1, true, 1, 2, at(0, 2), at(0, 2), null],
  ['replay', 0, 1, true, 1, 3, at(0, 2), at(0, 2), null],
  ['scan', 0, 1, true, 1, 0, null, null, { move: at(0, 2) }],
  ['scan', 2, 1, true, 1, 0, null, null, null],
  ['scan', 6, 1, true, 1, 0, null, null, null],
  ['scan', 7, 1, true, 1, 0, null, null, null],
  ['replay', 0, 7, true, 7, 0, null, null, { summary: 7, diff: 6 }],
  ['replay', 0, 7, true, 7, 1, null, at(0, 1), null],
  ['replay', 0, 7, true, 7, 2, at(1, 3), at(0, 1), null],
  ['replay', 0, 7, true, 7, 3, at(1, 3), at(0, 1), null],
  ['scan', 0, 7, true, 7, 0, null, null, { move: at(1, 3) }],
];

test("the paper's 17 tokens, register for register, from tokens and from the game", async () => {
  const expected = PAPER.map(([mode, acc, prev, valid, sig, idx, candidate, fallback, output], i) => ({
    token: Number(TOKENS.split(' ')[i]) || TOKENS.split(' ')[i],
    output,
    state: { mode, acc, prev, valid, sig, idx, candidate, fallback },
  }));
  expect(await nimgymJson(['trace', 'replay', '--bits', '3', '--tokens', TOKENS])).toEqual(expected);
  expect(await nimgymJson(['trace', 'Replay', '--game', '3,4,6 2,4,6 2,4,1', '--feed', 'Decision'])).toEqual(expected);
});

test('the table gives the state size and the feed', async () => {
  const { stdout } = await nimgym(['trace', 'replay', '--bits', '3', '--game', '3,4,6']);
  expect(stdout).toMatch(/feed decision, N = 3, B = 3; state size 25 bits/);
  expect(stdout).toMatch(/9 +SEP +scan .* move heap 0 to 2$/);
});

test('a network with memory is traced on the feed that it was trained on', async () => {
  const out = scratch();
  await train(
    { method: 'supervised', bits: 2, units: 2, batch: 2, steps: 1, memory: true, feed: 'post-move' },
    { out },
  );
  const entries = await nimgymJson(['trace', out, '--game', '(3) (2) (1)']);
  expect(entries.map(({ token }) => token).join(' ')).toBe('RESET 3 SEP 3 SEP 2 SEP 2 SEP 1 SEP 1 SEP');
});

test.each([
  [['trace', 'replay', '--bits', '2', '--tokens', '3 4'], /token 2: 4 does not fit 2 bits/],
  [['trace', 'replay', '--bits', '31', '--tokens', '3'], /1 to 30/],
  [['trace', 'replay', '--tokens', '3 STOP'], /token 2: "STOP"/],
  [['trace', 'replay', '--game', '3,4 4,4'], /not legal/],
  [['trace', 'replay'], /--tokens or --game/],
  [['trace', 'pairing', '--tokens', '1'], /reads no tokens/],
  [['trace', 'nobody', '--tokens', '1'], /unknown agent "nobody"/],
  [['trace', 'replay', '--tokens', '1', '--colour'], /colour/],
  [['trace', 'replay', '--tokens', '1', '--tokens', '2'], /more than once/],
  [['frobnicate'], /frobnicate/],
  [[], /name a command/],
])('refuses %j', (args, message) => expectRefusal(args, message));
