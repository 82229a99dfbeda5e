// Runs on a pool of worker threads. A local sweep and a Slurm task both come through here.
import { clearRun } from '../../agents/learned/files/run-folder.js';
import { LostLockError, removeStored } from '../../src/io/files.js';
import { BusyError, withLock } from '../../src/io/lock.js';
import { type RunJob, withPool } from '../../src/io/pool.js';
import { InputError, messageOf } from '../../src/support/errors.js';
import type { Progress } from '../../src/support/progress.js';
import {
  claimFile,
  difference,
  emptyResult,
  inspectRun,
  type Run,
  readClaim,
  resultFile,
  runFolder,
  writeResult,
} from './folder.js';
import type { PlannedRun } from './plan.js';
import type work from './worker.js';
import type { Job } from './worker.js';

export interface Execution {
  readonly out: string;
  readonly base: string;
  readonly force: boolean;
  readonly workers: number;
  /** Told of each run as it goes, and with a share of 1 when its turn is over. */
  onNote?(note: { readonly id: string; readonly share: number; readonly failed?: boolean }): void;
}

export function needsWork({ status }: Run, force: boolean): boolean {
  return status === 'unfinished' || status === 'failed' || (force && status !== 'done');
}

/** Does what is missing of each run. One that another process is working on is left to it. */
export async function execute(runs: readonly PlannedRun[], execution: Execution): Promise<void> {
  if (runs.length === 0) return;
  const workers = Math.min(execution.workers, runs.length);
  const { out, onNote } = execution;
  const queue = runs.map((run) => ({ run, wait: false }));
  async function lane(runJob: RunJob): Promise<void> {
    for (let next = queue.shift(); next; next = queue.shift()) {
      const { run, wait } = next;
      const onProgress = ({ done, total }: Progress) => onNote?.({ id: run.id, share: done / total });
      await withLock(runFolder(out, run.id), { also: [resultFile(out, run.id)], wait }, (lock, signal) =>
        attempt(run, execution, (job) =>
          runJob<typeof work>('experiments/sweep/worker', job, { lock, signal, onProgress }),
        ),
      ).catch((error) => {
        if (!(error instanceof BusyError || error instanceof LostLockError)) throw error;
        // Its holder may be dead, so the run is tried once more at the end, waiting for the lock to lapse.
        if (!wait) queue.push({ run, wait: true });
      });
    }
  }
  await withPool(workers, (runJob) => Promise.all(Array.from({ length: workers }, () => lane(runJob))));
}

async function attempt(run: PlannedRun, execution: Execution, work: (job: Job) => Promise<void>) {
  const { out, base, force, onNote } = execution;
  // Another process may have worked on it since the sweep began.
  const held = inspectRun(out, run);
  let failed = false;
  if (needsWork(held, force)) {
    try {
      if (held.status === 'damaged' || held.status === 'different') discard(out, run);
      await work({ out, base, run, earlier: held.result, force });
    } catch (error) {
      if (error instanceof LostLockError) throw error;
      failed = true;
      const result = inspectRun(out, run).result ?? emptyResult(run);
      writeResult(out, { ...result, error: messageOf(error).replace(/\s+/g, ' ').slice(0, 1000) || 'no reason given' });
    }
  }
  onNote?.({ id: run.id, share: 1, failed });
}

/** Removes what is damaged or belongs to other settings. A sound model of this very run stays. */
function discard(out: string, run: PlannedRun): void {
  removeStored(resultFile(out, run.id));
  try {
    const claim = readClaim(out, run.id);
    if (!claim || !difference(claim.config, run.config, run.id)) return;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  clearRun(runFolder(out, run.id));
  removeStored(claimFile(out, run.id));
}
