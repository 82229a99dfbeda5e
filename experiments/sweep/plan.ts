// From a sweep as written to the list of its runs.
import { createHash } from 'node:crypto';
import { basename, dirname, resolve } from 'node:path';
import { z } from 'zod';
import { replayBidder } from '../../agents/constructed/replay.js';
import type { Config } from '../../agents/learned/trainer.js';
import { bidderAgent } from '../../src/agent/bidder.js';
import { familyFor } from '../../src/agent/fit.js';
import type { FamilySpec } from '../../src/game/family.js';
import { checkMastery } from '../../src/mastery/mastery.js';
import { grouped, InputError, quote, readingAt } from '../../src/support/errors.js';
import {
  type AccuracyMeasure,
  accuracyMeasure,
  type FamilyMeasure,
  type Measure,
  measureSchema,
  measuresOf,
} from './measure.js';
import { configOf, configSchema, isOutside } from './settings.js';
import { type CheckedSpec, checkSpec, readSweepFile, type SweepSpec } from './spec.js';

export const MAX_RUNS = 20_000;

/** One point of a group's grid. Its runs differ in their seed alone. */
const conditionSchema = z.object({
  name: z.string(),
  group: z.string().nullable(),
  /** Modules are named as in the sweep file, so that stored results hold no path of one machine. */
  config: configSchema,
  seeds: z.array(z.int()),
  measures: z.array(measureSchema),
  /** The seconds to wait for each answer of an outside agent. */
  timeout: z.number().optional(),
});

export const planSchema = z.object({
  title: z.string(),
  question: z.string().optional(),
  answer: z.string().optional(),
  /** What the sweep's author wants every reader of its report to know. */
  notes: z.array(z.string()).optional(),
  /** A run succeeds if it scores at least `accuracy` on this measure. */
  success: z.object({ measure: accuracyMeasure, accuracy: z.number() }).nullable(),
  /** Whether it was begun before there was a stabilise phase. Its file cannot have said so, and must still resume it. */
  predatesStabilising: z.boolean().optional(),
  conditions: z.array(conditionSchema),
});

export type Condition = z.output<typeof conditionSchema>;
export type Plan = z.output<typeof planSchema>;

export type PlannedRun = ReturnType<typeof runsOf>[number];

