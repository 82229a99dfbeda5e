// Users' own cells and losses. A training method is handed what this loads, and may not import it.
import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { readBytes } from '../../src/io/files.js';
import { InputError, messageOf } from '../../src/support/errors.js';
import { parseWith } from '../../src/support/schema.js';
import type { ExtraLoss } from './methods/learner.js';
import type { Cell } from './tensor/ops.js';

export const isModulePath = (text: string): boolean => /\.[cm]?js$/i.test(text);

/** Stands for a user's module in a config, so that a run is the same wherever the file lies, and not once it is edited. */
export function digestOf(path: string): string {
  return createHash('sha256').update(readBytes(path)).digest('hex').slice(0, 16);
}

const aFunction = z.custom((value) => typeof value === 'function', 'expected a function');
const cellSchema = z.object({
  name: z.string(),
  init: aFunction,
  embed: aFunction,
  step: aFunction,
  stateSize: aFunction.optional(),
  start: z.number().optional(),
});

export async function importCell(path: string, digest?: string): Promise<Cell> {
  const cell = await importDefault<Cell>(path, digest, 'a cell', cellSchema);
  // Only these parts are taken, since other names have a meaning for the built-in cells.
  return {
    name: cell.name,
    start: cell.start,
    init: cell.init.bind(cell),
    embed: cell.embed.bind(cell),
    step: cell.step.bind(cell),
    stateSize: cell.stateSize?.bind(cell),
  };
}

export const importLoss = (path: string, digest?: string): Promise<ExtraLoss> =>
  importDefault(path, digest, 'a loss', aFunction);

/** Runs a user's module and returns its default export. `path` must come from the user, never from a model file. */
async function importDefault<T>(path: string, digest: string | undefined, what: string, schema: z.ZodType): Promise<T> {
  const found = digestOf(path);
  if (digest && digest !== found) throw new InputError(`${path} has changed since this run was set up`);
  const module = await import(`${pathToFileURL(resolve(path)).href}?${found}`).catch((error) => {
    throw new InputError(`cannot load ${path}: ${messageOf(error).split('\n')[0]}`);
  });
  parseWith(schema, module.default, `the default export of ${path} is not ${what}`);
  return module.default;
}
