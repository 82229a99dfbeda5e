// What one reply earns, and the sums of that over boards.

import { chanceIn, type FrameAgent, moveIn, type Policy, type Reply } from '../../agent/agent.js';
import { predictAll } from '../../agent/decide.js';
import { type Board, isLegal, type Move, moveTo } from '../../game/board.js';
import { type Family, mostHeaps } from '../../game/family.js';
import { makeBoard } from '../../game/notation.js';
import type { Solution } from '../../solution/solution.js';
import { InputError, quote, show } from '../../support/errors.js';
import { batchSize } from '../record.js';

/** How far a policy's sum may be from 1, which allows for 32-bit floats and for probabilities printed short. */
const TOLERANCE = 1e-3;

type Chance = readonly [move: Move, probability: number];

/**
 * `moves` counts the winning boards on which the move wins, and `mass` sums the probability on winning moves.
 * `valuedWinning` and `valuedLost` count the boards whose value has the right sign.
 */
export function newTally() {
  return { winning: 0, lost: 0, moves: 0, mass: 0, valuedWinning: 0, valuedLost: 0, hasPolicy: false, hasValue: false };
}

export type Tally = ReturnType<typeof newTally>;

/** A policy may have an entry for every size of every heap. */
export const boardsAtOnce = (family: Family): number => batchSize(mostHeaps(family) * 2 ** Math.min(family.bits, 8));

/** Asks about unfinished boards, and counts the replies. Gives, for each board, the winning moves that it may play. */
export async function tallyBoards(
  { agent, solution }: { readonly agent: FrameAgent; readonly solution: Solution },
  boards: readonly Board[],
  tally: Tally,
): Promise<Chance[][]> {
  const replies = await predictAll(
    agent,
    boards.map((board) => [board]),
  );
  return boards.map((board, i) => {
    const reply = replies[i];
    const { policy, sum, value } = readPrediction(agent.name, board, reply);
    tally.hasPolicy ||= policy !== null;
    tally.hasValue ||= value !== null;
    const summary = solution.summaryOf(board);
    if (solution.isLost(summary)) {
      tally.lost++;
      if (value !== null && value < 0) tally.valuedLost++;
      return [];
    }
    const wins = (move: Move) =>
      isLegal(board, move, solution.rules) && solution.wins(summary, board[move.heap], move.to, move.rest);
    const played = reply && moveTo(reply.heap, reply.to, reply.rest);
    const own: Chance[] = played && wins(played) ? [[played, 1]] : [];
    const winning =
      policy?.filter((entry) => wins(moveIn(entry))).map((entry): Chance => [moveIn(entry), chanceIn(entry)]) ?? own;
    tally.winning++;
    tally.moves += own.length;
    tally.mass += winning.reduce((mass, entry) => mass + entry[1], 0) / sum;
    if (value !== null && value > 0) tally.valuedWinning++;
    return winning.map(([move, probability]) => [move, probability / sum] as const);
  });
}

/** The policy and the value of a reply, refused unless they have the right form. `sum` is 1 without a policy. */
export function readPrediction(agent: string, board: Board, reply: Reply) {
  function refuse(fault: string): never {
    throw new InputError(`agent ${quote(agent)} answered ${show(reply, 200)} on ${makeBoard(board)}: ${fault}`);
  }
  const [policy, value] = [reply?.policy ?? null, reply?.value ?? null];
  if (value !== null && !(typeof value === 'number' && Math.abs(value) <= 1)) {
    refuse(`its value must be a number from -1 to 1, not ${show(value)}`);
  }
  if (policy === null) return { policy, sum: 1, value };
  if (!Array.isArray(policy)) refuse('its policy must be a list of [heap, to, probability]');
  let sum = 0;
  for (const entry of policy) {
    const isEntry = Array.isArray(entry) && (entry.length === 3 || entry.length === 4);
    const rest = isEntry && entry.length === 4 ? entry[2] : 0;
    if (!(isEntry && Number.isInteger(entry[0]) && Number.isInteger(entry[1]) && Number.isInteger(rest))) {
      refuse(
        `its policy holds ${show(entry)}, and each entry must be [heap, to, probability] or [heap, to, rest, probability], with a whole heap and sizes`,
      );
    }
    const probability = entry[entry.length - 1];
    if (!(Number.isFinite(probability) && probability >= 0)) {
      refuse(`its policy holds ${show(entry)}, and a probability must be finite and not negative`);
    }
    sum += probability;
  }
  if (Math.abs(sum - 1) > TOLERANCE)
    refuse(`its probabilities sum to ${Number(sum.toPrecision(6))}, and must sum to 1`);
  return { policy: policy as Policy, sum, value };
}
