import type { FrameAgent } from '../../src/agent/agent.js';
import { flips } from '../../src/circuit/changes.js';
import { evaluator } from '../../src/circuit/evaluator.js';
import { type Circuit, circuit, or } from '../../src/circuit/formula.js';
import { bitReader, boardOf, moveSelector, type Shape, writeBits } from '../../src/circuit/moves.js';
import { compile } from '../../src/circuit/network.js';
import { bitsFor } from '../../src/game/board.js';
import { MAX_NET_HEAPS, perShape } from './net.js';

/** From the bits of the previous board and then the current one to the move of `two-frame`. */
export function twoFrameCircuit(shape: Shape): Circuit {
  return circuit((word) => {
    const [previous, current] = [boardOf(shape, word), boardOf(shape, word)];
    // One move changes one heap, so an OR over the heaps does the work of their XOR.
    const change = flips(previous, current).map((flags) => or(...flags));
    return moveSelector(current, change);
  });
}

const networkFor = perShape((shape) => evaluator(compile(twoFrameCircuit(shape))));

export const twoFrameNet: FrameAgent = {
  name: 'two-frame-net',
  frames: 2,
  maxHeaps: MAX_NET_HEAPS,
  move(history) {
    const current = history[history.length - 1];
    const previous = history[history.length - 2] ?? current;
    // A heap that a split has added was empty before.
    const frames = [...current.map((_, heap) => previous[heap] ?? 0), ...current];
    const shape = { heaps: current.length, bits: bitsFor(frames) };
    const inputs = new Uint8Array(frames.length * shape.bits);
    writeBits(inputs, 0, frames, shape.bits);
    return bitReader(networkFor(shape)(inputs)).move(shape);
  },
};
