import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { makeFolder } from '../../src/io/files.js';
import { checkInteger, grouped, InputError } from '../../src/support/errors.js';
import type { OnProgress } from '../../src/support/progress.js';
import { execute, needsWork } from './execute.js';
import {
  countStatuses,
  inspectSweep,
  planFile,
  readPlan,
  runFolder,
  type Sweep,
  strayResults,
  writePlan,
} from './folder.js';
import { makePlan, type Plan, type PlannedRun, runsOf } from './plan.js';
import type { SweepSpec } from './spec.js';

export const MAX_WORKERS = 1024;

export interface SweepOptions {
  /** The sweep's folder. */
  readonly out: string;
  /** Worker threads. Default: one for each core. */
  readonly workers?: number;
  /** Replaces runs that are damaged or have other settings. Runs that match are still kept. */
  readonly force?: boolean;
  readonly onProgress?: OnProgress;
}

/** Checks a sweep and its folder, and says where each run stands. It writes nothing and runs no module. */
export function planSweep(sweep: string | SweepSpec, { out, force }: Partial<SweepOptions> = {}): Sweep {
  const { plan } = makePlan(sweep);
  if (out !== undefined) return checkFolder(plan, { out, force });
  const unstarted = { status: 'unfinished', problem: null, result: null } as const;
  const runs = runsOf(plan).map((run) => ({ ...run, ...unstarted, folder: runFolder('.', run.id) }));
  return { title: plan.title, counts: countStatuses(runs), runs };
}

/** Trains and scores whatever `out` lacks of a sweep, given as a file or as its contents. A failed run is recorded. */
export async function runSweep(sweep: string | SweepSpec, options: SweepOptions): Promise<Sweep> {
  const workers = checkInteger('workers', options.workers ?? availableParallelism(), 1, MAX_WORKERS);
  const { plan, base, missing, total } = prepare(sweep, options);
  const shares = new Map<string, number>();
  let [over, failures] = [total - missing.length, 0];
  makeFolder(options.out);
  writePlan(options.out, plan);
  await execute(missing, {
    out: resolve(options.out),
    base,
    force: options.force ?? false,
    workers,
    onNote({ id, share, failed }) {
      // A worker's last note can arrive after its run is over.
      if (shares.get(id) === 1) return;
      shares.set(id, share);
      if (share === 1) over++;
      if (failed) failures++;
      const running = [...shares].filter(([, part]) => part < 1);
      const parts = running.slice(0, 2).map(([name, part]) => `${name} ${Math.floor(100 * part)}%`);
      const note = [...(failures > 0 ? [`${failures} failed`] : []), ...parts].join(', ');
      options.onProgress?.({ task: 'runs', done: over, total, note });
    },
  });
  return inspectSweep(options.out, plan);
}

/** The checked plan and the runs that need work, seed by seed, so that a sweep cut short has every condition. */
export function prepare(sweep: string | SweepSpec, options: Pick<SweepOptions, 'out' | 'force'>) {
  const { plan, base } = makePlan(sweep);
  const { runs } = checkFolder(plan, options);
  const missing: PlannedRun[] = runsOf(plan).filter((_, i) => needsWork(runs[i], options.force ?? false));
  return { plan, base, total: runs.length, missing: missing.sort((a, b) => a.seed - b.seed) };
}

function checkFolder(plan: Plan, { out, force }: Pick<SweepOptions, 'out' | 'force'>): Sweep {
  const sweep = inspectSweep(out, plan);
  if (force) return sweep;
  const other = sweep.runs.find((run) => run.status === 'different');
  if (other) throw new InputError(`${other.problem}; choose another folder, or replace it with --force`);
  const before = new Set(existsSync(planFile(out)) ? runsOf(readPlan(out)).map(({ id }) => id) : []);
  const dropped = strayResults(out, plan).filter((id) => before.has(id));
  if (dropped.length > 0) {
    throw new InputError(
      `${out} holds results that this sweep no longer lists (${grouped(dropped.length)}, such as ${dropped[0]}); ` +
        'choose another folder, or leave them out of it with --force',
    );
  }
  return sweep;
}
