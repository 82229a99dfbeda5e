// The inside of an agent as data. Play is derived from it here, so what is proved is what plays.

import type { Agent, Bidder, Feed, Model } from '../agent/agent.js';
import { agentOf, type Predictor, playBoard, withPredictions } from '../agent/bidder.js';
import { derived, trust } from '../agent/guard.js';
import { bitsFor, type History, MAX_BITS } from '../game/board.js';
import { checkInteger, checkOptions, InputError } from '../support/errors.js';
import { remembered } from '../support/remembered.js';
import { BITWISE } from './bitwise.js';
import { frozen, type Kind, plain } from './kind.js';
import { MACHINE } from './machine.js';
import { BITWISE_NETWORK, NETWORK } from './recurrent/play.js';

const KINDS: readonly Kind<Model>[] = [MACHINE, BITWISE, NETWORK, BITWISE_NETWORK];

function kindOf(value: unknown, source: string): Kind<Model> {
  const kind = KINDS.find(({ format }) => format === Object(value).format);
  if (kind) return kind;
  throw new InputError(`${source} is damaged or is not a ${MACHINE.format} file`);
}

/** A checked and frozen copy of a model of any kind. `source` starts the message if it is refused. */
export function parseModel(value: unknown, source: string): Model {
  const isParsed = plain(value as Model) !== value;
  return isParsed ? (value as Model) : frozen(kindOf(value, source).parse(value, source));
}

/** How a model plays. One that has no width of its own takes `bits`. */
export function modelBidder(given: Model, name: string, bits?: number): Bidder {
  const model = parseModel(given, name);
  const width = model.bits ?? checkInteger('bits', bits, 1, MAX_BITS);
  return trust({ ...kindOf(model, name).bidder(plain(model), name, width), rules: model.rules });
}

export interface ModelOptions {
  /** Default `decision`. */
  readonly feed?: Feed;
  /** The policies and values at a width, for tables that were rounded from a network. */
  predictorAt?(bits?: number): Predictor | undefined;
}

/** The agent that plays a checked copy of a model. One with no width reads each board at the least that fits. */
export function modelAgent(given: Model, name = 'unnamed', options: ModelOptions = {}): Agent {
  checkOptions('modelAgent', options, { feed: 1, predictorAt: 1 });
  const { feed = 'decision', predictorAt } = options;
  const model = parseModel(given, name);
  const bidderAt = remembered((bits: number) => modelBidder(model, name, bits));
  const atWidth = (bits: number) => agentOf(bidderAt(bits), feed, { model }, predictorAt?.(bits));
  if (model.bits !== undefined) return atWidth(model.bits);
  function move(history: History) {
    const board = history[history.length - 1];
    const bidder = bidderAt(bitsFor(board));
    return playBoard(bidder, bidder.start, board).move;
  }
  const traits = { name, rules: model.rules, feed, model, atWidth, frames: 1 };
  return derived(trust({ ...traits, ...withPredictions(move, predictorAt?.()) }));
}

/** The text of a model's file: JSON with one line for each innermost list, or for each table of a nested part. */
export function makeModel(model: Model): string {
  function spell(value: unknown, indent: string): string {
    const isNested = Array.isArray(value) ? indent === '  ' && Array.isArray(value[0]) : Object(value) === value;
    if (!isNested) return JSON.stringify(value);
    const lines = Object.entries(value as object)
      .filter(([, part]) => part !== undefined)
      .map(([key, part]) => `${indent}  ${Array.isArray(value) ? '' : `"${key}": `}${spell(part, `${indent}  `)}`);
    return Array.isArray(value) ? `[\n${lines.join(',\n')}\n${indent}]` : `{\n${lines.join(',\n')}\n${indent}}`;
  }
  return `${spell(model, '')}\n`;
}
