import { legalMoves } from '../../../../src/game/board.js';
import type { Rules } from '../../../../src/game/rules.js';
import { MACHINE_FORMAT, type Machine } from '../../../../src/tokens/machine.js';
import { argmax, bidHead, sepToken, valueHead } from '../../models/recurrent/network.js';
import { evaluate, type Network } from '../../models/recurrent/player.js';
import { zeroValues } from '../../tensor/init.js';
import type { StoredWeights } from '../../tensor/ops.js';

/** A unit survives if its gate is larger than this in size on every row value. */
const SATURATED = 0.9;
/** A machine's scores are its logits in units of this fraction. */
const SCORE_UNIT = 2 ** 16;
/** The most entries in one table of a machine. */
const MAX_ENTRIES = 2 ** 20;

/** For each unit of a product cell, its gate on each row value as 1 or -1; null for a unit that is dropped. */
export type Signs = readonly (readonly number[] | null)[];

export function roundGates(network: Network): Signs {
  const { bits, units } = network.config;
  const table = evaluate(network, (net) => net.table);
  return Array.from({ length: units }, (_, unit) => {
    const gates = Array.from({ length: 2 ** bits }, (_, row) => table[row * units + unit]);
    return gates.every((gate) => Math.abs(gate) > SATURATED) ? gates.map(Math.sign) : null;
  });
}

/** The gates as the weight that replaces the cell's table. A dropped unit's gate is 0, and so is its state. */
export function gateWeights(signs: Signs | null, bits: number): StoredWeights {
  if (!signs) return {};
  const gates = zeroValues([sepToken(bits) + 1, signs.length]);
  for (const [unit, own] of signs.entries()) {
    for (const [row, gate] of (own ?? []).entries()) gates.values[row * signs.length + unit] = gate;
  }
  return { gates };
}

export interface Automaton {
  /** Each state as the cell's units. */
  readonly states: readonly (readonly number[])[];
  readonly step: readonly (readonly number[])[];
}

export const maxStates = (bits: number): number => MAX_ENTRIES / 2 ** bits;

/** The states that rounded gates reach from h = -1, breadth first; null if there are more than `maxStates`. */
export function reachStates(signs: Signs, bits: number): Automaton | null {
  // A state is the set of units whose sign has flipped, and a row flips the units whose gate on it is -1.
  const flips = Array.from({ length: 2 ** bits }, (_, row) =>
    signs.reduce((set, gates, unit) => (gates?.[row] === -1 ? set | (1n << BigInt(unit)) : set), 0n),
  );
  const ids = new Map([[0n, 0]]);
  const step: number[][] = [];
  for (const flipped of ids.keys()) {
    for (const flip of flips) if (!ids.has(flipped ^ flip)) ids.set(flipped ^ flip, ids.size);
    if (ids.size > maxStates(bits)) return null;
    step.push(flips.map((flip) => ids.get(flipped ^ flip) as number));
  }
  const unitsOf = (flipped: bigint) =>
    signs.map((gates, unit) => (gates ? Number((flipped >> BigInt(unit)) & 1n) * 2 - 1 : 0));
  return { states: [...ids.keys()].map(unitsOf), step };
}

/**
 * The rounded network as integer tables: its bid head is run once on every state and row, and never again. In a state
 * that it holds to be lost, training has taught it no move, so there alone its bids are confined to legal ones.
 */
export function tabulateBids(network: Network, { states, step }: Automaton, rules: Rules): Machine {
  const { bits } = network.config;
  const size = 2 ** bits;
  const rows = Array.from({ length: size }, (_, row) => row);
  const legalSizes = rows.map((row) => legalMoves([row], rules).map((move) => move.to));
  const bids = states.map((state) => {
    const input = () => network.ops.tf.tensor2d([[...state]]);
    const [value] = evaluate(network, (net) => valueHead(net, input()));
    const logits = evaluate(network, (net) => bidHead(net, input(), new Int32Array(size), Int32Array.from(rows)));
    return rows.map((row) => {
      const sizes = value > 0 ? rows : legalSizes[row];
      if (sizes.length === 0) return { to: -1, score: 0 };
      const own = sizes.map((to) => logits[row * size + to]);
      const best = argmax(own, 0, own.length);
      // Adding 0 turns -0 into 0, which is what a file would give back.
      return { to: sizes[best], score: Math.round(own[best] * SCORE_UNIT) + 0 };
    });
  });
  const table = (part: 'to' | 'score') => bids.map((own) => own.map((bid) => bid[part]));
  return { ...MACHINE_FORMAT, bits, start: 0, step, to: table('to'), score: table('score') };
}
