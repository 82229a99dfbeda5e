// From a sweep as written to the list of its runs.
import { createHash } from 'node:crypto';
import { basename, dirname, resolve } from 'node:path';
import { z } from 'zod';
import { replayBidder } from '../../agents/constructed/replay.js';
import { parseConfig } from '../../agents/learned/methods.js';
import type { Config } from '../../agents/learned/trainer.js';
import { isModulePath } from '../../agents/learned/user-code.js';
import { familyFor } from '../../src/agent/fit.js';
import { checkMastery } from '../../src/mastery/mastery.js';
import { grouped, InputError, quote } from '../../src/support/errors.js';
import { bidderAgent } from '../../src/tokens/bidder.js';
import {
  type AccuracyMeasure,
  accuracyMeasure,
  type MasteryMeasure,
  type Measure,
  masteryOptions,
  measureSchema,
  measuresOf,
} from './measure.js';
import { type CheckedSpec, checkSpec, readSweepFile, type SweepSpec } from './spec.js';

export const PLAN_FORMAT = { format: 'nimgym-sweep-plan', version: 1 } as const;
export const MAX_RUNS = 20_000;

export const configSchema = z.looseObject({
  method: z.string(),
  bits: z.int(),
  seed: z.int(),
}) as unknown as z.ZodType<Config>;

/** One point of a group's grid. Its runs differ in their seed alone. */
const conditionSchema = z.object({
  name: z.string(),
  group: z.string().nullable(),
  /** Modules are named as in the sweep file, so that stored results hold no path of one machine. */
  config: configSchema,
  seeds: z.array(z.int()),
  measures: z.array(measureSchema),
});

export const planSchema = z.object({
  title: z.string(),
  /** A run succeeds if it scores at least `accuracy` on this measure. */
  success: z.object({ measure: accuracyMeasure, accuracy: z.number() }).nullable(),
  conditions: z.array(conditionSchema),
});

export type Condition = z.output<typeof conditionSchema>;
export type Plan = z.output<typeof planSchema>;

export interface PlannedRun {
  /** The name of its folder and of its result file. */
  readonly id: string;
  readonly condition: string;
  readonly group: string | null;
  readonly seed: number;
  readonly config: Config;
  readonly measures: readonly Measure[];
}

export function runsOf(plan: Plan): PlannedRun[] {
  return plan.conditions.flatMap(({ name, group, config, seeds, measures }) => {
    const shared = { condition: name, group, measures };
    return seeds.map((seed) => ({ id: `${slug(name)}-seed-${seed}`, seed, config: { ...config, seed }, ...shared }));
  });
}

/** A name as a file name that every file system takes as it is. */
function slug(name: string): string {
  const plain = name
    .toLowerCase()
    .replace(/[^a-z0-9.+]+/g, '-')
    .replace(/^[-.]+|[-.]+$/g, '');
  const digest = createHash('sha256').update(name).digest('hex').slice(0, 8);
  const lossy = plain === '' || plain.length > 100 || /[^ -~]/.test(name);
  return lossy ? `${plain.slice(0, 100) || 'run'}-${digest}` : plain;
}

/** The path of each module that `settings` names, resolved against `base`. */
export function modulePaths(settings: Readonly<Record<string, unknown>>, base: string): Record<string, string> {
  const named = ['cell', 'loss'].filter((key) => isModulePath(String(settings[key])));
  return Object.fromEntries(named.map((key) => [key, resolve(base, String(settings[key]))]));
}

/** Checks a sweep, given as a file or as its contents. `base` is the folder that its modules are named from. */
export function makePlan(sweep: string | SweepSpec): { plan: Plan; base: string } {
  const isFile = typeof sweep === 'string';
  const source = isFile ? sweep : 'the sweep';
  const base = resolve(isFile ? dirname(sweep) : '.');
  const spec = checkSpec(isFile ? readSweepFile(sweep) : sweep, source);
  const conditions: Condition[] = [];
  let room = MAX_RUNS;
  for (const group of spec.groups ?? [{ name: null }]) {
    const place = group.name === null ? source : `${source}, group ${quote(group.name)}`;
    const made = naming(place, () => conditionsOf(spec, group, base, room));
    room -= made.length * made[0].seeds.length;
    conditions.push(...made);
  }
  const title = spec.title ?? (isFile ? basename(sweep).replace(/\.\w+$/, '') : 'Sweep');
  return naming(source, () => {
    checkNames(conditions);
    return { plan: { title, success: successOf(spec, conditions), conditions }, base };
  });
}

