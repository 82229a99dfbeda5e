// What the agents that play by running threshold gates have in common.
import type { Feed, MemoryAgent } from '../../src/agent/agent.js';
import { type Controller, controllerAgent, type Output } from '../../src/agent/controller.js';
import { isFed, type Protocol } from '../../src/agent/protocol.js';
import { evaluator } from '../../src/circuit/evaluator.js';
import { and, type Circuit, circuit, type Formula, not, type Word } from '../../src/circuit/formula.js';
import { type BitReader, bitReader, type Shape, writeBits } from '../../src/circuit/moves.js';
import { compile } from '../../src/circuit/network.js';
import { bitsFor, MAX_BITS } from '../../src/game/board.js';
import { checkInteger } from '../../src/support/errors.js';

export const MAX_NET_HEAPS = 256;
const KEPT_SHAPES = 64;

/** `build`, refused beyond the limits, and done once for each of the shapes met most recently. */
export function perShape<T>(build: (shape: Shape) => T): (shape: Shape) => T {
  const built = new Map<number, T>();
  return ({ heaps, bits }) => {
    checkInteger('the heap count of a threshold network', heaps, 1, MAX_NET_HEAPS);
    const key = heaps * (MAX_BITS + 1) + checkInteger('bits', bits, 1, MAX_BITS);
    const value = built.get(key) ?? build({ heaps, bits });
    built.delete(key);
    built.set(key, value);
    if (built.size > KEPT_SHAPES) built.delete(built.keys().next().value as number);
    return value;
  };
}

/** A token as formulas. Exactly one of `row`, `sep` and RESET holds, so a register that neither selects is reset. */
export interface TokenWires {
  readonly row: Formula;
  readonly sep: Formula;
  readonly x: Word;
}

/** A controller as one circuit. Its first state is all zeros. */
export interface NetDesign {
  readonly name: string;
  readonly protocol: Protocol;
  /** One update. It takes its registers from `register`, and gives their next values in the same order. */
  update(shape: Shape, token: TokenWires, register: (width: number) => Word): { state: Word; output: Word };
  readOutput(read: BitReader, shape: Shape): Output | null;
  readRegisters(read: BitReader, shape: Shape): Record<string, unknown>;
}

/** A token is a RESET bit, a SEP bit and a row. */
const TAG_BITS = 2;

/** From a token and the state to the next state and the output. */
export function updateCircuit(design: NetDesign, shape: Shape): Circuit & { readonly stateBits: number } {
  const built = circuit((word) => {
    const [reset, sep] = word(TAG_BITS);
    const token = { row: and(not(reset), not(sep)), sep: and(not(reset), sep), x: word(shape.bits) };
    const { state, output } = design.update(shape, token, word);
    return [...state, ...output];
  });
  return { ...built, stateBits: built.inputs - TAG_BITS - shape.bits };
}

/** The controller of `design` for a shape. Each step is one run of the compiled network. */
export function netController(design: NetDesign): (shape: Shape) => Controller<Uint8Array> {
  return perShape((shape) => {
    const update = updateCircuit(design, shape);
    const { stateBits } = update;
    const run = evaluator(compile(update));
    const inputs = new Uint8Array(update.inputs);
    return {
      name: design.name,
      protocol: design.protocol,
      bits: shape.bits,
      maxHeaps: shape.heaps,
      start: new Uint8Array(stateBits),
      step(state, token) {
        inputs[0] = Number(token === 'RESET');
        inputs[1] = Number(token === 'SEP');
        writeBits(inputs, TAG_BITS, [typeof token === 'number' ? token : 0], shape.bits);
        inputs.set(state, TAG_BITS + shape.bits);
        const result = run(inputs);
        return { state: result.slice(0, stateBits), output: design.readOutput(bitReader(result, stateBits), shape) };
      },
      stateBits: () => stateBits,
      registers: (state) => design.readRegisters(bitReader(state), shape),
    };
  });
}

/** Null until the first board is fed. Heaps only shrink, so the width of that board serves the whole game. */
type NetMemory = { readonly bits: number; readonly state: Uint8Array } | null;

/** The agent that plays each game with the controller built for its board. */
export function netAgent(
  name: string,
  controllerFor: (shape: Shape) => Controller<Uint8Array>,
  feed: Feed,
): MemoryAgent<NetMemory> {
  const playerFor = perShape((shape) => controllerAgent(controllerFor(shape), feed));
  return {
    name,
    feed,
    maxHeaps: MAX_NET_HEAPS,
    start: null,
    observe(memory, board, toMove) {
      if (!isFed(feed, toMove)) return { memory, move: null };
      const bits = memory?.bits ?? bitsFor(board);
      const player = playerFor({ heaps: board.length, bits });
      // A split can call for a larger network, whose registers lie elsewhere. No move depends on an earlier board.
      const state = memory?.state.length === player.start.length ? memory.state : player.start;
      const seen = player.observe(state, board, toMove);
      return { memory: { bits, state: seen.memory }, move: seen.move };
    },
  };
}
