import { hasMemory } from '../../../agent/agent.js';
import { type Random, randomStream } from '../../../support/random.js';
import { OverBudget, withinBudget } from '../../budget.js';
import { clopperPearson } from '../../interval.js';
import type { Reason } from '../../reasons.js';
import { batchSize, type GameRecord, misplayed } from '../../record.js';
import type { Mastery } from '../../result.js';
import type { Finding, Findings, Scorer, Task } from '../../task.js';
import { affordable, workFor } from './cost.js';
import { ANY_DISTRIBUTION, type BoardMastery, drawnFrom, itemSampler } from './draw.js';
import { huntedStart, huntGames, type Report } from './hunt.js';
import { compareGames, shrink } from './shrink.js';
import { startCost, startSampler, startsAtOnce, type Tried, tryStarts } from './weak.js';

/** How one mastery is sampled. */
interface Plan {
  readonly wanted: number;
  /** Fixed before any item is tried: stopping when the work runs out would favour short games, which are the failures. */
  readonly size: number;
  readonly batch: number;
  readonly distribution: string;
  tryItems(count: number, random: Random): Promise<Tried>;
  hunt(random: Random, report: Report): Promise<GameRecord[]>;
}

const HUNTED_STARTS = 60;
/** A sample's failure with more moves than this is hard to shrink, so the hunt looks for a shorter one. */
const LONG_GAME = 8;

export const SAMPLED: Scorer = {
  name: 'sampled',
  rank: ({ anyWidth }) => (anyWidth ? null : 4),
  obstacle: () => null,
  async run(task, open) {
    const findings: Findings = {};
    for (const name of open) findings[name] = await sampled(task, name);
    return findings;
  },
};

export async function sampled(task: Task, mastery: Mastery): Promise<Finding> {
  const found = await withinBudget(() => sampleAndHunt(task, mastery));
  return found instanceof OverBudget
    ? { method: 'sampled', reasons: [{ kind: 'overBudget', method: 'sampled', limit: found.message }] }
    : found;
}

async function sampleAndHunt(task: Task, mastery: Mastery): Promise<Finding> {
  const { agent, seed, onProgress } = task;
  const plan = mastery === 'weak' ? weakPlan(task) : boardPlan(task, mastery);
  const random = randomStream(seed, `evaluation/${mastery}`);
  const progress = { task: `${agent.name}: sampling ${mastery}`, total: plan.size };
  let [passed, stopped] = [plan.size, 0];
  let failure: GameRecord | undefined;
  for (let done = 0; done < plan.size; done += plan.batch) {
    onProgress({ ...progress, done });
    const { failures, cut } = await plan.tryItems(Math.min(plan.batch, plan.size - done), random);
    passed -= failures.length;
    stopped += cut;
    for (const game of failures) if (!failure || compareGames(game, failure) < 0) failure = game;
  }
  onProgress({ ...progress, done: plan.size });
  let foundBy: Finding['foundBy'] = 'sampled';
  if (!failure || failure.moves.length > LONG_GAME) {
    const report = (done: number) =>
      onProgress({ task: `${agent.name}: hunting for a failure of ${mastery}`, done: Math.floor(done), total: 100 });
    report(0);
    const [hunted] = (await plan.hunt(randomStream(seed, `evaluation/${mastery}/hunt`), report)).sort(compareGames);
    report(100);
    if (hunted && (!failure || compareGames(hunted, failure) < 0)) [failure, foundBy] = [hunted, 'hunt'];
  }
  const shrunk = await withinBudget(() => failure && shrink(task, mastery, failure));
  if (!(shrunk instanceof OverBudget)) failure = shrunk;

  const reasons: Reason[] = [];
  if (plan.size < plan.wanted) reasons.push({ kind: 'sampleCut', wanted: plan.wanted, drawn: plan.size });
  if (stopped > 0) reasons.push({ kind: 'gamesCut', items: stopped });
  const seesWholeItem = mastery !== 'weak' && !hasMemory(agent) && agent.frames === 1;
  const [low, high] = clopperPearson(passed, plan.size);
  return {
    method: 'sampled',
    counts: { passed: BigInt(passed), total: BigInt(plan.size) },
    interval: [seesWholeItem ? low : 0, high],
    bound: seesWholeItem ? null : 'upper',
    distribution: drawnFrom(task.family, plan.distribution),
    cut: reasons.length > 0,
    failure,
    foundBy,
    reasons,
  };
}

function boardPlan(task: Task, mastery: BoardMastery): Plan {
  const { samples } = task;
  const { cost, distribution, draw } = itemSampler(task, mastery);
  const batch = batchSize(cost);
  return {
    wanted: samples,
    size: affordable(samples, 4, workFor(task), cost),
    batch,
    distribution,
    async tryItems(count, random) {
      const games = Array.from({ length: count }, () => draw(random));
      return { failures: await misplayed(task, games), cut: 0 };
    },
    hunt: (random, report) => huntGames(task, mastery, batch, random, report),
  };
}

function weakPlan(task: Task): Plan {
  // A start costs whole games, so there is one for each 50 samples; but a small sample keeps up to 200.
  const wanted = Math.max(Math.min(task.samples, 200), Math.ceil(task.samples / 50));
  const [work, cost, batch] = [workFor(task), startCost(task), startsAtOnce(task)];
  const size = affordable(wanted, 8, work, cost);
  const draw = startSampler(task);
  return {
    wanted,
    size,
    batch,
    distribution: task.family.kind === 'any' ? ANY_DISTRIBUTION : 'uniform',
    tryItems(count, random) {
      const starts = Array.from({ length: count }, () => draw(random));
      return tryStarts(task, starts, work / size, random);
    },
    async hunt(random, report) {
      const tries = affordable(HUNTED_STARTS, 8, work / 2, cost);
      for (let done = 0; done < tries; done += batch) {
        const starts = Array.from({ length: Math.min(batch, tries - done) }, () => huntedStart(task, random));
        const found = starts.filter((start) => start !== null);
        const { failures } = await tryStarts(task, found, work / 2 / tries, random);
        if (failures.length > 0) return failures;
        report(Math.min(99, (100 * (done + batch)) / tries));
      }
      return [];
    },
  };
}
