import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { boardStorageController } from '../../../agents/constructed/board-storage.js';
import { boardStorageDesign, boardStorageNet } from '../../../agents/constructed/board-storage-net.js';
import { CONSTRUCTED } from '../../../agents/constructed/catalogue.js';
import { netController, updateCircuit } from '../../../agents/constructed/net.js';
import { replayController } from '../../../agents/constructed/replay.js';
import { replayDesign, replayNet } from '../../../agents/constructed/replay-net.js';
import { twoFrame } from '../../../agents/constructed/two-frame.js';
import { twoFrameCircuit, twoFrameNet } from '../../../agents/constructed/two-frame-net.js';
import { decide } from '../../../src/agent/decide.js';
import { parseTokens } from '../../../src/agent/protocol.js';
import { trace } from '../../../src/agent/trace.js';
import { depthOf, not } from '../../../src/circuit/formula.js';
import { writeBits } from '../../../src/circuit/moves.js';
import { compile, runNetwork } from '../../../src/circuit/network.js';
import { mastery } from '../../../src/mastery/mastery.js';
import { anyHistory, expectRefusal, nimgymJson } from '../../helpers.js';

const range = (count) => Array.from({ length: count }, (_, i) => i);
const indexWidth = (heaps) => Math.floor(Math.log2(heaps)) + 1;
const fields = (value, count, bits) => range(count).map((i) => (value >> (i * bits)) % 2 ** bits);
const agentNamed = (name, feed = 'decision') => CONSTRUCTED[name].agent({ feed, seed: 0 });

/** Equality of plain data, quick enough for the million pairs below. */
function isSame(a, b) {
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return a === b;
  for (const key in a) if (!isSame(a[key], b[key])) return false;
  for (const key in b) if (!(key in a)) return false;
  return true;
}

/** The first input on which `net` and `controller` part, over every token and every value of the state's bits. */
function firstDifference(net, controller, shape, toState) {
  const [bits, tokens] = [net.start.slice(), ['RESET', 'SEP', ...range(2 ** shape.bits)]];
  for (let value = 0; value < 2 ** bits.length; value++) {
    writeBits(bits, 0, [value], bits.length);
    const registers = net.registers(bits);
    for (const token of tokens) {
      // A row beyond the last heap is not an input of a network for this shape.
      if (typeof token === 'number' && registers.idx >= shape.heaps) continue;
      const [got, wanted] = [net.step(bits, token), controller.step(toState(registers), token)];
      const shown = controller.registers?.(wanted.state) ?? wanted.state;
      if (shown.board) shown.board = range(shape.heaps).map((heap) => shown.board[heap] ?? 0);
      if (!isSame(net.registers(got.state), shown) || !isSame(got.output, wanted.output)) return { registers, token };
    }
  }
  return null;
}

describe('on all inputs', () => {
  test.each([
    [1, 1],
    [3, 1],
    [1, 2],
  ])('replay-net equals replay at N = %i, B = %i', (heaps, bits) => {
    expect(firstDifference(replayNet({ heaps, bits }), replayController, { heaps, bits }, (same) => same)).toBeNull();
  });

  test.each([
    [1, 1],
    [2, 3],
    [4, 2],
  ])('board-storage-net equals board-storage at N = %i, B = %i', (heaps, bits) => {
    const paged = (registers) => ({ ...registers, board: [registers.board] });
    expect(
      firstDifference(boardStorageNet({ heaps, bits }), boardStorageController, { heaps, bits }, paged),
    ).toBeNull();
  });

  test.each([
    [1, 4],
    [2, 3],
    [3, 2],
    [6, 1],
  ])('two-frame-net equals two-frame at N = %i, B = %i', (heaps, bits) => {
    const boards = range(2 ** (heaps * bits)).map((value) => fields(value, heaps, bits));
    const pairs = boards.flatMap((previous) => boards.map((current) => [previous, current]));
    expect(pairs.map(twoFrameNet.move)).toEqual(pairs.map(twoFrame.move));
  });

  test('one wrong gate is found', () => {
    const shape = { heaps: 1, bits: 1 };
    const faulty = netController({
      ...replayDesign,
      update(...args) {
        const { state, output } = replayDesign.update(...args);
        return { state: state.with(-1, not(state.at(-1))), output };
      },
    });
    expect(firstDifference(faulty(shape), replayController, shape, (same) => same)).not.toBeNull();
  });
});

