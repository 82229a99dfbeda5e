/** A fault in what the user gave. The message is one line that names the cause; commands exit 2 on it. */
export class InputError extends Error {
  override name = 'InputError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What `read` gives. Whatever it throws is bad input, whose one line starts with `place`. */
export function readingAt<T>(place: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new InputError(`${place}: ${messageOf(error).split('\n')[0].slice(0, 1000)}`);
  }
}

/** A user's text as it may appear in a one-line message: quoted, escaped and cut short. */
export function quote(text: string, limit = 60): string {
  return JSON.stringify(text.length > limit ? `${text.slice(0, limit)}…` : text);
}

/** The member of `choices` that `text` names, in any letter case. */
export function parseChoice<T extends string>(what: string, text: string, choices: readonly T[]): T {
  const wanted = String(text).trim().toLowerCase();
  const found = choices.find((choice) => choice.toLowerCase() === wanted);
  if (found === undefined) throw new InputError(`unknown ${what} ${quote(String(text))}; use ${choices.join(', ')}`);
  return found;
}

/** Returns `value` if it is a whole number from `min` to `max`, and refuses it with the limit named otherwise. */
export function checkInteger(what: string, value: unknown, min: number, max = Number.MAX_SAFE_INTEGER): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max) return value;
  const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${grouped(max)}`;
  const given = typeof value === 'string' ? quote(value) : String(value);
  throw new InputError(`${what} must be a whole number ${range}, not ${given}`);
}

/** 100000 as "100,000", in every locale. */
export function grouped(count: number | bigint): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

/**
 * Refuses an option that the function `what` does not know, since ignoring it would answer another question.
 * `known` is a record so that the compiler holds it to the keys of the options' type.
 */
export function checkOptions<T extends object>(what: string, options: T, known: NoInfer<Record<keyof T, 1>>): void {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw new InputError(`the options of ${what} must be an object`);
  }
  const unknown = Object.keys(options).find((name) => !Object.hasOwn(known, name));
  if (unknown === undefined) return;
  throw new InputError(`${what} has no option ${quote(unknown)}; it takes ${Object.keys(known).join(', ')}`);
}

/** Any value as it may appear in a one-line message, written as in JavaScript and cut short. */
export function show(value: unknown, limit = 80): string {
  const text = spell(value, 3);
  return text.length > limit ? `${text.slice(0, limit)}…` : text;
}

function spell(value: unknown, depth: number): string {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'function') return 'a function';
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof Promise) return 'a promise';
  if (depth === 0) return '…';
  const isList = Array.isArray(value) || ArrayBuffer.isView(value);
  const parts = Object.entries(value)
    .slice(0, 40)
    .map(([name, part]) => (isList ? '' : `${name.replace(/\p{Cc}/gu, ' ')}: `) + spell(part, depth - 1));
  return isList ? `[${parts.join(', ')}]` : `{${parts.join(', ')}}`;
}

/** `1 run`, `1,000 runs` */
export const counted = (count: number, noun: string): string => `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
