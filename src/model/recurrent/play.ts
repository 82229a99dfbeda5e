// The two kinds of network as kinds of model.
import type { Bidder, Reply } from '../../agent/agent.js';
import type { Board } from '../../game/board.js';
import { counted, InputError, quote, show } from '../../support/errors.js';
import { remembered } from '../../support/remembered.js';
import { type Kind, plain } from '../kind.js';
import {
  type AnyNetwork,
  BITWISE_NETWORK_FORMAT,
  type BitwiseNetwork,
  NETWORK_FORMAT,
  type Network,
  parseBitwiseNetwork,
  parseNetwork,
} from './network.js';
import { bitwiseRunner, networkRunner, type Runner } from './runner.js';

const compiled = remembered(
  (network: AnyNetwork) => remembered('column' in network ? bitwiseRunner(network) : () => networkRunner(network)),
  new WeakMap(),
);

/** A network is compiled once, and its runners share memory. So whoever uses one sets its state first. */
export const runnerOf = (network: AnyNetwork, bits: number): Runner => compiled(plain(network))(bits);

/** The move on a board: the first best bid. Heaps of one size bid alike, so only the first of them is asked. */
export function playOn(runner: Runner, board: Board): Reply {
  runner.state.set(runner.start);
  for (let heap = 0; heap < board.length; heap++) runner.step(board[heap]);
  runner.latch();
  let move: Reply = null;
  let best = 0;
  // The sizes below 32 that have bid, which is all of them on most boards.
  let asked = 0;
  let others: Set<number> | undefined;
  for (let heap = 0; heap < board.length; heap++) {
    const size = board[heap];
    if (size < 32 ? (asked >> size) & 1 : others?.has(size)) continue;
    if (size < 32) asked |= 1 << size;
    else others = (others ?? new Set()).add(size);
    const { to, rest, score } = runner.bid(size);
    if (move && !(score > best)) continue;
    move = rest ? { heap, to, rest } : { heap, to };
    best = score;
  }
  return move;
}

function bidder(network: AnyNetwork, name: string, bits: number): Bidder<number[]> {
  const runner = runnerOf(network, bits);
  const unitsIn = (state: Float32Array) => runner.units.map((at) => state[at]);
  function load(state: number[]): void {
    for (const [unit, at] of runner.units.entries()) runner.state[at] = state[unit];
  }
  /** The compiled code trusts its argument. */
  function checked(size: number): number {
    if (size >>> bits === 0) return size;
    throw new InputError(`agent ${quote(name)} reads ${counted(bits, 'bit')}, and so no heap of ${show(size)}`);
  }
  return {
    name,
    rules: network.rules,
    bits,
    finite: false,
    start: unitsIn(runner.start),
    step(state, row) {
      load(state);
      runner.step(checked(row));
      return unitsIn(runner.state);
    },
    bid(state, row) {
      load(state);
      runner.latch();
      const { to, rest, score } = runner.bid(checked(row));
      return rest ? { to, rest, score } : { to, score };
    },
    play(board) {
      board.forEach(checked);
      return playOn(runner, board);
    },
  };
}

export const NETWORK: Kind<Network> = { ...NETWORK_FORMAT, parse: parseNetwork, bidder };
export const BITWISE_NETWORK: Kind<BitwiseNetwork> = { ...BITWISE_NETWORK_FORMAT, parse: parseBitwiseNetwork, bidder };