describe.each(['replay', 'board-storage', 'two-frame'])('%s-net', (name) => {
  test.each([
    [20, 4, 300],
    [3, 30, 20],
  ])('plays as its controller on up to %i heaps of %i bits', (heaps, bits, numRuns) => {
    fc.assert(
      fc.property(anyHistory(heaps, bits), fc.constantFrom('decision', 'post-move'), (history, feed) => {
        expect(decide(agentNamed(`${name}-net`, feed), history)).toEqual(decide(agentNamed(name, feed), history));
      }),
      { numRuns },
    );
  });

  test.each([
    ['nim', { heaps: 3, bits: 2 }],
    ['kayles', { boards: [[7]] }],
  ])('gets the exact scores of its controller in %s', async (rules, family) => {
    const score = (agent) => mastery(agentNamed(agent), family, { method: 'exact', rules });
    const counts = ({ strong, weak, restoration }) =>
      [strong, weak, restoration].map((s) => [s.verdict, s.passed, s.total]);
    expect(counts(await score(`${name}-net`))).toEqual(counts(await score(name)));
  });

  test.each([20, 256])('plays as its controller on exactly %i heaps, and no more than 256', (heaps) => {
    const board = range(heaps).map((heap) => (heap === heaps - 1 ? 13 : heap % 8));
    const history = [board, board.with(-1, 9)];
    expect(decide(agentNamed(`${name}-net`), history)).toEqual(decide(agentNamed(name), history));
    expect(() => decide(agentNamed(`${name}-net`), [new Array(257).fill(1)])).toThrow(/256/);
  });
});

test('the layers are within the bounds and the same at every size', () => {
  const shapes = [1, 2, 3, 8, 20, 64].flatMap((heaps) => [1, 2, 4, 9].map((bits) => ({ heaps, bits })));
  for (const [build, depth, layers] of [
    [(shape) => updateCircuit(replayDesign, shape), 8, 18],
    [(shape) => updateCircuit(boardStorageDesign, shape), 20, 42],
    [twoFrameCircuit, 20, 42],
  ]) {
    const circuits = shapes.map(build);
    const counts = new Set(circuits.map((circuit) => compile(circuit).layers.length));
    expect(counts.size).toBe(1);
    expect(Math.max(...counts)).toBeLessThanOrEqual(layers);
    expect(Math.max(...circuits.map((circuit) => depthOf(circuit.outputs)))).toBeLessThanOrEqual(depth);
  }
  for (const { heaps, bits } of shapes) {
    expect(replayNet({ heaps, bits }).start).toHaveLength(4 + 5 * bits + 3 * indexWidth(heaps));
    expect(boardStorageNet({ heaps, bits }).start).toHaveLength(heaps * bits + bits + indexWidth(heaps));
  }
});

test("the paper's worked example: (3,5,6) → (3,4,6) gives 1 | 00 | 010", () => {
  const inputs = new Uint8Array(18);
  writeBits(inputs, 0, [3, 5, 6, 3, 4, 6], 3);
  expect(runNetwork(compile(twoFrameCircuit({ heaps: 3, bits: 3 })), inputs).join('')).toBe('100010');
});

test("replay-net traces the paper's 17 tokens as replay does", async () => {
  const tokens = 'RESET 3 4 6 SEP 3 4 6 SEP 2 4 1 SEP 2 4 1 SEP';
  const shown = await nimgymJson(['trace', 'replay-net', '--bits', '3', '--tokens', tokens]);
  expect(shown).toEqual(trace(replayController, parseTokens(tokens)).entries);
  await expectRefusal(['trace', 'board-storage-net', '--tokens', '1 '.repeat(257)], /256/);
});
