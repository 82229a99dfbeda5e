import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { runFiles } from '../../agents/learned/files/run-folder.js';
import { describeFamily, type Family } from '../../src/game/family.js';
import { makeFolder, readJson, removeStored, VERSION, writeJson } from '../../src/io/files.js';
import { InputError, messageOf } from '../../src/support/errors.js';
import { checkFormat, parseWith } from '../../src/support/schema.js';
import type { ComparedAgent } from './score.js';

export const COMPARISON_FORMAT = { format: 'nimgym-comparison', version: 1 } as const;

/** What was compared, and how. Two comparisons are the same if these are. */
export type Compared = Readonly<Record<string, unknown>>;

export function comparisonFiles(folder: string) {
  return {
    results: join(folder, 'comparison.json'),
    report: join(folder, 'report.html'),
    figures: join(folder, 'figures'),
  };
}

export const TABLE_NAME = 'mastery';
export const POLICY_TABLE_NAME = 'policies';
const OWN_TABLE = /^(mastery|policies)\.(md|csv|tex)$/;
const OWN_FIGURE = /^(accuracy(-by-width)?|learning|(units|states|automata)-\d+)\.(pdf|svg|png|csv|json)$/;

/** A family in a few words that no other family has. */
export function familyKey(family: Family): string {
  if (family.kind !== 'list') return describeFamily(family);
  const hash = createHash('sha256').update(family.boards.map(String).sort().join(' ')).digest('hex');
  return `${describeFamily(family)} of ${family.bits} bits, sha256 ${hash.slice(0, 16)}`;
}

function matching(folder: string, pattern: RegExp): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => pattern.test(name)).map((name) => join(folder, name));
}

/** Refuses a folder in which writing this comparison would replace anything but an earlier run of the same one. */
export function checkFolder(folder: string, compared: Compared): void {
  let cause: string | null;
  try {
    cause = conflict(folder, compared);
  } catch (error) {
    if (!(error instanceof InputError)) throw new InputError(`cannot use the folder ${folder}: ${messageOf(error)}`);
    cause = error.message;
  }
  if (cause) throw new InputError(`${cause}; choose another folder, or replace it with --force`);
}

function conflict(folder: string, compared: Compared): string | null {
  const { results, report, figures } = comparisonFiles(folder);
  if (existsSync(results)) {
    const stored = readJson(results);
    checkFormat(stored, COMPARISON_FORMAT, results);
    const held = parseWith(z.object({ compared: z.record(z.string(), z.unknown()) }), stored, results).compared;
    const text = (settings: Compared, key: string) =>
      settings[key] == null ? 'the default' : JSON.stringify(settings[key]);
    const key = Object.keys({ ...held, ...compared }).find((key) => text(held, key) !== text(compared, key));
    if (key === undefined) return null;
    const cut = (whole: string) => (whole.length > 200 ? `${whole.slice(0, 200)}…` : whole);
    return `${folder} holds a different comparison (${key}: ${cut(text(held, key))} there, ${cut(text(compared, key))} here)`;
  }
  if (Object.values(runFiles(folder)).some((file) => existsSync(file))) return `${folder} holds a training run`;
  const [stray] = [...matching(folder, OWN_TABLE), ...matching(figures, OWN_FIGURE), report].filter(existsSync);
  return stray ? `${stray} belongs to no comparison` : null;
}

/** Makes the folder now, so that one that cannot be written to is refused before the long work and not after it. */
export function openFolder(folder: string): void {
  makeFolder(folder);
  makeFolder(comparisonFiles(folder).figures);
}

/** Writes the results, and removes the page, tables and figures of earlier ones, so that none can outlive what it shows. */
export function writeResults(folder: string, compared: Compared, agents: readonly ComparedAgent[]): void {
  const { results, report, figures } = comparisonFiles(folder);
  writeJson(results, { ...COMPARISON_FORMAT, writtenBy: VERSION, compared, agents });
  for (const file of [report, ...matching(folder, OWN_TABLE), ...matching(figures, OWN_FIGURE)]) removeStored(file);
}
