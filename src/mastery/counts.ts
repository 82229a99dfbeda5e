// The number of items in the family of all boards of one shape, without enumerating them.
import type { Role } from '../game/family.js';
import { takesAny } from '../game/rules.js';
import type { Solution } from '../game/solution.js';
import { sourcesOf } from './paths.js';
import type { Mastery } from './result.js';

/** How many boards a set holds, how many of them are lost, and how many moves the lost ones have. */
interface Census {
  readonly boards: bigint;
  readonly lost: bigint;
  readonly moves: bigint;
}

/** Undefined if counting would take too long. */
export function countItems(
  solution: Solution,
  heaps: number,
  bits: number,
  role: Role,
  mastery: Mastery,
): bigint | undefined {
  const { rules } = solution;
  const census = takesAny(rules) ? nimCensus : grundyCensus;
  const all = census(solution, heaps, bits, false);
  if (!all) return undefined;
  if (mastery === 'weak') return { both: all.boards, first: all.boards - all.lost, second: all.lost }[role];
  // Every board is a start. A board to which no move leads is met only by the first player, who is to move there.
  const unmet = role === (mastery === 'strong' ? 'second' : 'first') ? census(solution, heaps, bits, true) : NONE;
  if (!unmet) return undefined;
  const items = ({ boards, lost, moves }: Census) => (mastery === 'strong' ? boards - lost : moves);
  // Under misère the empty board is winning and yet no item, and neither is a move that takes the last stone.
  const ends = rules.misere ? BigInt(mastery === 'strong' ? 1 : heaps) : 0n;
  if (heaps === 1 && rules.misere && mastery === 'restoration') return 0n;
  return items(all) - items(unmet) - ends;
}

const NONE: Census = { boards: 0n, lost: 0n, moves: 0n };

/** Of all boards of NIM or misère, or of the full board, which is the one that no move leads to. */
function nimCensus({ isWinning }: Solution, heaps: number, bits: number, unreached: boolean): Census {
  const full = BigInt(heaps) * BigInt(2 ** bits - 1);
  if (unreached) {
    const lost = isWinning(new Array(2 - (heaps % 2)).fill(2 ** bits - 1)) ? 0n : 1n;
    return { boards: 1n, lost, moves: lost * full };
  }
  // Any sizes of the other heaps leave one size of the last. From two heaps on, lost boards are on average half full.
  const lost = 1n << BigInt((heaps - 1) * bits);
  return { boards: 1n << BigInt(heaps * bits), lost, moves: heaps === 1 ? 0n : (lost * full) / 2n };
}

/** The most binary digits in all the powers that one count takes. */
const MAX_DIGITS = 50_000_000;

/**
 * Of all boards, or of those to which no move leads. Under the Walsh–Hadamard transform of the number of sizes with
 * each Grundy value, adding a heap is a product, and the boards whose values XOR to 0 are the mean of the entries.
 */
function grundyCensus({ rules, add }: Solution, heaps: number, bits: number, unreached: boolean): Census | undefined {
  const rows = 2 ** bits;
  const [sizes, moves] = [new Float64Array(rows), new Float64Array(rows)];
  for (let size = 0; size < rows; size++) {
    if (unreached && sourcesOf(rules, size, rows - 1).count > 0) continue;
    sizes[add(0, size)]++;
    moves[add(0, size)] += rules.count(size);
  }
  for (const table of [sizes, moves]) {
    for (let half = 1; half < rows; half *= 2) {
      for (let i = 0; i < rows; i++) {
        if ((i & half) === 0) [table[i], table[i + half]] = [table[i] + table[i + half], table[i] - table[i + half]];
      }
    }
  }
  const distinct = new Map<number, [times: number, moves: number]>();
  for (const [i, entry] of sizes.entries()) {
    const [times, sum] = distinct.get(entry) ?? [0, 0];
    distinct.set(entry, [times + 1, sum + moves[i]]);
  }
  if (distinct.size * heaps * bits > MAX_DIGITS) return undefined;
  let [lost, movesOfOneHeap] = [0n, 0n];
  for (const [entry, [times, sum]] of distinct) {
    const others = BigInt(entry) ** BigInt(heaps - 1);
    lost += others * BigInt(entry * times);
    movesOfOneHeap += others * BigInt(sum);
  }
  return {
    boards: BigInt(sizes[0]) ** BigInt(heaps),
    lost: lost / BigInt(rows),
    moves: (BigInt(heaps) * movesOfOneHeap) / BigInt(rows),
  };
}
