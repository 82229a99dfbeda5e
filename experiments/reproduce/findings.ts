import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { VERSION, writeJson } from '../../src/io/files.js';
import { type Provenance, provenance } from '../../src/io/provenance.js';
import { counted } from '../../src/support/errors.js';
import type { OnProgress } from '../../src/support/progress.js';
import type { Figure } from '../output/figure.js';
import { html } from '../output/html.js';
import { hashList, PAPER, type Page, section, writePage } from '../output/page.js';
import { publisher } from '../output/publish.js';
import type { Table } from '../output/table.js';
import type { ReproductionName, Scale } from './names.js';

export const REPRODUCTION_FORMAT = { format: 'nimgym-reproduction', version: 1 } as const;

/** What one reproduction is asked to do. */
export interface Job {
  readonly scale: Scale;
  /** Its own folder. Training runs go into `runs` there. */
  readonly folder: string;
  /** Replaces results and runs of another scale. */
  readonly force?: boolean;
  /** For `restoration` and `seeds`: trains nothing, and reports their runs as far as they have come. */
  readonly soFar?: boolean;
  /** For `barrier`: more agents to score, named as for `loadAgent`. */
  readonly agents?: readonly string[];
  readonly onProgress?: OnProgress;
}

/** One of our results, held against a tolerance that does not depend on it. */
export interface Check {
  readonly what: string;
  readonly measured: number | string | null;
  readonly tolerance: string;
  readonly passed: boolean;
}

export interface Findings {
  readonly title: string;
  /** What was found, which opens the page. */
  readonly conclusion?: string;
  /** Paragraphs that say what was run. */
  readonly setup: readonly string[];
  /** By file name. */
  readonly tables: Readonly<Record<string, Table>>;
  readonly figures: readonly Figure[];
  readonly checks: readonly Check[];
  /** What we measured, unrounded. Nothing in it comes from the paper. */
  readonly ours: unknown;
  /** What the paper prints. */
  readonly published: unknown;
  /** Goes at the top of the page. */
  readonly interactive?: Omit<Page, 'title'>;
}

/** The share of a page that is about one result. */
export type Part = Pick<Findings, 'conclusion' | 'setup' | 'figures' | 'tables' | 'checks' | 'ours'>;

/** A result that is missing or not a number fails. */
function check(what: string, measured: number | undefined, tolerance: string, test: (value: number) => boolean): Check {
  const value = Number.isFinite(measured) ? (measured as number) : null;
  return { what, measured: value, tolerance, passed: value !== null && test(value) };
}

const short = (limit: number) => Number(limit.toPrecision(4));

export const between = (what: string, measured: number | undefined, least: number, most: number) =>
  check(what, measured, `${short(least)} to ${short(most)}`, (value) => value >= least && value <= most);
export const atLeast = (what: string, measured: number | undefined, least: number) =>
  check(what, measured, `at least ${short(least)}`, (value) => value >= least);
export const atMost = (what: string, measured: number | undefined, most: number) =>
  check(what, measured, `at most ${short(most)}`, (value) => value <= most);
export const exactly = (what: string, measured: number | undefined, wanted: number) =>
  check(what, measured, `exactly ${wanted}`, (value) => value === wanted);

export function sameText(what: string, measured: string, published: string): Check {
  return { what, measured, tolerance: `exactly ${published}`, passed: measured === published };
}

/** A share to `digits` places. One below 1 is never rounded up to it. */
export function share(value: number, digits = 5): number {
  const rounded = Number(value.toFixed(digits));
  return value < 1 && rounded === 1 ? share(value, digits + 1) : rounded;
}

export function checksTable(checks: readonly Check[]): Table {
  return {
    caption: 'Our results against their tolerances',
    head: ['Result', 'Ours', 'Tolerance', 'Within it'],
    rows: checks.map(({ what, measured, tolerance, passed }) => [
      what,
      typeof measured === 'number' ? share(measured) : (measured ?? 'not measured'),
      tolerance,
      passed ? 'yes' : 'NO',
    ]),
  };
}

/** The contents of `results.json`. */
export interface Reproduction
  extends Pick<Findings, 'title' | 'conclusion' | 'setup' | 'checks' | 'ours' | 'published'> {
  readonly name: ReproductionName;
  readonly scale: Scale;
  /** Whether every check passed. */
  readonly passed: boolean;
  readonly producedBy?: Provenance;
  /** SHA-256 of each model file that it trained, by its path in the folder. */
  readonly modelHashes?: Readonly<Record<string, string | null>>;
}

export const resultsFile = (folder: string): string => join(folder, 'results.json');
export const pageFile = (folder: string): string => join(folder, 'index.html');

export async function writeFindings(
  name: ReproductionName,
  { scale, folder }: Job,
  findings: Findings,
): Promise<Reproduction> {
  const { title, conclusion, setup, checks, ours, published, interactive } = findings;
  const { table, figures } = publisher(folder, name);
  const tables = Object.entries(findings.tables).map(([file, shown]) => table(file, shown));
  const models = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(
    (path) => basename(path) === 'model.safetensors',
  );
  const hashes = models.sort().map((path) => [path, provenance(join(folder, path)).modelHash] as const);
  writePage(pageFile(folder), {
    ...interactive,
    title,
    body: [
      !interactive &&
        html`<p><strong>${conclusion}</strong> <a href="#checks">${checks.filter((check) => check.passed).length} of ${counted(checks.length, 'check')}</a> are within their tolerances.</p>\n`,
      setup.map((text) => html`<p>${text}</p>\n`),
      interactive?.body,
      section('results', 'Results', await figures(...findings.figures), tables),
      section('checks', 'Checks', table('checks', checksTable(checks), { cards: true })),
      hashList(hashes),
      html`<p><small>“The paper” is ${PAPER}. Values marked “paper” are copied from it.
<code>npx nimgym reproduce ${name} --scale ${scale} --out DIR</code> measures ours.</small></p>`,
    ],
  });
  const passed = checks.every((check) => check.passed);
  const origin = { producedBy: provenance(), modelHashes: Object.fromEntries(hashes) };
  const result = { name, scale, title, conclusion, setup, passed, checks, ours, published, ...origin };
  writeJson(resultsFile(folder), { ...REPRODUCTION_FORMAT, writtenBy: VERSION, ...result });
  return result;
}
