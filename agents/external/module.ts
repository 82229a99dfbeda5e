import { basename, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import type { Agent, Feed } from '../../src/agent/agent.js';
import { InputError, messageOf, quote } from '../../src/support/errors.js';
import type { Seed } from '../../src/support/random.js';
import { parseWith } from '../../src/support/schema.js';
import { type Bidder, bidderAgent, bidderController, bidderOf } from '../../src/tokens/bidder.js';
import { type Controller, controllerAgent } from '../../src/tokens/controller.js';
import { PROTOCOLS } from '../../src/tokens/protocol.js';
import type { Source } from '../source.js';
import { framesSchema, traitsSchema } from './protocol.js';
import { inTime, spotCheck, watched } from './watched.js';

const EXPECTED =
  'an agent {frames, move} or {start, observe}, a controller {protocol, start, step} or a bidder {start, step, bid}';

const method = z.custom((value) => typeof value === 'function', 'must be a function');
const start = z.custom((value) => value !== undefined, 'is missing');
const SCHEMAS = {
  observe: traitsSchema.extend({ observe: method, start }),
  move: traitsSchema.extend({ move: method, frames: framesSchema, moveBatch: method.optional() }),
  bid: traitsSchema.extend({ bid: method, step: method, start }),
  step: traitsSchema.extend({ step: method, protocol: z.enum(PROTOCOLS), start }),
};

const kindOf = (value: unknown) =>
  (Object.keys(SCHEMAS) as (keyof typeof SCHEMAS)[]).find((key) => key in Object(value));

/** Runs the user's module at `path`. A function that it exports is called with `{feed, seed}` and awaited. */
export async function moduleSource(
  path: string,
  settings: { feed: Feed; seed: Seed; timeout: number },
): Promise<Source> {
  const { feed, seed, timeout } = settings;
  const made = await load(path, { feed, seed }, timeout);
  const kind = kindOf(made);
  if (!kind) throw new InputError(`${path} must export ${EXPECTED}, or a function that makes one`);
  const { name = basename(path) } = parseWith(SCHEMAS[kind], made, path);
  const source = { learned: false, about: `The JavaScript module ${basename(path)}.` };
  const guard = (agent: Agent) => watched(agent, name, timeout);
  if (kind === 'step') {
    const controller = named(made as Controller, name);
    return { ...source, agent: () => guard(controllerAgent(controller, feed)), controller: () => controller };
  }
  const bidder = kind === 'bid' ? named(made as Bidder, name) : bidderOf(made as Agent);
  if (!bidder) return { ...source, agent: () => guard(made as Agent) };
  // The prover accepts only an agent that `bidderAgent` made, so this one is checked now rather than wrapped.
  const agent = kind === 'bid' ? bidderAgent(bidder, feed) : (made as Agent);
  await spotCheck(guard(agent));
  return { ...source, agent: () => agent, controller: () => bidderController(bidder) };
}

async function load(path: string, argument: object, timeout: number): Promise<unknown> {
  try {
    const exports = await inTime(import(pathToFileURL(resolve(path)).href), 'it', timeout);
    const chosen = exportOf(exports);
    if (typeof chosen !== 'function') return chosen;
    const isClass = /^class\b/.test(String(chosen));
    return await inTime(isClass ? Reflect.construct(chosen, [argument]) : chosen(argument), 'it', timeout);
  } catch (error) {
    const cause = quote(messageOf(error), 300);
    throw new InputError(`cannot load ${path}: ${cause}; it must export ${EXPECTED}, or a function that makes one`);
  }
}

/** An export with a conventional name, the module itself if it exports an agent's parts, or its only export. */
function exportOf(exports: Record<string, unknown>): unknown {
  if (typeof exports !== 'object' || (!exports.default && kindOf(exports))) return exports;
  // The default export of a CommonJS module is the object that holds its exports.
  if (exports.default) return exportOf(exports.default as Record<string, unknown>);
  const values = Object.values(exports);
  return exports.agent ?? exports.controller ?? exports.bidder ?? (values.length === 1 ? values[0] : undefined);
}

/** The same object under `name`. Methods stay bound to it, so an instance of a class works too. */
function named<T extends { readonly name: string }>(made: T, name: string): T {
  if (made.name === name) return made;
  const keys = [
    'protocol',
    'bits',
    'maxHeaps',
    'finite',
    'start',
    'step',
    'stateBits',
    'registers',
    'latch',
    'stream',
    'bid',
    'carry',
  ];
  const parts = keys.map((key) => [key, Object(made)[key]]);
  return {
    ...Object.fromEntries(parts.map(([key, part]) => [key, typeof part === 'function' ? part.bind(made) : part])),
    name,
  };
}
