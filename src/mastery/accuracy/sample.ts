// Draws of the winning, and of the lost, boards on which the agent can be to move.
import type { FrameAgent } from '../../agent/agent.js';
import { predictAll } from '../../agent/decide.js';
import { grouped } from '../../support/errors.js';
import { randomStream } from '../../support/random.js';
import { OverBudget, withinBudget } from '../budget.js';
import { hasItems } from '../items.js';
import { affordable, workFor } from '../methods/sampled/cost.js';
import { drawnFrom, itemSampler } from '../methods/sampled/draw.js';
import { batchSize, boardAfter } from '../record.js';
import type { Task } from '../task.js';
import { type Tally, tallyBoards } from './tally.js';

/** Fills in `tally` from a sample of each kind of board. */
export async function sample(task: Task & { readonly agent: FrameAgent }, tally: Tally) {
  const { agent, samples, seed } = task;
  const reasons: string[] = [];
  let distribution: string | null = null;
  for (const kind of ['winning', 'lost'] as const) {
    const target = kind === 'winning' ? 'strong' : 'lost';
    const random = randomStream(seed, `evaluation/accuracy/${kind}`);
    const total = await withinBudget(async () => {
      if (!hasItems(task, target)) return 0;
      const boards = itemSampler(task, target, true);
      distribution ??= drawnFrom(task.family, boards.distribution);
      const draw = () => boardAfter(boards.draw(random));
      // The first board only shows how long a policy is, which is most of the work.
      const [reply] = await predictAll(agent, [[draw()]]);
      const cost = boards.cost + (Array.isArray(reply?.policy) ? reply.policy.length : 0);
      const total = affordable(samples, 4, workFor(task), cost);
      for (;;) {
        task.onProgress({ task: `${agent.name}: sampling ${kind} boards`, total, done: tally[kind] });
        if (tally[kind] >= total) return total;
        await tallyBoards(task, Array.from({ length: Math.min(batchSize(cost), total - tally[kind]) }, draw), tally);
      }
    });
    if (total === 0 || total instanceof OverBudget) {
      reasons.push(`it drew ${grouped(tally[kind])} ${kind} boards, since there are few or none`);
    } else if (total < samples) {
      reasons.push(`the work budget cut the sample of ${kind} boards from ${grouped(samples)} to ${grouped(total)}`);
    }
  }
  return { distribution, reasons };
}
