// From the names in a config to code. The self-play trainer may not import this file, since it loads users' modules.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { InputError, messageOf } from '../../../../src/support/errors.js';
import { parseWith } from '../../../../src/support/schema.js';
import type { Cell, Ops } from '../../tensor/ops.js';
import { digestOf } from '../../user-code.js';
import { elman } from '../cells/elman.js';
import { gru } from '../cells/gru.js';
import { lstm } from '../cells/lstm.js';
import { product } from '../cells/product.js';
import type { Blueprint, ExtraLoss } from './blueprint.js';
import type { RecurrentConfig } from './config.js';

const CELLS: Readonly<Record<string, Cell>> = { gru, lstm, elman, product };

const aFunction = z.custom((value) => typeof value === 'function', 'expected a function');
const cellSchema = z.object({
  name: z.string(),
  init: aFunction,
  embed: aFunction,
  step: aFunction,
  stateSize: aFunction.optional(),
  start: z.number().optional(),
});

export const builtInCell = (name: string): Cell | undefined => CELLS[name];

export const importCell = (path: string): Promise<Cell> => importDefault(path, 'a cell', cellSchema);

/** Runs the modules that `config` names, so it is for a config that the user gave, never for one from a file. */
export async function trainingBlueprint<C extends RecurrentConfig>(ops: Ops, config: C): Promise<Blueprint<C>> {
  for (const [path, digest] of [
    [config.cell, config.cellDigest],
    [config.loss, config.lossDigest],
  ]) {
    if (path && digest && digestOf(path) !== digest)
      throw new InputError(`${path} has changed since this run was set up`);
  }
  const cell = builtInCell(config.cell) ?? (await importCell(config.cell));
  if (!config.loss) return { ops, config, cell };
  return { ops, config, cell, extraLoss: await importDefault<ExtraLoss>(config.loss, 'a loss', aFunction) };
}

/** Runs a user's module and returns its default export. `path` must come from the user, never from a model file. */
async function importDefault<T>(path: string, what: string, schema: z.ZodType): Promise<T> {
  const url = `${pathToFileURL(resolve(path)).href}?${digestOf(path)}`;
  const module = await import(url).catch((error) => {
    throw new InputError(`cannot load ${path}: ${messageOf(error).split('\n')[0]}`);
  });
  parseWith(schema, module.default, `the default export of ${path} is not ${what}`);
  return module.default;
}
