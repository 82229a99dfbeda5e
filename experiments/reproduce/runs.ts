import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { Settings } from '../../agents/learned/methods.js';
import { checkRunFolder } from '../../agents/learned/train.js';
import type { StoredModel } from '../../agents/learned/trainer.js';
import { withPool } from '../../src/io/pool.js';
import type { Job } from './findings.js';
import type work from './worker.js';

export const runFolder = ({ folder }: Job, name: string): string => join(folder, 'runs', name);

/** Trains or resumes the named runs side by side, on as many threads as there are cores but at least two, and gives their models in order. */
export async function trainRuns(job: Job, runs: Readonly<Record<string, Settings>>): Promise<StoredModel[]> {
  const orders = Object.entries(runs).map(([name, settings]) => ({
    name,
    settings,
    out: runFolder(job, name),
    force: job.force,
  }));
  if (!job.force) for (const { settings, out } of orders) checkRunFolder(settings, out);
  const { onProgress } = job;
  return withPool(Math.min(orders.length, Math.max(2, availableParallelism())), (run) =>
    Promise.all(orders.map((order) => run<typeof work>('experiments/reproduce/worker', order, { onProgress }))),
  );
}
