// The paper's threshold networks, each with a seeded comparison against the plain code that it stands for.
import { boardStorageDesign } from '../../agents/constructed/board-storage-net.js';
import { CONSTRUCTED } from '../../agents/constructed/catalogue.js';
import { updateCircuit } from '../../agents/constructed/net.js';
import { replayDesign } from '../../agents/constructed/replay-net.js';
import { headMoves, type ShootoutState, shootoutTick, sumOfOutcomes } from '../../agents/constructed/rollout.js';
import { headBits, headCircuit, readoutCircuit, tickCircuit } from '../../agents/constructed/rollout-net.js';
import { twoFrameCircuit } from '../../agents/constructed/two-frame-net.js';
import { indexBits } from '../../src/agent/bidder.js';
import { decide } from '../../src/agent/decide.js';
import type { Evaluator } from '../../src/circuit/evaluator.js';
import { type Circuit, depthOf } from '../../src/circuit/formula.js';
import { bitReader, bitsOf, type Shape } from '../../src/circuit/moves.js';
import { type compile, countGates } from '../../src/circuit/network.js';
import { applyMove, type Board, type Move, randomBoard, randomMove } from '../../src/game/board.js';
import { makeMove } from '../../src/game/notation.js';
import { cancelOrFallback } from '../../src/solution/solution.js';
import type { Random } from '../../src/support/random.js';

export interface Subject {
  build(shape: Shape): Circuit & { readonly stateBits?: number };
  /** The paper's formula for the state, if the network has one. */
  stateBits?(shape: Shape): number;
  /** Whether it does as its plain version does on one random input. `network` gives the compiled network. */
  agrees(shape: Shape, random: Random, network: () => Evaluator): boolean;
}

export function sizeOf(circuit: Circuit, network: ReturnType<typeof compile>) {
  return { depth: depthOf(circuit.outputs), layers: network.layers.length, gates: countGates(network) };
}

const sameMove = (a: Move | null, b: Move | null) => makeMove(a) === makeMove(b);

/** The agent `name` against the one that it is named for, one random move into a game. */
const playsAlike =
  (name: string): Subject['agrees'] =>
  ({ heaps, bits }, random) => {
    const start = randomBoard(heaps, bits, random);
    const move = randomMove(start, random);
    const history = move ? [start, applyMove(start, move)] : [start];
    const [net, plain] = [`${name}-net`, name].map(
      (agent) => decide(CONSTRUCTED[agent].agent({ feed: 'decision', seed: 0 }), history) as Move | null,
    );
    return sameMove(net, plain);
  };

/** Its heaps are of a random width, so that a head often finds none that is large enough. */
const anyBoard = ({ heaps, bits }: Shape, random: Random): Board => randomBoard(heaps, random.below(bits + 1), random);

const middleHead = ({ bits }: Shape): number => bits >> 1;

export function shootoutBits(state: ShootoutState, bits: number): number[] {
  const flags = [state.started, state.over, state.turn === 1, state.halted].map(Number);
  return [...flags, ...bitsOf([state.head], headBits(bits)), ...state.outcomes, ...bitsOf(state.board, bits)];
}

export const NETWORKS: Readonly<Record<string, Subject>> = {
  'replay-net': {
    build: (shape) => updateCircuit(replayDesign, shape),
    stateBits: ({ heaps, bits }) => 4 + 5 * bits + 3 * indexBits(heaps),
    agrees: playsAlike('replay'),
  },
  'board-storage-net': {
    build: (shape) => updateCircuit(boardStorageDesign, shape),
    stateBits: ({ heaps, bits }) => heaps * bits + bits + indexBits(heaps),
    agrees: playsAlike('board-storage'),
  },
  'two-frame-net': { build: twoFrameCircuit, agrees: playsAlike('two-frame') },
  'head-policy': {
    build: (shape) => headCircuit(shape, middleHead(shape)),
    agrees(shape, random, network) {
      const board = anyBoard(shape, random);
      const move = bitReader(network()(bitsOf(board, shape.bits))).move(shape);
      return sameMove(move, headMoves(board, middleHead(shape))[0] ?? null);
    },
  },
  readout: {
    build: readoutCircuit,
    agrees(shape, random, network) {
      const [board, outcomes] = [anyBoard(shape, random), randomBoard(shape.bits, 1, random)];
      const move = bitReader(network()([...bitsOf(board, shape.bits), ...outcomes])).move(shape);
      return sameMove(move, cancelOrFallback(board, sumOfOutcomes(outcomes)));
    },
  },
  'shootout-tick': {
    build: (shape) => tickCircuit(shape, true),
    stateBits: ({ heaps, bits }) => heaps * bits + 4 + headBits(bits) + bits,
    agrees(shape, random, network) {
      const { bits } = shape;
      const [original, board] = [anyBoard(shape, random), anyBoard(shape, random)];
      const [started, over, halted] = [7, 2, 1].map((eighths) => random.below(8) < eighths);
      const outcomes = randomBoard(bits, 1, random);
      const state = { started, over, halted, turn: random.below(2), head: random.below(bits), outcomes, board };
      const next = network()([...bitsOf(original, bits), ...shootoutBits(state, bits)]);
      return String(next) === String(shootoutBits(shootoutTick(original, state, true), bits));
    },
  },
};
