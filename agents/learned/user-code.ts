// Users' own cells and losses. A training method is handed what this loads, and may not import it.
import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { readBytes } from '../../src/io/files.js';
import { InputError, messageOf } from '../../src/support/errors.js';
import { resumeStream } from '../../src/support/random.js';
import { parseWith } from '../../src/support/schema.js';
import type { ExtraLoss } from './methods/learner.js';
import type { Cell, Matrix, Scalar } from './tensor/ops.js';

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

/** The cell in a user's module. Its `init`, `embed` and `step` throw once they are seen not to be deterministic. */
export async function importCell(path: string, digest?: string): Promise<Cell> {
  const [cell, twin] = await importTwice<Cell>(path, digest, 'a cell', cellSchema);
  const fault = (part: string) => `the cell in ${path} is not deterministic: its ${part}`;
  const step = repeatable(fault('step'), cell.step.bind(cell), twin.step.bind(twin));
  const isDue = schedule();
  // Only these parts are taken, since other names have a meaning for the built-in cells.
  return {
    name: cell.name,
    start: cell.start,
    stateSize: cell.stateSize?.bind(cell),
    init(shape, random) {
      const draws = random.save();
      const weights = cell.init(shape, random);
      if (isDeepStrictEqual(weights, twin.init(shape, resumeStream(draws)))) return weights;
      throw new InputError(`${fault('init')} gave two sets of weights for one seed; draw from its argument "random"`);
    },
    embed: repeatable(fault('embed'), cell.embed.bind(cell), twin.embed.bind(twin)),
    step(tf, weights, state, embedded) {
      const next = step(tf, weights, state, embedded);
      if (!(next instanceof tf.Tensor) || next.shape.join() !== state.shape.join()) {
        throw new InputError(`the step of the cell in ${path} must return a tensor of the shape of its state`);
      }
      if (state.shape[0] === 1 || !isDue()) return next;
      const last = (rows: Matrix) => tf.slice(rows, [state.shape[0] - 1, 0]);
      const alone = twin.step(tf, weights, last(state), last(embedded)).dataSync();
      const differs = (x: number, i: number) => Math.abs(x - alone[i]) > ROUNDING * (1 + Math.abs(x));
      if (!last(next).dataSync<'float32'>().some(differs)) return next;
      throw new InputError(`${fault('step')} gave a board another state alone than in a batch`);
    },
  };
}

export async function importLoss(path: string, digest?: string): Promise<ExtraLoss> {
  const [loss, twin] = await importTwice<ExtraLoss>(path, digest, 'a loss', aFunction);
  return repeatable(`the loss in ${path} is not deterministic: it`, loss, twin);
}

/** How far a product's sums may differ with the size of the batch. */
const ROUNDING = 1e-3;

/** Says yes the first 16 times, and then at each power of two. */
function schedule(): () => boolean {
  let calls = 0;
  return () => ++calls <= 16 || Number.isInteger(Math.log2(calls));
}

/**
 * `code`, compared with `twin` now and then, and whenever it has called `Math.random`, as every unseeded random op of
 * tfjs does. The twin is asked twice, so that a count of calls falls out of step.
 */
function repeatable<A extends unknown[], T extends Matrix | Scalar>(
  fault: string,
  code: (...args: A) => T,
  twin: (...args: A) => T,
): (...args: A) => T {
  const isDue = schedule();
  return (...args) => {
    const { random } = Math;
    let [suspect, result]: [boolean, T?] = [isDue()];
    Math.random = () => {
      suspect = true;
      return random();
    };
    try {
      result = code(...args);
    } finally {
      Math.random = random;
    }
    const values = (tensor?: T) => tensor?.dataSync?.();
    if (!suspect || [1, 2].every(() => isDeepStrictEqual(values(twin(...args)), values(result)))) return result;
    throw new InputError(
      `${fault} gave two answers to one input; it may use no dropout, random numbers or state of its own`,
    );
  };
}

/**
 * Runs a user's module and returns its default export, twice over, which shows what it draws as it loads. `path` must
 * come from the user, never from a model file.
 */
async function importTwice<T>(path: string, digest: string | undefined, what: string, schema: z.ZodType): Promise<T[]> {
  const found = digestOf(path);
  if (digest && digest !== found) throw new InputError(`${path} has changed since this run was set up`);
  const copies: T[] = [];
  for (const copy of [1, 2]) {
    const module = await import(`${pathToFileURL(resolve(path)).href}?${found}-${copy}`).catch((error) => {
      throw new InputError(`cannot load ${path}: ${messageOf(error).split('\n')[0]}`);
    });
    parseWith(schema, module.default, `the default export of ${path} is not ${what}`);
    copies.push(module.default);
  }
  return copies;
}
