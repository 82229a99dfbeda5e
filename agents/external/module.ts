import { basename, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { type Agent, type Awaitable, hasMemory } from '../../src/agent/agent.js';
import { type Bidder, bidderAgent, bidderController, checkedBidder } from '../../src/agent/bidder.js';
import { type Controller, controllerAgent } from '../../src/agent/controller.js';
import { decide } from '../../src/agent/decide.js';
import { asOurs, type Caller, guard, guarded, isPending, isTrusted, PURE } from '../../src/agent/guard.js';
import { PROTOCOLS } from '../../src/agent/protocol.js';
import { type History, randomBoard } from '../../src/game/board.js';
import { makeGame } from '../../src/game/notation.js';
import { InputError, messageOf, quote } from '../../src/support/errors.js';
import { randomStream } from '../../src/support/random.js';
import { parseWith } from '../../src/support/schema.js';
import type { LoadOptions, Source } from '../source.js';
import { assumptions, framesSchema, traitsSchema } from './protocol.js';

type Settings = LoadOptions & Required<Pick<LoadOptions, 'feed' | 'timeout'>>;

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

/** Runs the user's module at `path`. A function that it exports is called with `{feed, seed, rules}` and awaited. */
export async function moduleSource(path: string, settings: Settings): Promise<Source> {
  const { timeout, ...argument } = settings;
  const made = await load(path, argument, timeout);
  const kind = kindOf(made);
  if (!kind) throw new InputError(`${path} must export ${EXPECTED}, or a function that makes one`);
  const { name = basename(path), assumes = [] } = parseWith(SCHEMAS[kind], made, path);
  const bidder =
    kind === 'bid' ? checkedBidder(made as Bidder, name) : kind === 'step' ? undefined : guarded(made as Agent).bidder;
  const controller = bidder ? bidderController(bidder) : kind === 'step' ? named(made as Controller, name) : undefined;
  function agent(): Agent {
    const { feed } = settings;
    const bare =
      kind === 'bid'
        ? bidderAgent(bidder as Bidder, feed)
        : kind === 'step'
          ? controllerAgent(controller as Controller, feed)
          : (made as Agent);
    const all = bidder ? [...new Set([PURE, ...assumes])] : assumptions(hasMemory(bare) ? null : bare.frames, assumes);
    return asOurs(bare) ?? guard(bare, { name, assumes: all }, blaming(`agent ${quote(name)}`, timeout));
  }
  if (bidder && !isTrusted(bidder)) await spotCheck(agent());
  const about = `The JavaScript module ${basename(path)}.`;
  return { learned: null, about, agent, controller: controller && (() => controller) };
}

/** Asks about a few small boards, and then about the same ones again, whatever family is to come. */
async function spotCheck(agent: Agent): Promise<void> {
  const random = randomStream(0, 'spot-check');
  for (let i = 0; i < 100; i++) await decide(agent, [randomBoard(1 + (i % 5), Math.min(agent.bits ?? 3, 3), random)]);
  await agent.recheck?.();
}

/** `value`, unless it is a promise that is still pending after `timeout` seconds. */
function inTime<T>(value: Awaitable<T>, label: string, timeout: number): Awaitable<T> {
  if (!isPending(value)) return value;
  return new Promise((resolve, reject) => {
    const fault = () => new Error(`${label} timed out after ${timeout} s. If it is slow, raise --timeout`);
    const timer = setTimeout(() => reject(fault()), timeout * 1000);
    Promise.resolve(value as Promise<T>)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** A module is under the same terms as a program: a throw or a hang is an error that names it. */
function blaming(label: string, timeout: number): Caller {
  function blame(cause: unknown, histories: readonly History[]): never {
    if (cause instanceof InputError) throw cause;
    const place = histories.length === 1 ? makeGame(histories[0]) : 'a batch';
    const line = cause instanceof Error ? (/^\s+(at .*)$/m.exec(cause.stack ?? '')?.[1] ?? '') : '';
    throw new Error(`${label} threw ${quote(messageOf(cause), 300)} on ${place} ${line}`.trim(), { cause });
  }
  return <T>(call: () => T, histories: readonly History[]) => {
    try {
      const answer = call();
      if (!isPending(answer)) return answer;
      return inTime(
        Promise.resolve(answer).catch((cause) => blame(cause, histories)),
        label,
        timeout,
      ) as T;
    } catch (cause) {
      blame(cause, histories);
    }
  };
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

/** The same controller under `name`. Methods stay bound to it, so an instance of a class works too. */
function named(made: Controller, name: string): Controller {
  const { protocol, rules, bits, maxHeaps, start } = made;
  const [step, stateBits, registers] = [made.step.bind(made), made.stateBits?.bind(made), made.registers?.bind(made)];
  return { name, protocol, rules, bits, maxHeaps, start, step, stateBits, registers };
}
