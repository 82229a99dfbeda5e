// An agent's memory, or a bidder's state, as a value: its key, its copy, and calls that cannot change it.
import { InputError } from '../support/errors.js';

export type MemoryKey = number | string;

/**
 * Equal for two values only if no pure function can tell them apart. JSON would not do: it merges NaN with null,
 * -0 with 0, and every Map with every other, and a wrong merge would hide histories from a proof.
 */
export function memoryKey(memory: unknown): MemoryKey {
  return typeof memory === 'number' && !Object.is(memory, -0) ? memory : spell(memory);
}

function spell(value: unknown): string {
  if (typeof value === 'number') return Object.is(value, -0) ? '-0' : `${value}`;
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (!isObject(value)) return `${value}`;
  if (Array.isArray(value)) return `[${spellAll(value)}]`;
  if (isTyped(value)) return `${value.constructor.name}[${spellAll(value)}]`;
  const parts: string[] = [];
  for (const name of Object.keys(value)) parts.push(`${name.length}:${name}=${spell(value[name])}`);
  return `{${parts.join()}}`;
}

function spellAll(values: ArrayLike<unknown>): string {
  const parts = new Array<string>(values.length);
  for (let i = 0; i < values.length; i++) parts[i] = spell(values[i]);
  return parts.join();
}

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;
const isTyped = (value: object): value is Uint8Array => ArrayBuffer.isView(value) && 'length' in value;

const MAX_DEPTH = 2000;

/**
 * A copy of someone else's value, which is refused unless a key sees all of it. `subject` starts the message, as in
 * `agent "x": step(0, 3) returned a state that`.
 */
export function plainCopy<T>(value: T, subject: () => string, depth = 0): T {
  const isPrimitive = !isObject(value) && typeof value !== 'function' && typeof value !== 'symbol';
  if (isPrimitive) return value;
  const flaw = depth > MAX_DEPTH ? `a cycle, or more than ${MAX_DEPTH} levels` : flawOf(value);
  if (flaw) throw new InputError(`${subject()} is not plain data (JSON values and typed arrays): it holds ${flaw}`);
  return copyWith(value, (part) => plainCopy(part, subject, depth + 1));
}

function flawOf(value: unknown): string | null {
  if (!isObject(value)) return `a ${typeof value}`;
  const prototype = Object.getPrototypeOf(value);
  const keys = Reflect.ownKeys(value);
  if (isTyped(value)) return keys.length === value.length ? null : 'a typed array with named properties';
  if (prototype === Array.prototype) {
    const isList = keys.length - 1 === value.length && keys.at(-1) === 'length';
    return isList ? null : 'an array with holes or named properties';
  }
  if (prototype !== null && prototype !== Object.prototype) return `a ${value.constructor?.name ?? 'class instance'}`;
  return keys.length === Object.keys(value).length ? null : 'a symbol or a hidden property';
}

function copyWith<T>(value: T, copyPart: (part: unknown) => unknown): T {
  if (Array.isArray(value)) return value.map(copyPart) as T;
  // A Buffer's own `slice` would share its bytes.
  if (isTyped(value as object)) return Uint8Array.prototype.slice.call(value) as T;
  const copy: Record<string, unknown> = { ...(value as object) };
  for (const name in copy) copy[name] = copyPart(copy[name]);
  return copy as T;
}

/** A copy of a value that `plainCopy` made. */
export const copyOf = <T>(value: T): T => (isObject(value) ? copyWith(value, copyOf) : value);

/** Whether `lent`, once a copy of `kept`, still holds the same. */
export function isUnchanged(lent: unknown, kept: unknown): boolean {
  if (!isObject(kept) || !isObject(lent)) return Object.is(lent, kept);
  if (Array.isArray(kept) || isTyped(kept)) {
    if (lent.length !== kept.length) return false;
    for (let i = 0; i < kept.length; i++) if (!isUnchanged(lent[i], kept[i])) return false;
    return true;
  }
  const names = Object.keys(lent);
  return names.length === Object.keys(kept).length && names.every((name) => isUnchanged(lent[name], kept[name]));
}
