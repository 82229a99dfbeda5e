// One attempt to prove a network: cover its states, and bound its bids on every box.
import type { Board } from '../../../game/board.js';
import type { Ruleset } from '../../../game/rules.js';
import { plain } from '../../../model/kind.js';
import { parseModel } from '../../../model/model.js';
import { type AnyNetwork, movesOf, type Network } from '../../../model/recurrent/network.js';
import type { Solution } from '../../../solution/solution.js';
import { remembered } from '../../../support/remembered.js';
import { meter as newMeter, OverBudget } from '../../budget.js';
import type { Attempt, Doubt } from './attempt.js';
import { type Cell, type Cover, cover, trailTo, wordTo } from './cover.js';
import { shownPart } from './image.js';
import { headBounds, pointBox } from './intervals.js';
import { type BitwiseBoxes, proveBitwise } from './prove-bitwise.js';

export interface Boxes {
  readonly kind: 'boxes';
  readonly network: Network;
  readonly rules: Ruleset;
  readonly tolerance: number;
  readonly boxes: readonly Cell[];
}

export type BoxesProof = Boxes | BitwiseBoxes;

export const countBoxes = (proof: BoxesProof): number =>
  proof.kind === 'boxes' ? proof.boxes.length : proof.columns.length + proof.heaps.length;

/** For each cell, the letters that a word which leads to it may hold. */
function lettersOf({ cells }: Cover): number[][] {
  const sets = new Map(cells.map((cell) => [cell, 0n]));
  const members = cells[0].next.map((_, letter) => 1n << BigInt(letter));
  const queue = new Set(cells);
  for (const from of queue) {
    queue.delete(from);
    const own = sets.get(from) as bigint;
    for (const [letter, cell] of from.next.entries()) {
      const before = sets.get(cell) as bigint;
      const after = before | own | members[letter];
      if (after === before) continue;
      sets.set(cell, after);
      queue.add(cell);
    }
  }
  return [...sets.values()].map((set) => [...members.keys()].filter((letter) => set & members[letter]));
}

function proveRecurrent(network: Network, { solution, heaps, bits, radius, patience, meter }: Attempt): Boxes | Doubt {
  const { layers, head } = network;
  const inputs = network.tokens.slice(0, bits === 'any' ? undefined : 2 ** bits).map(pointBox);
  const [moves, bounds] = [movesOf(network), headBounds(head, inputs)];
  const cost = head.slice(1).reduce((sum, { weight }) => sum + weight.length * weight[0].length, head[0].bias.length);
  /** Which logits win, for a summary and a size. A heap may have a winning move that no logit names. */
  const judged = remembered((pair: number) => {
    const [summary, size] = [Math.floor(pair / inputs.length), pair % inputs.length];
    meter.keepBytes(300 + moves.length);
    const wins = Uint8Array.from(moves, ({ to, rest }) =>
      Number(solution.rules.allows(size, to, rest) && solution.wins(summary, size, to, rest)),
    );
    return { wins, isAble: solution.winningIndex(summary, size) >= 0 };
  });

  /** The sizes, of those given or of its first board, whose bids may be wrong in the cell. A NaN is wrong. */
  function clashIn(cell: Cell, sizes?: Iterable<number>): number[] | null {
    if (solution.isLost(cell.label) || (heaps !== 'any' && cell.depth < heaps)) return null;
    const logitsOf = bounds(shownPart(layers, cell));
    let able: { size: number; winning: number } | undefined;
    let unable: { size: number; wrong: number } | undefined;
    for (const size of sizes ?? new Set(wordTo(cell))) {
      meter.work(cost / 8);
      const { low, high } = logitsOf(size);
      const { wins, isAble } = judged(cell.label * inputs.length + size);
      let winning = Number.NEGATIVE_INFINITY;
      let wrong = Number.NEGATIVE_INFINITY;
      for (let k = 0; k < wins.length; k++) {
        if (wins[k]) winning = Math.max(winning, low[k]);
        else wrong = Math.max(wrong, high[k]);
      }
      if (isAble ? !(winning > wrong) : Number.isNaN(wrong)) return [size];
      if (isAble && (!able || winning < able.winning)) able = { size, winning };
      if (!isAble && (!unable || wrong > unable.wrong)) unable = { size, wrong };
    }
    return able && unable && able.winning <= unable.wrong ? [able.size, unable.size] : null;
  }

  const clashes = new Map<Cell, number[]>();
  function spoils(cell: Cell, sizes?: Iterable<number>): boolean {
    const clash = clashIn(cell, sizes);
    if (clash) clashes.set(cell, clash);
    return clashes.size >= patience;
  }
  const found = cover({ layers, inputs, label: solution.add, length: heaps, radius, spoils }, meter);
  if ('spoiled' in found) clashes.set(found.spoiled, clashes.get(found.spoiled) ?? []);
  else {
    // Some of those cells may since have been left behind.
    clashes.clear();
    const sizes = lettersOf(found);
    found.cells.some((cell, i) => spoils(cell, sizes[i]));
    if (clashes.size === 0)
      return { kind: 'boxes', network, rules: solution.rules, boxes: found.cells, tolerance: found.tolerance };
  }
  // Two equal heaps at the start put a size on the board, and leave most games and most states as they were.
  const holding = (word: Board, sizes: number[]) => [
    ...sizes.flatMap((x) => (word.includes(x) ? [] : [x, x])),
    ...word,
  ];
  return {
    suspects: [...clashes].flatMap(([cell, sizes]) => [holding(wordTo(cell), sizes), holding(trailTo(cell), sizes)]),
  };
}

export const prove = (network: AnyNetwork, attempt: Attempt): BoxesProof | Doubt =>
  'column' in network ? proveBitwise(network, attempt) : proveRecurrent(network, attempt);

/** The first attempt of the method `boxes`. Training stops on it, so a change here changes trained weights. */
export const FIRST_ATTEMPT = { radius: 0.25, budget: 1_000_000 };

/** Whether that attempt proves the network for every number of heaps, and else boards to train it on. */
export function proveNetwork(given: AnyNetwork, solution: Solution) {
  const network = plain(parseModel(given, 'the network')) as AnyNetwork;
  const { radius, budget } = FIRST_ATTEMPT;
  const attempt = { solution, heaps: 'any', bits: 'any', radius, patience: 100, meter: newMeter(budget) } as const;
  try {
    const found = prove(network, attempt);
    return 'kind' in found ? { proved: true, suspects: [] } : { proved: false, ...found };
  } catch (error) {
    if (error instanceof OverBudget) return { proved: false, suspects: [] };
    throw error;
  }
}
