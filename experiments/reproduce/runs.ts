import { join } from 'node:path';
import { Piscina } from 'piscina';
import type { Settings } from '../../agents/learned/methods.js';
import { checkRunFolder } from '../../agents/learned/train.js';
import type { StoredModel } from '../../agents/learned/trainer.js';
import { packageFile } from '../../src/io/files.js';
import { InputError } from '../../src/support/errors.js';
import type { Progress } from '../../src/support/progress.js';
import type { Job } from './findings.js';
import type { Order, Trained } from './worker.js';

export const runFolder = ({ folder }: Job, name: string): string => join(folder, 'runs', name);

/** Trains or resumes the named runs side by side, each in a thread of its own, and gives their models in order. */
export async function trainRuns(job: Job, runs: Readonly<Record<string, Settings>>): Promise<StoredModel[]> {
  const orders = Object.entries(runs).map(([name, settings]) => ({
    name,
    settings,
    out: runFolder(job, name),
    force: job.force,
  }));
  if (!job.force) for (const { settings, out } of orders) checkRunFolder(settings, out);
  const filename = packageFile('dist/experiments/reproduce/worker.js');
  const pool = new Piscina<Order, Trained>({ filename, minThreads: orders.length, maxThreads: orders.length });
  pool.on('message', (progress: Progress) => job.onProgress?.(progress));
  try {
    return await Promise.all(
      orders.map(async (order) => {
        const trained = await pool.run(order);
        if ('refusal' in trained) throw new InputError(trained.refusal);
        return trained.model;
      }),
    );
  } finally {
    await pool.destroy();
  }
}
