// What a kind of model is, and the checks that the kinds share.
import type { Bidder, Model } from '../agent/agent.js';
import { checkRules, MAX_TABLE_BITS, type RulesRecord, type RulesSpec, recordOf } from '../game/rules.js';
import { grouped, InputError, quote, readingAt, show } from '../support/errors.js';
import { checkFormat, type Format } from '../support/format.js';

export interface Kind<M extends Model> extends Format {
  /** A checked copy of a stored value, in the newest version. `source` starts the message if it is refused. */
  parse(value: unknown, source: string): M;
  /** How a parsed model plays. `bits` is its own width if it has one. */
  bidder(model: M, name: string, bits: number): Bidder;
}

// V8 reads a frozen array several times as slowly as a plain one. So a parsed model is kept twice: users are given a
// frozen twin, while play and the provers read the copy that it was made from, which nobody else can reach.
const originals = new WeakMap<object, Model>();

function frozenCopy(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return Object.freeze(value.map(frozenCopy));
  return Object.freeze(Object.fromEntries(Object.entries(value).map(([key, part]) => [key, frozenCopy(part)])));
}

/** The frozen twin of a model that has just been parsed. */
export function frozen<M extends Model>(model: M): M {
  const twin = frozenCopy(model) as M;
  originals.set(twin, model);
  return twin;
}

/** The copy to read. A model that is no frozen twin stays as it is. */
export const plain = <M extends Model>(model: M): M => (originals.get(model) as M | undefined) ?? model;

/** `value`, unless it is no object or has another key. */
export function withKeys<K extends string>(value: unknown, keys: readonly K[], place: string): Record<K, unknown> {
  if (Object(value) !== value || Array.isArray(value)) throw new InputError(`${place} must be an object`);
  const unknown = Object.keys(value as object).find((key) => !keys.includes(key as K));
  if (unknown !== undefined) throw new InputError(`${place}: unknown key ${quote(unknown)}`);
  return { ...(value as Record<K, unknown>) };
}

/** The keys that every model starts with, checked, and the others as they are. Version 1 had no game but NIM. */
export function headOf<K extends string>(value: unknown, kind: Format, keys: readonly K[], source: string) {
  checkFormat(value, kind, source);
  const all = withKeys(value, ['format', 'version', 'about', 'rules', ...keys], source);
  const { version, about, rules = version === 1 ? 'nim' : undefined } = all;
  if (about !== undefined && typeof about !== 'string') throw new InputError(`${source}: about must be text`);
  if (rules === undefined) throw new InputError(`${source} has format version ${version} but no rules`);
  if (version === 1 && kind.version > 1 && rules !== 'nim')
    throw new InputError(`${source} states rules, so its version must be 2`);
  function head(bits: number) {
    const game = readingAt(source, () => checkRules(rules as RulesRecord, bits));
    const record = readingAt(source, () => recordOf(game, Math.min(game.bits, MAX_TABLE_BITS)));
    return { format: kind.format, version: kind.version, rules: record, ...(about !== undefined && { about }) };
  }
  return { head, fields: all as Record<K, unknown> };
}

/** The length of a list that must not be empty. */
export function lengthOf(value: unknown, place: string): number {
  if (Array.isArray(value) && value.length > 0) return value.length;
  throw new InputError(`${place} lists no states`);
}

/** A copy of nested lists of this shape, which hold whole numbers from `min` to `max`. */
export function table<T>(value: unknown, shape: readonly number[], min: number, max: number, place: string): T {
  const path: number[] = [];
  const at = (depth: number) => place + path.slice(0, depth).reduce((text, index) => `${text}[${index}]`, '');
  function copy(entry: unknown, depth: number): unknown {
    if (depth === shape.length) {
      if (Number.isInteger(entry) && (entry as number) >= min && (entry as number) <= max) return (entry as number) + 0;
      const range = `from ${grouped(min)} to ${grouped(max)}`;
      throw new InputError(`${at(depth)} must be a whole number ${range}, not ${show(entry)}`);
    }
    if (!Array.isArray(entry) || entry.length !== shape[depth]) {
      const found = Array.isArray(entry) ? `, not ${grouped(entry.length)}` : '';
      throw new InputError(`${at(depth)} must be a list of ${grouped(shape[depth])}${found}`);
    }
    const entries = [];
    for (path[depth] = 0; path[depth] < entry.length; path[depth]++) entries.push(copy(entry[path[depth]], depth + 1));
    return entries;
  }
  return copy(value, 0) as T;
}

export const SCORES = [Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER] as const;

/** The same model, as one of this game. */
export function withRules<M extends Model>(model: M, spec?: RulesSpec, bits = model.bits ?? MAX_TABLE_BITS): M {
  return { ...model, rules: recordOf(checkRules(spec), bits) };
}
