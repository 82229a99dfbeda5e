import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { makeFolder } from '../../src/io/files.js';
import { withLock } from '../../src/io/lock.js';
import { checkOptions, InputError, parseChoice } from '../../src/support/errors.js';
import { checkReplaceable } from '../output/folder.js';
import { type Job, REPRODUCTION_FORMAT, type Reproduction, resultsFile, writeFindings } from './findings.js';
import { REPRODUCTIONS, type ReproductionName, SCALES, type Scale } from './names.js';

export interface ReproduceOptions extends Omit<Job, 'scale' | 'folder'> {
  /** Default: all of them. */
  readonly names?: readonly string[];
  /** Default `quick`. */
  readonly scale?: Scale;
  /** Each name gets a folder in this one. */
  readonly out: string;
}

// Loaded on demand: `trace`, `circuits` and `bounds` need no trainer.
const RUNNERS = {
  trace: () => import('./trace.js'),
  circuits: () => import('./circuits.js'),
  barrier: () => import('./barrier.js'),
  bounds: () => import('./bounds.js'),
  restoration: () => import('./restoration.js'),
  seeds: () => import('./restoration-seeds.js'),
  shootout: () => import('./shootout.js'),
  headline: () => import('./headline.js'),
};

/** Measures each named result and writes its figures, tables, data and page. The same call again resumes it. */
export async function reproduce(options: ReproduceOptions): Promise<Reproduction[]> {
  checkOptions('reproduce', options, { names: 1, scale: 1, out: 1, force: 1, soFar: 1, agents: 1, onProgress: 1 });
  const { out, force, soFar, agents, onProgress } = options;
  if (typeof out !== 'string' || out === '') throw new InputError('reproduce needs a folder: give --out');
  const all = Object.keys(REPRODUCTIONS) as ReproductionName[];
  const names = options.names?.length ? [...new Set(options.names.map((name) => parseChoice('name', name, all)))] : all;
  const scale = parseChoice('scale', options.scale ?? 'quick', SCALES);
  if (soFar && !names.every((name) => name === 'restoration' || name === 'seeds'))
    throw new InputError('--so-far goes with the names restoration and seeds alone');
  if (agents?.length && !names.includes('barrier')) throw new InputError('--agent goes with the name barrier');
  for (const folder of force ? [] : names.map((name) => join(out, name))) {
    const conflict = (held: object | null) =>
      held !== null && (held as Reproduction).scale !== scale && `${folder} holds results of another scale`;
    checkReplaceable(resultsFile(folder), REPRODUCTION_FORMAT, conflict);
  }
  makeFolder(out);
  for (const name of names) if (existsSync(join(out, name))) makeFolder(join(out, name));
  const results = [];
  for (const name of names) {
    const job = { scale, folder: join(out, name), force, soFar, agents, onProgress };
    const { run } = await RUNNERS[name]();
    const work = async () => writeFindings(name, job, await run(job));
    // A look at runs that are still training must not wait for the process that trains them.
    results.push(await (soFar ? work() : withLock(job.folder, { doing: 'reproducing', onProgress }, work)));
  }
  return results;
}
