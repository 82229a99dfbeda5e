import { checkInteger, InputError, parseChoice } from '../src/support/errors.js';
import { type Random, randomStream, type Seed } from '../src/support/random.js';

/** The arrays that observations are made of, flat and in row-major order. */
export type Cells = Int32Array | Uint8Array;

type Mask = ArrayLike<number | boolean>;

export interface Space<Value> {
  contains(value: unknown): boolean;
  sample(): Value;
  /** Seeds `sample`; unpredictably, without a seed. A space has a stream of its own, which `reset` leaves alone. */
  seed(seed?: Seed | null): void;
}

/** The whole numbers below `n`. */
export interface Discrete extends Space<number> {
  readonly kind: 'Discrete';
  readonly n: number;
  /** Uniform on the entries where `mask` is 1; 0 if there is none. */
  sample(mask?: Mask): number;
}

/** Arrays of `shape` whose whole numbers run from `low` to `high`, both included. */
export interface Box extends Space<Cells> {
  readonly kind: 'Box';
  readonly low: number;
  readonly high: number;
  readonly shape: readonly number[];
  readonly dtype: 'int32' | 'uint8';
}

/** One action for each environment of a vector. */
export interface MultiDiscrete extends Omit<Box, 'kind'> {
  readonly kind: 'MultiDiscrete';
  readonly nvec: readonly number[];
  /** Takes the masks end to end, as `info.actionMask` holds them, or a list of them. */
  sample(mask?: Mask | readonly Mask[]): Int32Array;
}

export interface Dict<Key extends string> extends Space<Record<Key, Cells>> {
  readonly kind: 'Dict';
  readonly spaces: Readonly<Record<Key, Box>>;
}

/** The seed of a `reset` or a space, or undefined for none. Text names a stream, as a number does. */
export function checkSeed(seed: unknown, name = 'a seed'): Seed | undefined {
  if (seed == null || typeof seed === 'string') return seed ?? undefined;
  if (typeof seed === 'object') throw new InputError(`${name} is one whole number, not a list or object`);
  return checkInteger(name, seed, 0);
}

export const freshSeed = (): number => Math.floor(Math.random() * 2 ** 53);

/** A stream that starts unpredictably unless it is seeded first, as in Gymnasium. */
function seeded(): { seed(seed?: Seed | null): void; stream(): Random } {
  let random: Random | undefined;
  return {
    seed(given) {
      const seed = checkSeed(given);
      random = seed === undefined ? undefined : randomStream(seed, 'space');
    },
    stream: () => (random ??= randomStream(freshSeed(), 'space')),
  };
}

const isWithin = (value: unknown, low: number, high: number): boolean =>
  Number.isInteger(value) && (value as number) >= low && (value as number) <= high;

function checkLength(mask: ArrayLike<unknown>, length: number): void {
  if (mask.length !== length) throw new RangeError(`the mask has ${mask.length} entries, and the space has ${length}`);
}

/** Uniform on the 1s among the `n` entries of `mask` from `first` on; 0 if there is none. */
function drawAllowed(mask: Mask, first: number, n: number, random: Random): number {
  let allowed = 0;
  for (let i = first; i < first + n; i++) {
    const entry = mask[i];
    if (entry === 1 || entry === true) allowed++;
    else if (entry !== 0 && entry !== false) {
      throw new InputError(`a mask holds 1 where an action is allowed and 0 elsewhere, but entry ${i} is ${entry}`);
    }
  }
  if (allowed === 0) return 0;
  let skip = random.below(allowed);
  let action = 0;
  while (!mask[first + action] || skip-- > 0) action++;
  return action;
}

function refuseMask(kind: string, mask: unknown): void {
  if (mask != null) throw new InputError(`the sample of a ${kind} takes no mask`);
}

export function discrete(n: number): Discrete {
  checkInteger('the size of a Discrete', n, 1);
  const { seed, stream } = seeded();
  return {
    kind: 'Discrete',
    n,
    seed,
    contains: (value) => isWithin(value, 0, n - 1),
    sample(mask) {
      if (mask == null) return stream().below(n);
      checkLength(mask, n);
      return drawAllowed(mask, 0, n, stream());
    },
  };
}

export function multiDiscrete(n: number, count: number): MultiDiscrete {
  const { seed, stream } = seeded();
  return {
    ...box(0, n - 1, [count], 'int32'),
    kind: 'MultiDiscrete',
    nvec: Object.freeze(new Array(count).fill(n)),
    seed,
    sample(mask) {
      const actions = new Int32Array(count);
      if (mask == null) return actions.map(() => stream().below(n));
      const inRows = typeof mask[0] === 'object';
      checkLength(mask, inRows ? count : count * n);
      return actions.map((_, i) => {
        if (!inRows) return drawAllowed(mask as Mask, i * n, n, stream());
        checkLength(mask[i] as Mask, n);
        return drawAllowed(mask[i] as Mask, 0, n, stream());
      });
    },
  };
}

export function box(low: number, high: number, shape: readonly number[], dtype: Box['dtype']): Box {
  const Type = ARRAYS[parseChoice('dtype', dtype, ['int32', 'uint8'])];
  const { seed, stream } = seeded();
  /** Whether `value` has this shape, flat or nested. */
  const fills = (value: unknown, lengths: readonly number[]): boolean =>
    (Array.isArray(value) || value instanceof Type) &&
    ((value.length === sizeOf(lengths) && Array.from(value).every((cell) => isWithin(cell, low, high))) ||
      (lengths.length > 1 &&
        value.length === lengths[0] &&
        Array.from(value).every((row) => fills(row, lengths.slice(1)))));
  return {
    kind: 'Box',
    low,
    high,
    shape: Object.freeze(shape.slice()),
    dtype,
    seed,
    contains: (value) => fills(value, shape),
    sample(mask?: unknown) {
      refuseMask('Box', mask);
      return new Type(sizeOf(shape)).map(() => low + stream().below(high - low + 1));
    },
  };
}

export function dict<Key extends string>(spaces: Record<Key, Box>): Dict<Key> {
  const parts = Object.entries<Box>(spaces);
  return {
    kind: 'Dict',
    spaces,
    seed(given) {
      const seed = checkSeed(given) ?? freshSeed();
      for (const [key, space] of parts) space.seed(`${seed}/${key}`);
    },
    contains: (value) => parts.every(([key, space]) => space.contains(Object(value)[key])),
    sample(mask?: unknown) {
      refuseMask('Dict', mask);
      return Object.fromEntries(parts.map(([key, space]) => [key, space.sample()])) as Record<Key, Cells>;
    },
  };
}

const ARRAYS = { int32: Int32Array, uint8: Uint8Array };

export const sizeOf = (shape: readonly number[]): number => shape.reduce((size, length) => size * length, 1);

/** Zeroed room for one value of `space`. */
export function allocate(space: Pick<Box, 'dtype' | 'shape'>): Cells {
  return new ARRAYS[space.dtype](sizeOf(space.shape));
}

/** The space of `count` values of `space`, end to end. */
export function repeated(space: Box | Discrete, count: number): Box {
  if (space.kind === 'Discrete') return box(0, space.n - 1, [count], 'int32');
  return box(space.low, space.high, [count, ...space.shape], space.dtype);
}
