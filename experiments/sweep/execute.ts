// Runs on a pool of worker threads. A local sweep and a Slurm task both come through here.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Piscina } from 'piscina';
import { lock } from 'proper-lockfile';
import { clearRun } from '../../agents/learned/files/run-folder.js';
import { makeFolder, packageFile } from '../../src/io/files.js';
import { InputError, messageOf } from '../../src/support/errors.js';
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
import type { Job, Note } from './worker.js';

export interface Execution {
  readonly out: string;
  readonly base: string;
  readonly force: boolean;
  readonly workers: number;
  /** Told of each run as it goes, and with a share of 1 when its turn is over. */
  onNote?(note: Note & { readonly failed?: boolean }): void;
}

/** The lock of a process that was killed lapses after this long. */
const STALE_MS = 10_000;

export function needsWork({ status }: Run, force: boolean): boolean {
  return status === 'unfinished' || status === 'failed' || (force && status !== 'done');
}

/** Does what is missing of each run. One that another process is working on is left to it. */
export async function execute(runs: readonly PlannedRun[], execution: Execution): Promise<void> {
  if (runs.length === 0) return;
  const workers = Math.min(execution.workers, runs.length);
  const filename = packageFile('dist/experiments/sweep/worker.js');
  const pool = new Piscina({ filename, minThreads: workers, maxThreads: workers, atomics: 'disabled' });
  pool.on('message', (note: Note) => execution.onNote?.(note));
  // A worker that dies between two runs is replaced; one that dies in a run fails that run.
  pool.on('error', () => {});
  const queue = runs.map((run) => ({ run, patient: false }));
  async function lane(): Promise<void> {
    for (let next = queue.shift(); next; next = queue.shift()) {
      const had = await withLock(execution.out, next.run.id, next.patient, (signal) =>
        attempt(next.run, execution, (job) => pool.run(job, { signal }), signal),
      );
      // Its holder may be dead, so the run is tried once more at the end, waiting for the lock to lapse.
      if (!had && !next.patient) queue.push({ ...next, patient: true });
    }
  }
  try {
    await Promise.all(Array.from({ length: workers }, lane));
  } finally {
    await pool.destroy();
  }
}

/** The lock is held by the main thread, which is idle and so can renew it however busy the worker is. */
async function withLock(out: string, id: string, patient: boolean, action: (lost: AbortSignal) => Promise<void>) {
  makeFolder(runFolder(out, id));
  const path = join(runFolder(out, id), '.sweep');
  const lost = new AbortController();
  const retries = { retries: patient ? STALE_MS / 500 + 4 : 0, minTimeout: 500, maxTimeout: 500 };
  const options = { realpath: false, stale: STALE_MS, update: 1000, retries, onCompromised: () => lost.abort() };
  const release = await lock(path, options).catch((error) => {
    if (error.code !== 'ELOCKED') throw error;
  });
  if (!release) return false;
  try {
    await action(lost.signal);
  } finally {
    if (!lost.signal.aborted) await release();
  }
  return true;
}

async function attempt(run: PlannedRun, execution: Execution, work: (job: Job) => Promise<void>, lost: AbortSignal) {
  const { out, base, force, onNote } = execution;
  // Another process may have worked on it since the sweep began.
  const held = inspectRun(out, run);
  let failed = false;
  if (needsWork(held, force)) {
    try {
      if (held.status === 'damaged' || held.status === 'different') discard(out, run);
      await work({ out, base, run, earlier: held.result, force });
    } catch (error) {
      if (lost.aborted) return;
      failed = true;
      const result = inspectRun(out, run).result ?? emptyResult(run);
      writeResult(out, { ...result, error: messageOf(error).replace(/\s+/g, ' ').slice(0, 1000) || 'no reason given' });
    }
  }
  onNote?.({ id: run.id, share: 1, failed });
}

/** Removes what is damaged or belongs to other settings. A sound model of this very run stays. */
function discard(out: string, run: PlannedRun): void {
  rmSync(resultFile(out, run.id), { force: true });
  try {
    const claim = readClaim(out, run.id);
    if (!claim || !difference(claim.config, run.config, run.id)) return;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  clearRun(runFolder(out, run.id));
  rmSync(claimFile(out, run.id));
}
