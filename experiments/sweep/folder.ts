// A sweep's folder: sweep.json and results/ are small and may be committed; runs/ holds the models.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { readJson, VERSION, writeStored } from '../../src/io/files.js';
import { provenance } from '../../src/io/provenance.js';
import { counted, grouped, InputError, messageOf } from '../../src/support/errors.js';
import { checkFormat, type Format } from '../../src/support/format.js';
import { parseWith } from '../../src/support/schema.js';
import { digestsOf, type Place, scoredFiles } from './inputs.js';
import { type Plan, type PlannedRun, planSchema, runsOf } from './plan.js';
import { costsSchema, digestsSchema, type RunResult, resultSchema, scoreOn } from './result.js';
import { configSchema, difference, isOutside, isScript } from './settings.js';

export const planFile = (out: string) => join(out, 'sweep.json');
export const resultFile = (out: string, id: string) => join(out, 'results', `${id}.json`);
export const runFolder = (out: string, id: string) => join(out, 'runs', id);
export const claimFile = (out: string, id: string) => join(runFolder(out, id), 'run.json');

const FORMAT_VERSION = 3;

const SCHEMAS = {
  plan: planSchema,
  result: resultSchema,
  /** Kept in a run's folder from its first step: whose folder it is, what it has cost, and if its program has ended well. */
  run: z.object({
    config: configSchema,
    costs: costsSchema,
    trained: z.boolean().optional(),
    trainedOn: digestsSchema.optional(),
  }),
  /** What a job array is to do, fixed when it is submitted: editing the sweep file later changes no queued task. */
  array: z.object({
    out: z.string(),
    base: z.string(),
    force: z.boolean(),
    command: z.string().nullish(),
    clusters: z.string().optional(),
    runs: z.array(z.looseObject({ id: z.string(), config: configSchema }) as unknown as z.ZodType<PlannedRun>),
  }),
};
type Kind = keyof typeof SCHEMAS;
export type Stored<K extends Kind> = z.output<(typeof SCHEMAS)[K]>;

export function readRecord<K extends Kind>(kind: K, path: string): Stored<K> {
  const value = readJson(path);
  checkFormat(value, { format: `nimgym-sweep-${kind}`, version: FORMAT_VERSION }, path);
  return parseWith(SCHEMAS[kind], value, `${path} is damaged`) as Stored<K>;
}

/** One line for each key, and for each object of a list: short, and readable in a diff. */
export function writeRecord<K extends Kind>(kind: K, path: string, value: Stored<K>): void {
  const text = (entry: unknown) =>
    Array.isArray(entry) && entry.length > 0
      ? `[\n${entry.map((item) => `    ${JSON.stringify(item)}`).join(',\n')}\n  ]`
      : JSON.stringify(entry);
  const entries = Object.entries({ format: `nimgym-sweep-${kind}`, version: FORMAT_VERSION, ...value });
  const lines = entries.flatMap(([key, entry]) => (entry === undefined ? [] : `  "${key}": ${text(entry)}`));
  writeStored(path, `{\n${lines.join(',\n')}\n}\n`);
}

export function readPlan(out: string): Plan {
  if (!existsSync(planFile(out))) throw new InputError(`${out} is not a sweep's folder: it holds no sweep.json`);
  const plan = readRecord('plan', planFile(out));
  const isOlder = (readJson(planFile(out)) as Format).version < 3;
  return isOlder && plan.conditions.some(({ config }) => config.stabilise === false || config.rulesDigest)
    ? { ...plan, predatesStabilising: true }
    : plan;
}

export const writeResult = (out: string, result: RunResult) =>
  writeRecord('result', resultFile(out, result.id), result);

export const readClaim = (out: string, id: string) =>
  existsSync(claimFile(out, id)) ? readRecord('run', claimFile(out, id)) : null;

export function emptyResult({ id, condition, seed, config }: PlannedRun): RunResult {
  const origin = { writtenBy: VERSION, producedBy: provenance() };
  return { id, condition, seed, config, ...origin, trained: null, scores: [], costs: null, error: null };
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

/** Says how the run that a record is of differs from the wanted one, or null if they are the same. */
export function differenceOf(
  record: Pick<RunResult, 'config' | 'trainedOn'> | null,
  { config }: PlannedRun,
  where: string,
  place?: Place,
): string | null {
  if (!record) return null;
  const { trainedOn = {} } = record;
  const now = place ? digestsOf(Object.keys(trainedOn), place) : {};
  const changed = Object.keys(now).find((name) => now[name] !== trainedOn[name]);
  const cause = changed ? `${changed} has changed since it was trained` : difference(record.config, config, where);
  return cause && `${where} holds a different run (${cause})`;
}

/** Whether some file is there that is not the one which was scored. One that is gone misleads nobody. */
function isStale({ config, scoredOn }: RunResult, folder: string, place: Place): boolean {
  const now = Object.entries(scoredFiles(config, folder, place));
  return now.some(([name, digest]) => (scoredOn ? scoredOn[name] !== digest : !isScript(name)));
}

/** With `base`, the files behind the run are checked too. Without it the records stand, as they do for a report. */
export function inspectRun(out: string, run: PlannedRun, base?: string): Run {
  const [folder, place] = [runFolder(out, run.id), base === undefined ? undefined : { out, base }];
  const found = (status: Status, problem: string | null, result: RunResult | null = null): Run => {
    return { ...run, status, problem, folder, result };
  };
  try {
    const path = resultFile(out, run.id);
    const result = existsSync(path) ? readRecord('result', path) : null;
    const other = differenceOf(result, run, path, place);
    if (other) return found('different', other);
    const stale = result?.trained && place && isStale(result, folder, place);
    // An older result of a network of ours still has the hash of its weights, which the next attempt checks.
    if (stale && (result.scoredOn || isOutside(run.config))) result.scores = [];
    const isScored = run.measures.every((measure) => scoreOn(result, measure));
    if (result?.trained && isScored && !stale) return found('done', null, result);
    const otherClaim = differenceOf(readClaim(out, run.id), run, folder, place);
    if (otherClaim) return found('different', otherClaim);
    return found(result?.error ? 'failed' : 'unfinished', result?.error ?? null, result);
  } catch (error) {
    if (error instanceof InputError) return found('damaged', messageOf(error));
    throw error;
  }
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

export function inspectSweep(out: string, plan: Plan, base?: string): Sweep {
  const runs = runsOf(plan).map((run) => inspectRun(out, run, base));
  return { title: plan.title, counts: countStatuses(runs), runs };
}

/** The ids of results that the plan does not list. */
export function strayResults(out: string, plan: Plan): string[] {
  const listed = new Set(runsOf(plan).map(({ id }) => id));
  const files = existsSync(join(out, 'results')) ? readdirSync(join(out, 'results')) : [];
  return files.flatMap((file) => /^([^.].*)\.json$/s.exec(file)?.[1] ?? []).filter((id) => !listed.has(id));
}

/** `12 runs: 11 done, 1 failed` */
export function countsText({ counts, runs }: Pick<Sweep, 'counts' | 'runs'>): string {
  const parts = STATUSES.filter((status) => counts[status] > 0).map((status) => `${grouped(counts[status])} ${status}`);
  return `${counted(runs.length, 'run')}: ${parts.join(', ')}`;
}

/** One line for each run that is failed, damaged or different. */
export function problemLines({ runs }: Pick<Sweep, 'runs'>): string[] {
  return runs.filter(({ problem }) => problem).map(({ id, status, problem }) => `${id} ${status}: ${problem}`);
}
