// A sweep's folder: sweep.json and results/ are small and may be committed; runs/ holds the models.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { configDifference, parseConfig } from '../../agents/learned/methods.js';
import type { Config } from '../../agents/learned/trainer.js';
import { readJson, VERSION, writeStored } from '../../src/io/files.js';
import { InputError, messageOf } from '../../src/support/errors.js';
import { checkFormat, type Format, parseWith } from '../../src/support/schema.js';
import { configSchema, PLAN_FORMAT, type Plan, type PlannedRun, planSchema, runsOf } from './plan.js';
import { type Costs, costsSchema, RESULT_FORMAT, type RunResult, resultSchema, scoreOn } from './result.js';

export const planFile = (out: string) => join(out, 'sweep.json');
export const resultFile = (out: string, id: string) => join(out, 'results', `${id}.json`);
export const runFolder = (out: string, id: string) => join(out, 'runs', id);
export const claimFile = (out: string, id: string) => join(runFolder(out, id), 'run.json');

export function readStored<T extends z.ZodType>(path: string, format: Format, schema: T): z.output<T> {
  const value = readJson(path);
  checkFormat(value, format, path);
  return parseWith(schema, value, `${path} is damaged`);
}

/** One line for each key, and for each object of a list: short, and readable in a diff. */
export function writeCompact(path: string, format: Format, value: object): void {
  const text = (entry: unknown) =>
    Array.isArray(entry) && entry.length > 0
      ? `[\n${entry.map((item) => `    ${JSON.stringify(item)}`).join(',\n')}\n  ]`
      : JSON.stringify(entry);
  const lines = Object.entries({ ...format, ...value }).map(([key, entry]) => `  "${key}": ${text(entry)}`);
  writeStored(path, `{\n${lines.join(',\n')}\n}\n`);
}

export function readPlan(out: string): Plan {
  if (!existsSync(planFile(out))) throw new InputError(`${out} is not a sweep's folder: it holds no sweep.json`);
  return readStored(planFile(out), PLAN_FORMAT, planSchema);
}

export const writePlan = (out: string, plan: Plan) => writeCompact(planFile(out), PLAN_FORMAT, plan);

export const writeResult = (out: string, result: RunResult) =>
  writeCompact(resultFile(out, result.id), RESULT_FORMAT, result);

export function emptyResult({ id, condition, seed, config }: PlannedRun): RunResult {
  return {
    id,
    condition,
    seed,
    config,
    writtenBy: VERSION,
    trained: null,
    scores: [],
    costs: null,
    error: null,
  };
}

/** Kept beside a run's model from its first step: whose folder it is, and what the run has cost so far. */
const CLAIM_FORMAT = { format: 'nimgym-sweep-run', version: 1 } as const;
const claimSchema = z.object({ config: configSchema, costs: costsSchema });

export function readClaim(out: string, id: string) {
  return existsSync(claimFile(out, id)) ? readStored(claimFile(out, id), CLAIM_FORMAT, claimSchema) : null;
}

export function writeClaim(out: string, { id, config }: PlannedRun, costs: Costs): void {
  writeCompact(claimFile(out, id), CLAIM_FORMAT, { config, costs });
}

/** `damaged`: a file of it cannot be read. `different`: its files are those of a run with other settings. */
export const STATUSES = ['done', 'failed', 'unfinished', 'damaged', 'different'] as const;
export type Status = (typeof STATUSES)[number];

export interface Run extends PlannedRun {
  readonly status: Status;
  /** Why it is failed, damaged or different. */
  readonly problem: string | null;
  /** Where its model is, or would be. */
  readonly folder: string;
  /** Whatever is known of it so far. */
  readonly result: RunResult | null;
}

export function inspectRun(out: string, run: PlannedRun): Run {
  const folder = runFolder(out, run.id);
  const found = (status: Status, problem: string | null, result: RunResult | null = null): Run => {
    return { ...run, status, problem, folder, result };
  };
  try {
    const path = resultFile(out, run.id);
    const result = existsSync(path) ? readStored(path, RESULT_FORMAT, resultSchema) : null;
    const other = result && difference(result.config, run.config, path);
    if (other) return found('different', other);
    if (result?.trained && run.measures.every((measure) => scoreOn(result, measure)))
      return found('done', null, result);
    const claim = readClaim(out, run.id);
    const otherClaim = claim && difference(claim.config, run.config, folder);
    if (otherClaim) return found('different', otherClaim);
    return found(result?.error ? 'failed' : 'unfinished', result?.error ?? null, result);
  } catch (error) {
    if (error instanceof InputError) return found('damaged', messageOf(error));
    throw error;
  }
}

/** Says how the run that `place` holds differs from the wanted one, or null if they are the same. */
export function difference(held: Config, wanted: Config, place: string): string | null {
  if (!configDifference(held, wanted)) return null;
  // A setting that was added since the file was written takes its default.
  const cause = configDifference(parseConfig(held, `${place} is damaged`), parseConfig(wanted));
  const plain = cause?.replace(/^(cell|loss)Digest is ".*" here$/, 'its $1 module has been edited since');
  return plain ? `${place} holds a different run (${plain})` : null;
}

export interface Sweep {
  readonly title: string;
  readonly counts: Readonly<Record<Status, number>>;
  /** In the order of the sweep file. */
  readonly runs: readonly Run[];
}

export function countStatuses(runs: readonly Run[]): Record<Status, number> {
  const counts = STATUSES.map((status) => [status, runs.filter((run) => run.status === status).length]);
  return Object.fromEntries(counts);
}

export function inspectSweep(out: string, plan: Plan): Sweep {
  const runs = runsOf(plan).map((run) => inspectRun(out, run));
  return { title: plan.title, counts: countStatuses(runs), runs };
}

/** The ids of results that the plan does not list. */
export function strayResults(out: string, plan: Plan): string[] {
  const listed = new Set(runsOf(plan).map(({ id }) => id));
  const files = existsSync(join(out, 'results')) ? readdirSync(join(out, 'results')) : [];
  return files.flatMap((file) => /^([^.].*)\.json$/s.exec(file)?.[1] ?? []).filter((id) => !listed.has(id));
}
