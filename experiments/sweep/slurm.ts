// Submits a sweep's missing runs as Slurm job arrays, one run for each task.
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { makeFolder, packageFile, removeStored, writeStored } from '../../src/io/files.js';
import { checkInteger, grouped, InputError, quote } from '../../src/support/errors.js';
import { readArray, writeArray } from './array-file.js';
import { inspectSweep, type Sweep, writePlan } from './folder.js';
import type { SweepSpec } from './spec.js';
import { prepare, type SweepOptions } from './sweep.js';

export interface SlurmOptions extends Pick<SweepOptions, 'out' | 'force'> {
  /** Long options for sbatch, such as `--time=2:00:00` or `partition=short`. */
  readonly sbatch?: readonly string[];
  /** The most tasks of each array that run at once. Default: no limit. */
  readonly workers?: number;
}

export interface Submission extends Sweep {
  /** The arrays that were submitted, each with the ids of its runs in the order of its tasks. */
  readonly jobs: readonly { readonly job: string; readonly runs: readonly string[] }[];
  /** Missing runs that were not submitted, since an earlier job still has them. */
  readonly queued: readonly string[];
}

// Appending keeps what a requeued task logged before.
const DEFAULTS = ['--job-name=nimgym', '--ntasks=1', '--requeue', '--open-mode=append'];

/** Options that would undo "one task for each run, from this script". sbatch also takes any unique prefix of them. */
const RESERVED = ['array', 'wrap'];

export async function submitSweep(sweep: string | SweepSpec, options: SlurmOptions): Promise<Submission> {
  const passed = (options.sbatch ?? []).map(sbatchOption);
  const throttle = options.workers === undefined ? '' : `%${checkInteger('workers', options.workers, 1)}`;
  const { plan, base, missing } = prepare(sweep, options);
  const out = resolve(options.out);
  const folder = join(out, 'slurm');
  const limit = arrayLimit(await slurm('scontrol', ['show', 'config']));
  const waiting = await queuedRuns(folder);
  const isQueued = (run: (typeof missing)[number]) => waiting.has(JSON.stringify(run));
  const runs = missing.filter((run) => !isQueued(run));
  makeFolder(options.out);
  writePlan(out, plan);

  const jobs: { job: string; runs: string[] }[] = [];
  for (let from = 0; from < runs.length; from += limit) {
    const part = runs.slice(from, from + limit);
    const name = `array-${randomBytes(6).toString('hex')}`;
    const [list, script] = [join(folder, `${name}.json`), join(folder, `${name}.sh`)];
    writeArray(list, { out, base, force: options.force ?? false, runs: part });
    writeStored(script, batchScript([process.execPath, packageFile('dist/experiments/sweep/task.js'), list]));
    const own = ['--parsable', `--array=0-${part.length - 1}${throttle}`, script];
    try {
      const reply = await slurm('sbatch', [...DEFAULTS, `--output=${logPattern(folder)}`, ...passed, ...own]);
      jobs.push({ job: reply.split(';')[0], runs: part.map(({ id }) => id) });
    } catch (error) {
      for (const path of [list, script]) removeStored(path);
      if (from > 0 && error instanceof Error) {
        error.message += `; ${grouped(from)} runs were submitted, and the same command again submits the rest`;
      }
      throw error;
    }
  }
  return { ...inspectSweep(options.out, plan), jobs, queued: missing.filter(isQueued).map(({ id }) => id) };
}

function sbatchOption(text: string): string {
  const [, name, value = ''] = /^(?:--)?([a-z][a-z-]+)(=.*)?$/s.exec(text.trim()) ?? [];
  if (!name) throw new InputError(`write the sbatch option ${quote(text)} in its long form, as NAME or NAME=VALUE`);
  if (RESERVED.some((reserved) => reserved.startsWith(name))) {
    throw new InputError(`the sbatch option ${quote(name)} cannot be passed: the sweep makes the array and its script`);
  }
  return `--${name}${value}`;
}

/** Between single quotes a shell reads nothing but the closing quote. */
export function batchScript(words: readonly string[]): string {
  return `#!/bin/sh\nexec ${words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ')}\n`;
}

/** In a log's path Slurm reads % as the start of a field, and a backslash as an order to fill in none. */
function logPattern(folder: string): string {
  if (folder.includes('\\')) throw new InputError(`Slurm cannot write logs to a path with a backslash: ${folder}`);
  return join(folder.replaceAll('%', '%%'), '%A_%a.log');
}

/** The most tasks in one array, from the output of `scontrol show config`. */
export function arrayLimit(config: string): number {
  const limits = [...config.matchAll(/(?:^MaxArraySize\s*= |max_array_tasks=)(\d+)/gim)].map(([, size]) =>
    Number(size),
  );
  if (limits.length === 0) throw new Error('scontrol show config did not give MaxArraySize');
  if (limits.includes(0)) throw new InputError('this cluster has job arrays turned off (MaxArraySize is 0)');
  return Math.min(...limits);
}

/** The runs, as JSON, that this user's pending and running tasks have of the sweep. A task is known by its script. */
async function queuedRuns(folder: string): Promise<Set<string>> {
  const states = '--states=PENDING,CONFIGURING,RUNNING,SUSPENDED';
  const queue = await slurm('squeue', ['--me', '--all', '--array', '--noheader', states, '--format=%o %K']);
  const tasks = new Map<string, Set<number>>();
  for (const [, name, task] of queue.matchAll(/(array-[0-9a-f]{12})\.sh (\d+)$/gm)) {
    tasks.set(name, (tasks.get(name) ?? new Set()).add(Number(task)));
  }
  const runs = [...tasks].flatMap(([name, indices]) => {
    const list = join(folder, `${name}.json`);
    return existsSync(list) ? readArray(list).runs.filter((_, task) => indices.has(task)) : [];
  });
  return new Set(runs.map((run) => JSON.stringify(run)));
}

async function slurm(command: string, args: readonly string[]): Promise<string> {
  const { failed, code, stdout, stderr, shortMessage } = await execa(command, args, { reject: false, stdin: 'ignore' });
  if (code === 'ENOENT') throw new InputError(`--slurm needs Slurm, and ${command} is not on the PATH`);
  // With the option `wait`, sbatch also fails when a task does, though it has submitted the job.
  if (!failed || (command === 'sbatch' && /^\d+/.test(stdout))) return stdout;
  const cause = (stderr || shortMessage || '').replace(/\s+/g, ' ').slice(0, 500);
  throw new (command === 'sbatch' ? InputError : Error)(`${command} failed: ${cause}`);
}
