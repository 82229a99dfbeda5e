import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../src/io/files.js';
import { grouped } from '../src/support/errors.js';

/** One line of the table. */
export interface Row {
  readonly work: string;
  readonly result: string;
  readonly target?: string;
  readonly met?: boolean;
}

export function median(samples: readonly number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The median with its unit, then the least and the most, to three digits. */
export function spread(samples: readonly number[], unit: string): string {
  const digits = (x: number) => (x >= 999.5 ? grouped(Number(x.toPrecision(3))) : x.toPrecision(3));
  return `${digits(median(samples))} ${unit} (${digits(Math.min(...samples))} to ${digits(Math.max(...samples))})`;
}

/** A row whose target is for the median. */
export function figure(work: string, samples: readonly number[], unit: string, goal?: Goal): Row {
  const row = { work, result: spread(samples, unit) };
  if (!goal) return row;
  return 'least' in goal
    ? { ...row, target: `at least ${goal.least} ${unit}`, met: median(samples) >= goal.least }
    : { ...row, target: `at most ${goal.most} ${unit}`, met: median(samples) <= goal.most };
}

export type Goal = { readonly least: number } | { readonly most: number };

export async function repeat<T>(times: number, run: (round: number) => T | Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (let round = 0; round < times; round++) results.push(await run(round));
  return results;
}

/** Of all threads of this process, so that work moved to a helper thread still counts. */
export function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** Calls of `work` per CPU-second, over at least `seconds`. */
export async function rate(work: () => unknown, seconds: number): Promise<number> {
  const start = cpuSeconds();
  let calls = 0;
  do {
    await work();
    calls++;
  } while (cpuSeconds() - start < seconds);
  return calls / (cpuSeconds() - start);
}

export interface Usage {
  readonly cpu: number;
  readonly megabytes: number;
}

/** Runs the command line in a fresh process, and measures all of it. */
export async function runCommand(args: readonly string[]): Promise<Usage & { wall: number; stdout: string }> {
  const probe = new URL('usage.js', import.meta.url).href;
  const { stdout, stdio, durationMs } = await execa(
    process.execPath,
    ['--import', probe, packageFile('dist/cli/main.js'), ...args],
    { stdio: ['ignore', 'pipe', 'pipe', 'pipe'] },
  );
  return { ...JSON.parse(stdio[3]), wall: durationMs / 1000, stdout };
}

export async function inScratch<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'nimgym-bench-'));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
