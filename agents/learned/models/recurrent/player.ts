// How a network plays: from its model, or through TensorFlow.js where a model cannot say what it is.

import type { Feed, FrameAgent, Model, Reply } from '../../../../src/agent/agent.js';
import { type Bidder, bidderController } from '../../../../src/agent/bidder.js';
import { fedBoards } from '../../../../src/agent/protocol.js';
import type { Board, History } from '../../../../src/game/board.js';
import { type ModelOptions, modelAgent, modelBidder, parseModel } from '../../../../src/model/model.js';
import type { Matrix, StoredWeights } from '../../tensor/ops.js';
import { rulesOf } from '../../trainer.js';
import { argmax, evaluate, type Player } from '../model.js';
import {
  actionsFor,
  assemble,
  type Blueprint,
  bidHead,
  carryTokens,
  type Net,
  replayBoards,
  scan,
  scanBoards,
  sepToken,
  stateSize,
} from './network.js';

/** How a model plays. */
export function modelPlayer(given: Model, name: string, options: ModelOptions): Player {
  const model = parseModel(given, name);
  return {
    agent: () => modelAgent(model, name, options),
    controller: ({ bits }) => bidderController(modelBidder(model, name, bits)),
  };
}

/** A trained network with real-valued states. It holds no tensors between calls, so there is nothing to close. */
export interface TrainedNet extends Blueprint {
  readonly weights: StoredWeights;
}

/** Runs `pass` on the network's tensors, and reads its result. */
export function run(network: TrainedNet, pass: (net: Net) => Matrix): Float32Array {
  return evaluate(network.ops, network.weights, (weights) => pass(assemble(network, weights)));
}

/** The network one token at a time, which is what a trace shows. */
export function networkBidder(network: TrainedNet, name: string): Bidder<number[]> {
  const { ops, config, cell } = network;
  const step = (state: number[], token: number) =>
    Array.from(run(network, (net) => scan(net, Int32Array.of(token), ops.tf.tensor2d([state]))));
  const sep = (state: number[]) => step(state, sepToken(config.bits));
  return {
    name,
    bits: config.bits,
    rules: rulesOf(config),
    finite: false,
    start: new Array(stateSize(network)).fill(cell.start ?? 0),
    step,
    ...(config.readout === 'stream' && { latch: sep, stream: step }),
    ...(config.feed && { carry: sep }),
    bid(state, row) {
      const logits = run(network, (net) =>
        bidHead(net, ops.tf.tensor2d([state]), Int32Array.of(0), Int32Array.of(row)),
      );
      const best = argmax(logits);
      const [to, rest] = actionsFor(config).options[best];
      return { to, ...(rest > 0 && { rest }), score: logits[best] };
    },
  };
}

/** The most bidding rows, and the most scanned rows, in one pass. They bound its memory. */
const [MAX_BIDS, MAX_ROWS] = [8192, 1_000_000];

/**
 * The move on the last of each list of boards that the network is fed: the first largest of its N · 2^B logits, legal
 * or not. Tests compare it with the bidder.
 */
function networkMoves(network: TrainedNet, fed: readonly History[]): Reply[] {
  const { config } = network;
  const latched = config.readout === 'latch';
  const [actions, moves] = [actionsFor(config), [] as Reply[]];
  while (moves.length < fed.length) {
    const scans: (readonly number[])[] = [];
    const bidders: Board[] = [];
    let [longest, mostBids] = [0, 0];
    for (let i = moves.length; i < fed.length; i++) {
      const board = fed[i][fed[i].length - 1];
      const earlier = fed[i].slice(0, -1).flatMap((before) => carryTokens(config, before));
      const tokens = earlier.length > 0 ? earlier.concat(board) : board;
      // With a latched state equal rows bid alike, and only the first of them can win.
      const rows = latched ? [...new Set(board)] : board;
      [longest, mostBids] = [Math.max(longest, tokens.length), Math.max(mostBids, rows.length)];
      if (scans.length > 0 && (scans.length * longest > MAX_ROWS || scans.length * mostBids > MAX_BIDS)) break;
      scans.push(tokens);
      bidders.push(rows);
    }
    const logits = run(network, (net) => replayBoards(net, scanBoards(net, scans), bidders));
    let from = 0;
    for (const rows of bidders) {
      const end = from + rows.length * actions.options.length;
      const { heap, ...left } = actions.move(argmax(logits, from, end));
      moves.push({ heap: latched ? (fed[moves.length].at(-1) as Board).indexOf(rows[heap]) : heap, ...left });
      from = end;
    }
  }
  return moves;
}

/** A network with memory reads its whole history anew, which lets it answer in batches. Any other reads one board. */
export function networkAgent(network: TrainedNet, name: string, feed: Feed = 'decision'): FrameAgent {
  const { bits, readout, feed: memory } = network.config;
  const moveBatch = (histories: readonly History[]) =>
    networkMoves(
      network,
      histories.map((history) => (memory ? fedBoards(history, feed) : history.slice(-1))),
    );
  return {
    name,
    bits,
    rules: rulesOf(network.config),
    feed,
    frames: memory ? null : 1,
    opaque: memory
      ? 'it keeps a memory between decisions'
      : readout === 'stream'
        ? 'its state moves on while the heaps bid'
        : 'there are no bounds for its cell',
    move: (history) => moveBatch([history])[0],
    moveBatch,
  };
}
