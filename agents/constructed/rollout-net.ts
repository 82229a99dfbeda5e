// The three threshold networks of the rollout construction: a head's policy, the readout, and one tick of the shootout.
import type { FrameAgent } from '../../src/agent/agent.js';
import { evaluator } from '../../src/circuit/evaluator.js';
import { and, type Circuit, circuit, type Formula, not, or, type Word, xor } from '../../src/circuit/formula.js';
import { bitReader, boardOf, moveOrFallback, moveSelector, type Shape, writeBits } from '../../src/circuit/moves.js';
import { compile } from '../../src/circuit/network.js';
import { decrement, equalsConstant, firstFlag, increment, select } from '../../src/circuit/words.js';
import { type Board, bitLength, bitsFor } from '../../src/game/board.js';
import { MAX_NET_HEAPS, perShape } from './net.js';

/** From the bits of a board to the move of one head. */
export function headCircuit(shape: Shape, head: number): Circuit {
  return circuit((word) => {
    const board = boardOf(shape, word);
    return moveOrFallback(
      board,
      board.map((heap) => or(...heap.slice(head))),
      board.map((heap) => [...heap.slice(0, head), ...decrement(heap.slice(head))]),
    );
  });
}

/** From the bits of a board, and then the outcome of each head, to the move of `rollout`. */
export function readoutCircuit(shape: Shape): Circuit {
  return circuit((word) => {
    const [board, outcomes] = [boardOf(shape, word), word(shape.bits)];
    return moveSelector(
      board,
      outcomes.map((outcome, j) => (j === 0 ? outcome : xor(outcome, outcomes[0]))),
    );
  });
}

/** The width of a register that names a head. */
export const headBits = (bits: number): number => bitLength(Math.max(1, bits - 1));

/** The board after one move of the head whose flag is set. */
function afterHeadMove(board: readonly Word[], isHead: readonly Formula[]): Word {
  // Taking 2^j is a decrement of the bits from j up. Where no heap has as many, all bits count.
  const fromHead = isHead.map((_, k) => or(...isHead.slice(0, k + 1)));
  const noneLarge = not(or(...board.flatMap((heap) => heap.map((bit, k) => and(bit, fromHead[k])))));
  const counts = fromHead.map((flag) => or(flag, noneLarge));
  const counted = board.map((heap) => heap.map((bit, k) => and(bit, counts[k])));
  const chosen = firstFlag(counted.map((bits) => or(...bits)));
  return board.flatMap((heap, i) =>
    heap.map((bit, k) => xor(bit, and(chosen[i], counts[k], not(or(...counted[i].slice(0, k)))))),
  );
}

/**
 * `shootoutTick` as formulas: from the bits of the board in question and of the state, to the next state. That is the
 * four flags, the head, the outcomes and the working board, and it starts as all zeros.
 */
export function tickCircuit(shape: Shape, stopEarly: boolean): Circuit & { readonly stateBits: number } {
  const built = circuit((word) => {
    const original = boardOf(shape, word).flat();
    const [[started, over, turn, halted], head, outcomes] = [4, headBits(shape.bits), shape.bits].map(word);
    const board = boardOf(shape, word);
    const isHead = outcomes.map((_, j) => equalsConstant(head, j));
    const hasStones = or(...board.flat());
    const running = and(started, not(halted));
    const [playing, scoring] = [and(running, not(over)), and(running, over)];
    const isLast = or(isHead[shape.bits - 1], ...(stopEarly ? [turn] : []));
    const [halting, advancing] = [and(scoring, isLast), and(scoring, not(isLast))];
    const loading = or(not(started), advancing);
    return [
      and(),
      and(playing, not(hasStones)),
      and(playing, xor(turn, hasStones)),
      or(halting, and(started, halted)),
      ...select([advancing, increment(head)], [not(loading), head]),
      ...outcomes.map((outcome, j) => or(and(started, outcome), and(scoring, isHead[j], turn))),
      ...select([loading, original], [playing, afterHeadMove(board, isHead)]),
    ];
  });
  return { ...built, stateBits: built.outputs.length };
}

const networksFor = perShape((shape) => {
  const tick = tickCircuit(shape, false);
  return {
    stateBits: tick.stateBits,
    tick: evaluator(compile(tick)),
    readout: evaluator(compile(readoutCircuit(shape))),
  };
});

const HALTED = 3;

function netMove(board: Board) {
  const shape = { heaps: board.length, bits: bitsFor(board) };
  const { stateBits, tick, readout } = networksFor(shape);
  const size = shape.heaps * shape.bits;
  const inputs = new Uint8Array(size + stateBits);
  writeBits(inputs, 0, board, shape.bits);
  while (inputs[size + HALTED] === 0) inputs.set(tick(inputs), size);
  const outcomes = size + 4 + headBits(shape.bits);
  inputs.copyWithin(size, outcomes, outcomes + shape.bits);
  return bitReader(readout(inputs.subarray(0, size + shape.bits))).move(shape);
}

/** `rollout`, with every simulated move and the readout made by threshold gates. */
export const rolloutNet: FrameAgent = {
  name: 'rollout-net',
  frames: 1,
  maxHeaps: MAX_NET_HEAPS,
  maxStones: 5000,
  move: (history) => netMove(history[history.length - 1]),
};