function naming<T>(place: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${place}: ${error.message}`) : error;
  }
}

type Group = Pick<CheckedSpec, 'settings' | 'grid' | 'seeds' | 'score'> & { name: string | null };

function conditionsOf(spec: CheckedSpec, group: Group, base: string, room: number): Condition[] {
  for (const { settings, grid } of [spec, group]) {
    if ('seed' in { ...settings, ...grid }) throw new InputError('seed is not a setting here; list it under seeds');
    const twice = Object.keys(grid ?? {}).find((key) => key in (settings ?? {}));
    if (twice) throw new InputError(`${quote(twice)} is under both settings and grid`);
  }
  // A group that fixes a setting opts out of that axis of the sweep's grid.
  const inherited = Object.entries(spec.grid ?? {}).filter(([key]) => !(key in (group.settings ?? {})));
  const axes = Object.entries({ ...Object.fromEntries(inherited), ...group.grid });
  const given = group.seeds ?? spec.seeds ?? 1;
  const seeds = Array.isArray(given) ? given : Array.from({ length: given }, (_, seed) => seed);
  if (axes.reduce((runs, [, values]) => runs * values.length, seeds.length) > room) {
    throw new InputError(`the sweep is over the limit of ${grouped(MAX_RUNS)} runs`);
  }
  const points = axes.reduce<Record<string, unknown>[]>(
    (made, [key, values]) => made.flatMap((point) => values.map((value) => ({ ...point, [key]: value }))),
    [{}],
  );
  const measures = measuresOf({ ...spec.score, ...group.score });
  return points.map((point) => {
    const varied = Object.entries(point).map(([key, value]) => `${key}=${value ?? 'default'}`);
    const stated = Object.entries({ ...spec.settings, ...group.settings, ...point }).filter(
      ([, value]) => value !== null,
    );
    const settings = Object.fromEntries(stated);
    const paths = modulePaths(settings, base);
    const parsed = parseConfig({ ...settings, ...paths }, varied.join(' ') || 'settings');
    const config = { ...parsed, ...Object.fromEntries(stated.filter(([key]) => key in paths)) };
    const name = [group.name ?? [], varied].flat().join(' ') || config.method;
    for (const measure of measures) if (measure.kind === 'mastery') checkMeasure(measure, name, config.bits);
    return { name, group: group.name, config, seeds, measures };
  });
}

/** Refuses a family that is too wide, or that not even the constructed controller could be scored on. */
function checkMeasure(measure: MasteryMeasure, name: string, bits: number): void {
  checkMastery(bidderAgent(replayBidder), familyFor({ name, bits }, measure.family), masteryOptions(measure));
}

function checkNames(conditions: readonly Condition[]): void {
  const seen = new Map<string, string>();
  for (const { name } of conditions) {
    const other = seen.get(slug(name));
    if (other) throw new InputError(`${quote(other)} and ${quote(name)} would share a folder; rename one`);
    seen.set(slug(name), name);
  }
}

function successOf({ success, score }: CheckedSpec, conditions: readonly Condition[]): Plan['success'] {
  const accuracies = (measures: readonly Measure[]) =>
    measures.filter(
      (measure): measure is AccuracyMeasure => measure.kind === 'accuracy' && measure.weights === 'final',
    );
  const scored = accuracies(conditions.flatMap(({ measures }) => measures));
  const shared = accuracies(measuresOf(score ?? {})).at(-1)?.heaps;
  const heaps = success?.heaps ?? (scored.some((measure) => measure.heaps === shared) ? shared : scored.at(-1)?.heaps);
  const measure = scored.find((measure) => measure.heaps === heaps);
  if (success && !measure) throw new InputError('success: its heap count must be listed under score.accuracy.heaps');
  return measure ? { measure, accuracy: success?.accuracy ?? 0.99 } : null;
}
