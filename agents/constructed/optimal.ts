import type { Agent, Bidder, Feed } from '../../src/agent/agent.js';
import { agentOf } from '../../src/agent/bidder.js';
import { trust } from '../../src/agent/guard.js';
import { MAX_SIZE, type Ruleset } from '../../src/game/ruleset.js';
import { type Solution, solutionOf } from '../../src/solution/solution.js';

/** Perfect play of any game. Its state is the solution's summary, and a winning bid beats the heap's last move. */
export function optimalBidder(rules?: Ruleset, bits = 1): Bidder<number> {
  const { rules: game, optimalMove } = solutionOf(rules);
  // Listed boards may be solved where their whole width is not, so that is solved only if the tables are asked for.
  let solved: Solution | undefined;
  const fold = () => (solved ??= solutionOf(rules, bits));
  return trust<Bidder<number>>({
    name: 'optimal',
    rules,
    start: 0,
    step: (summary, row) => fold().add(summary, row),
    bid(summary, row) {
      const winning = fold().winningIndex(summary, row);
      const index = winning < 0 ? game.count(row) - 1 : winning;
      if (index < 0) return null;
      return { to: game.target(row, index), rest: game.rest(row, index), score: winning < 0 ? 1 : 2 };
    },
    play: optimalMove,
  });
}

/** Where a solution's summaries depend on the largest heap, so do the agent's states. */
export function optimalAgent(feed: Feed, rules?: Ruleset, bits = 1): Agent {
  return agentOf(optimalBidder(rules, bits), feed, {
    underRules: (other) => optimalAgent(feed, other),
    ...(solutionOf(rules).top < MAX_SIZE && { atWidth: (width) => optimalAgent(feed, rules, width) }),
  });
}
