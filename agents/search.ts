// AlphaZero's search around any agent that gives a policy and a value. It has no noise, so it can be scored.
import {
  type Agent,
  chanceIn,
  entryOf,
  type FrameAgent,
  moveIn,
  type Reply,
  readsOneBoard,
} from '../src/agent/agent.js';
import { predictAll } from '../src/agent/decide.js';
import { inGame } from '../src/agent/fit.js';
import { guarded, isTrusted, trust } from '../src/agent/guard.js';
import { type Board, countMoves, type History, legalMoves, type Move, moveAt } from '../src/game/board.js';
import { makeBoard } from '../src/game/notation.js';
import type { Ruleset, RulesSpec } from '../src/game/rules.js';
import { readPrediction } from '../src/mastery/accuracy/tally.js';
import { checkInteger, checkOptions, grouped, InputError, quote } from '../src/support/errors.js';
import { createSearch, type Evaluation, type Found, MAX_SIMULATIONS } from './learned/methods/alphazero/search.js';

export interface SearchOptions {
  /** For each move. With 0 it plays the likeliest legal move of the policy. */
  readonly simulations: number;
  /** The game that is searched. Default: the agent's own, or else NIM. */
  readonly rules?: RulesSpec;
}

/** The moves in the trees that grow side by side, and in any one tree, at a rough count. They bound the memory. */
const [BATCH_MOVES, MAX_TREE_MOVES] = [2 ** 20, 2 ** 25];

/** Its move is the most visited, its policy the shares of the visits, and its value the mean. Closing it closes `given`. */
export function searchAgent(given: Agent, options: SearchOptions): FrameAgent {
  checkOptions('searchAgent', options, { simulations: 1, rules: 1 });
  const simulations = checkInteger('simulations', options.simulations, 0, MAX_SIMULATIONS);
  const { agent, rules } = inGame(guarded(given), options.rules);
  if (!readsOneBoard(agent)) {
    throw new InputError(`search needs an agent that reads one board, and agent ${quote(agent.name)} reads more`);
  }
  const search = createSearch(rules);

  const searchAll = async (boards: readonly Board[]): Promise<Found[]> => {
    const job = search(boards, simulations);
    for (let step = job.next([]); ; ) {
      if (step.done) return step.value;
      const asked = step.value;
      const replies = await predictAll(
        agent,
        asked.map((board) => [board]),
      );
      step = job.next(asked.map((board, i) => evaluationOf(agent.name, board, replies[i], rules)));
    }
  };

  /** A board may have a million moves, so a policy is made only on request, and lists only those with a share. */
  async function answerAll(histories: readonly History[], predicting: boolean): Promise<Reply[]> {
    const boards = histories.map((history) => history[history.length - 1].slice());
    const size =
      (simulations + 1) * boards.reduce((most, board) => Math.max(most, countMoves(board, rules), board.length), 1);
    if (size > MAX_TREE_MOVES) {
      throw new InputError(
        `simulations times legal moves (or heaps) come to ${grouped(size)}, over the search's limit of 2^25`,
      );
    }
    const replies: Reply[] = [];
    while (replies.length < boards.length) {
      const some = boards.slice(replies.length, replies.length + Math.ceil(BATCH_MOVES / size));
      for (const [i, { best, visits, priors, value }] of (await searchAll(some)).entries()) {
        const [weights, total] = simulations ? [visits, simulations] : [priors, 1];
        const entry = (move: Move, k: number) => (weights[k] > 0 ? [entryOf(move, weights[k] / total)] : []);
        const policy = predicting && legalMoves(some[i], rules).flatMap(entry);
        replies.push(priors.length > 0 ? { ...moveAt(some[i], best, rules), ...(policy && { policy, value }) } : null);
      }
    }
    return replies;
  }

  const { bits, heaps, maxHeaps, maxStones, assumes, atWidth } = agent;
  const made: FrameAgent = {
    ...{ name: `search:${simulations}:${agent.name}`, rules, bits, heaps, maxHeaps, maxStones, assumes, frames: 1 },
    move: async (history) => (await answerAll([history], true))[0],
    moveBatch: (histories) => answerAll(histories, false),
    predict: (histories) => answerAll(histories, true),
    underRules: (other) => searchAgent(agent, { simulations, rules: other }),
    atWidth: atWidth && ((width) => searchAgent(trust(atWidth(width)), { simulations, rules })),
    recheck: () => agent.recheck?.(),
    close: () => given.close?.(),
  };
  return isTrusted(agent) ? trust(made) : made;
}

/** The policy on the legal moves alone; uniform if it gives them nothing. */
function evaluationOf(name: string, board: Board, reply: Reply, rules: Ruleset): Evaluation {
  const { policy, value } = readPrediction(name, board, reply);
  if (policy === null || value === null) {
    throw new InputError(
      `search needs a policy and a value, and agent ${quote(name)} gave no ${policy ? 'value' : 'policy'} on ${makeBoard(board)}`,
    );
  }
  const masses = board.map(() => new Map<number | string, number>());
  const keyOf = ({ to, rest }: Move) => (rest ? `${to}+${rest}` : to);
  for (const entry of policy) {
    const move = moveIn(entry);
    masses[move.heap]?.set(keyOf(move), chanceIn(entry) + (masses[move.heap].get(keyOf(move)) ?? 0));
  }
  const legal = new Float64Array(countMoves(board, rules));
  for (let heap = 0, first = 0; heap < board.length; first += rules.count(board[heap++])) {
    if (masses[heap].size === 0) continue;
    for (const [k, move] of legalMoves([board[heap]], rules).entries())
      legal[first + k] = masses[heap].get(keyOf(move)) ?? 0;
  }
  const sum = legal.reduce((a, b) => a + b, 0);
  return { priors: legal.map((mass) => (sum > 0 ? mass / sum : 1 / legal.length)), value };
}
