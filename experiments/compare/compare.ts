import type { Agent } from '../../src/agent/agent.js';
import { makeFolder } from '../../src/io/files.js';
import { withLock } from '../../src/io/lock.js';
import { checkOptions, InputError, messageOf, quote } from '../../src/support/errors.js';
import { checkFolder, comparisonFiles, writeResults } from './folder.js';
import { type CompareOptions, type Outline, type Plan, planComparison } from './plan.js';
import { type ComparedAgent, type Entry, scoreEntrant } from './score.js';
import type { LearnerJob, default as work } from './worker.js';

export type { CompareOptions, Outline };

const SCORING = { family: 1, rules: 1, role: 1, method: 1, samples: 1, budget: 1, seed: 1, curveHeaps: 1 } as const;
const AGENTS = { agents: 1, steps: 1, feed: 1, timeout: 1, cell: 1 } as const;

export interface Comparison {
  readonly agents: readonly ComparedAgent[];
}

/**
 * Scores agents side by side and writes a report into `out`. With no agents it takes the constructed ones and trains
 * its default learners, or reuses those that `out` holds. If an agent fails on the family, so does this, and writes no result.
 */
export async function compare(options: CompareOptions): Promise<Comparison> {
  checkOptions('compare', options, { ...SCORING, ...AGENTS, out: 1, force: 1, onStart: 1, onRow: 1, onProgress: 1 });
  const { out, force, onProgress } = options;
  const opened: Agent[] = [];
  const closeAgents = () => Promise.all(opened.splice(0).map((agent) => agent.close?.()));
  try {
    const plan = await planComparison(options, opened);
    return await withLock(out, { doing: 'comparing', onProgress }, async () => {
      // Another process may have written here while this one waited for the lock.
      if (!force) checkFolder(out, plan.compared);
      // A folder that cannot be written to is refused before the long work, and not after it.
      for (const folder of [out, comparisonFiles(out).figures]) makeFolder(folder);
      options.onStart?.(plan.outline);
      const entries = await scoreAll(plan, options);
      // Closing an outside agent may show that its answers were not to be trusted.
      await closeAgents();
      const agents = entries.map(({ result }) => result);
      writeResults(out, plan.compared, agents);
      const { writeReport } = await import('./report.js');
      await writeReport(out, entries, plan.scoring);
      return { agents };
    });
  } finally {
    await closeAgents();
  }
}

async function scoreAll({ entrants, learners, scoring }: Plan, { onRow, onProgress }: CompareOptions) {
  // Like the report, the workers are loaded late, so that bad input is refused quickly.
  const { runInWorker } = await import('../../src/io/pool.js');
  const stop = new AbortController();
  const start = (job: LearnerJob) =>
    runInWorker<typeof work>('experiments/compare/worker', job, { onProgress, signal: stop.signal });
  // To save memory two workers run at a time: the last learner, which leads the report, and the others in turn.
  const running: Promise<Entry>[] = [];
  for (const [i, job] of learners.entries()) {
    running.push(i === 0 || i === learners.length - 1 ? start(job) : running[i - 1].then(() => start(job)));
  }
  // This thread is still busy with other agents, and meets a learner's failure when it awaits that one.
  const settled = Promise.allSettled(running);
  try {
    async function report(name: string, pending: Promise<Entry>): Promise<Entry> {
      const entry = await pending.catch((cause) => blame(name, cause));
      onRow?.(entry.result);
      return entry;
    }
    const entries: Entry[] = [];
    for (const one of entrants) entries.push(await report(one.name, scoreEntrant(one, scoring, onProgress)));
    const trained = running.map((pending, i) => report(learners[i].name, pending));
    return [...entries, ...(await Promise.all(trained))];
  } finally {
    // A learner that was still training resumes from its checkpoint next time.
    stop.abort();
    await settled;
  }
}

/** Among several agents, an error has to say whose it is. */
function blame(name: string, cause: unknown): never {
  if (cause instanceof InputError || messageOf(cause).includes(quote(name))) throw cause;
  throw new Error(`agent ${quote(name)} could not be scored: ${messageOf(cause)}`, { cause });
}