/** A run's `id` is the name of its folder and of its result file. */
export function runsOf(plan: Plan) {
  return plan.conditions.flatMap(({ name, seeds, config, ...shared }) =>
    seeds.map((seed) => ({
      id: `${slug(name)}-seed-${seed}`,
      seed,
      config: { ...config, seed } as Config,
      condition: name,
      ...shared,
    })),
  );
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

/** Checks a sweep, given as a file or as its contents. `base` is the folder that its modules are named from. */
export function makePlan(sweep: string | SweepSpec, predatesStabilising?: boolean): { plan: Plan; base: string } {
  const isFile = typeof sweep === 'string';
  const source = isFile ? sweep : 'the sweep';
  const base = resolve(isFile ? dirname(sweep) : '.');
  const spec = checkSpec(isFile ? readSweepFile(sweep) : sweep, source);
  const conditions: Condition[] = [];
  let room = MAX_RUNS;
  for (const group of spec.groups ?? [{ name: null }]) {
    const place = group.name === null ? source : `${source}, group ${quote(group.name)}`;
    const made = readingAt(place, () => conditionsOf(spec, group, base, room, predatesStabilising));
    room -= made.length * made[0].seeds.length;
    conditions.push(...made);
  }
  const title = spec.title ?? (isFile ? basename(sweep).replace(/\.\w+$/, '') : 'Sweep');
  readingAt(source, () => checkNames(conditions));
  const success = readingAt(source, () => successOf(spec, conditions, base));
  const ofGroups = (spec.groups ?? []).flatMap(({ name, notes = [] }) => notes.map((note) => `${name}: ${note}`));
  const notes = [...(spec.notes ?? []), ...ofGroups];
  const opening = { title, question: spec.question, answer: spec.answer, ...(notes.length > 0 && { notes }) };
  return { plan: { ...opening, success, predatesStabilising, conditions }, base };
}

type Group = Omit<CheckedSpec, 'groups'> & { name: string | null };

function conditionsOf(spec: CheckedSpec, group: Group, base: string, room: number, isOlder?: boolean): Condition[] {
  const [outer, inner] = [spec, group].map(({ rules, settings, grid }) => {
    if (rules !== undefined && 'rules' in { ...settings }) throw new InputError('"rules" is stated twice');
    const fixed = { ...settings, ...(rules !== undefined && { rules }) };
    if ('seed' in { ...fixed, ...grid }) throw new InputError('seed is not a setting here; list it under seeds');
    const twice = Object.keys(grid ?? {}).find((key) => key in fixed);
    if (twice) throw new InputError(`${quote(twice)} is under both settings and grid`);
    return fixed;
  });
  // A group that fixes a setting opts out of that axis of the sweep's grid.
  const inherited = Object.entries(spec.grid ?? {}).filter(([key]) => !(key in inner));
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
  const measures = measuresOf({ ...spec.score, ...group.score }, base);
  const { train, agent, timeout } = { ...spec, ...group };
  return points.map((point) => {
    const varied = Object.entries(point).map(([key, value]) => `${key}=${value ?? 'default'}`);
    const stated = Object.entries({ ...outer, ...inner, ...point }).filter(([, value]) => value !== null);
    const source = varied.join(' ') || 'settings';
    const config = configOf(Object.fromEntries(stated), { train, agent }, base, source, isOlder);
    const name = [group.name ?? [], varied].flat().join(' ') || config.method;
    for (const measure of measures) if ('family' in measure) checkMeasure(measure, name, config);
    return { name, group: group.name, config, seeds, measures, ...(timeout !== undefined && { timeout }) };
  });
}

/** Refuses boards that are too wide for a network, and a family that not even a constructed agent could be scored on. */
function checkMeasure({ family, method, role, budget }: FamilyMeasure, name: string, config: Config): void {
  // Whether an agent can read a width that is stated, or an outside one any width, shows only once it is loaded.
  if (family.bits === 'any' || (family.bits === undefined && config.bits === undefined)) return;
  const bits = family.bits ?? (isOutside(config) && 'boards' in family ? undefined : config.bits);
  const checked = familyFor({ name, bits }, family as FamilySpec);
  if (method === 'exact') checkMastery(bidderAgent(replayBidder), checked, { method, role, budget });
}

function checkNames(conditions: readonly Condition[]): void {
  const seen = new Map<string, string>();
  for (const { name } of conditions) {
    const other = seen.get(slug(name));
    if (other) throw new InputError(`${quote(other)} and ${quote(name)} would share a folder; rename one`);
    seen.set(slug(name), name);
  }
}

function successOf({ success, score }: CheckedSpec, conditions: readonly Condition[], base: string): Plan['success'] {
  const accuracies = (measures: readonly Measure[]) =>
    measures.filter(
      (measure): measure is AccuracyMeasure => measure.kind === 'accuracy' && measure.weights === 'final',
    );
  const scored = accuracies(conditions.flatMap(({ measures }) => measures));
  function pick(measures: readonly AccuracyMeasure[]): AccuracyMeasure | undefined {
    // The most heaps, at the least width, which every network can read.
    const bits = success?.bits ?? measures[0]?.bits;
    return measures.findLast((one) => one.bits === bits && one.heaps === (success?.heaps ?? one.heaps));
  }
  // The sweep's own measure, unless every group has replaced it.
  const { heaps, bits } = pick(accuracies(measuresOf(score ?? {}, base))) ?? pick(scored) ?? {};
  const measure = scored.find((one) => one.heaps === heaps && one.bits === bits) ?? pick(scored);
  if (success && !measure) throw new InputError('success: its heap count must be listed under score.accuracy.heaps');
  return measure ? { measure, accuracy: success?.accuracy ?? 0.99 } : null;
}
