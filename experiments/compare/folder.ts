import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { runFiles } from '../../agents/learned/files/run-folder.js';
import { describeFamily, type Family } from '../../src/game/family.js';
import { removeStored, VERSION, writeJson } from '../../src/io/files.js';
import { checkReplaceable, publishedIn } from '../output/folder.js';
import type { ComparedAgent } from './score.js';

const COMPARISON_FORMAT = { format: 'nimgym-comparison', version: 1 } as const;

/** What was compared, and how. Two comparisons are the same if these are. */
export type Compared = Readonly<Record<string, unknown>>;

export function comparisonFiles(folder: string) {
  return {
    results: join(folder, 'comparison.json'),
    report: join(folder, 'report.html'),
    figures: join(folder, 'figures'),
  };
}

/** The page, tables and figures that are there. */
function reportFiles(folder: string): string[] {
  const { report, figures } = comparisonFiles(folder);
  const drawn = publishedIn(
    figures,
    'figure',
    'accuracy(-by-width)?|learning|(units|states|automata|classes|drift)-\\d+',
  );
  return [...publishedIn(folder, 'table', 'mastery|policies'), ...drawn, report].filter(existsSync);
}

/** A family in a few words that no other family has. */
export function familyKey(family: Family): string {
  if (family.kind !== 'list') return describeFamily(family);
  const hash = createHash('sha256').update(family.boards.map(String).sort().join(' ')).digest('hex');
  return `${describeFamily(family)} of ${family.bits} bits, sha256 ${hash.slice(0, 16)}`;
}

/** Refuses a folder in which writing this comparison would replace anything but an earlier run of the same one. */
export function checkFolder(folder: string, compared: Compared): void {
  checkReplaceable(comparisonFiles(folder).results, COMPARISON_FORMAT, (stored) => {
    if (stored) return difference(folder, Object((stored as { compared?: unknown }).compared), compared);
    if (Object.values(runFiles(folder)).some((file) => existsSync(file))) return `${folder} holds a training run`;
    const [stray] = reportFiles(folder);
    return stray !== undefined && `${stray} belongs to no comparison`;
  });
}

function difference(folder: string, held: Compared, compared: Compared): string | false {
  const text = (settings: Compared, key: string) =>
    settings[key] == null ? 'the default' : JSON.stringify(settings[key]);
  const key = Object.keys({ ...held, ...compared }).find((key) => text(held, key) !== text(compared, key));
  if (key === undefined) return false;
  const [there, here] = [held, compared].map((settings) => text(settings, key).replace(/^(.{200}).+/s, '$1…'));
  return `${folder} holds a different comparison (${key}: ${there} there, ${here} here)`;
}

/** Writes the results, and removes the page, tables and figures of earlier ones, so that none can outlive what it shows. */
export function writeResults(folder: string, compared: Compared, agents: readonly ComparedAgent[]): void {
  writeJson(comparisonFiles(folder).results, { ...COMPARISON_FORMAT, writtenBy: VERSION, compared, agents });
  reportFiles(folder).forEach(removeStored);
}
