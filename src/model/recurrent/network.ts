// A recurrent network as data. The weights are float32 numbers in PyTorch's layout, `weight[output][input]`.
import type { Model } from '../../agent/agent.js';
import { checkInteger, grouped, InputError, show } from '../../support/errors.js';
import { headOf, table, withKeys } from '../kind.js';
import { ACTIVATIONS } from './activations.js';

export const NETWORK_FORMAT = { format: 'nimgym-network', version: 1 } as const;
export const BITWISE_NETWORK_FORMAT = { format: 'nimgym-bitwise-network', version: 1 } as const;

export const MAX_NETWORK_BITS = 12;
/** The bounds on rounding errors hold for sums of fewer than 16,000 terms. */
const MAX_WIDTH = 7000;

export type Vector = readonly number[];
export type Matrix = readonly Vector[];

/** The blocks of rows in each cell's weights: r, z and n in a GRU, and i, f, g and o in an LSTM. */
export const GATES = { tanh: 1, relu: 1, gru: 3, lstm: 4 } as const;

/** One layer of PyTorch's `RNN`, `GRU` or `LSTM`. Its state starts at 0, and an LSTM's is h and then c. */
export interface GatedLayer {
  readonly cell: keyof typeof GATES;
  readonly inputWeight: Matrix;
  readonly inputBias: Vector;
  readonly stateWeight: Matrix;
  readonly stateBias: Vector;
}

/** `h ← scale[size] · h + shift[size]`. It reads no token, so it can only be the first layer. */
export interface DiagonalLayer {
  readonly cell: 'diagonal';
  readonly scale: Matrix;
  readonly shift: Matrix;
  readonly start: Vector;
}

export type Layer = GatedLayer | DiagonalLayer;

export interface Dense {
  readonly weight: Matrix;
  readonly bias: Vector;
  readonly activation?: keyof typeof ACTIVATIONS;
  /** Of `leaky_relu` and `elu`, below 0. */
  readonly slope?: number;
}

/** The first layer reads row x of `tokens` for the letter x, and each other layer the new hidden state below it. */
export interface Stack {
  readonly tokens: Matrix;
  readonly layers: readonly Layer[];
}

/** It scans the heaps. Then each gives logits, and the first largest is played, be it legal or not. */
export interface Network extends Model, Stack {
  readonly format: typeof NETWORK_FORMAT.format;
  readonly bits: number;
  /** Reads the last hidden state and then a heap's token. */
  readonly head: readonly Dense[];
  /** The `[to, rest]` of each logit. Without this, logit k is the move to size k. */
  readonly moves?: Matrix;
}

/** It has no width. A heap's token at one bit position is that column's last hidden state, then its bit as ±1. */
export interface BitwiseNetwork extends Model {
  readonly format: typeof BITWISE_NETWORK_FORMAT.format;
  /** Reads one bit position, down the heaps. */
  readonly column: Stack;
  /** Reads one heap's tokens, lowest bit first, each through `embed`. */
  readonly heap: { readonly embed: readonly Dense[]; readonly layers: readonly Layer[] };
  /** Reads the heap's hidden state before a bit and then the token. Above 0, that bit of the new size is 1. */
  readonly bit: readonly Dense[];
  /** Reads the heap's last hidden state. The first highest score is played. */
  readonly score: readonly Dense[];
}

export type AnyNetwork = Network | BitwiseNetwork;

export const isNetwork = (model?: Model): model is AnyNetwork =>
  model?.format === NETWORK_FORMAT.format || model?.format === BITWISE_NETWORK_FORMAT.format;

export const unitsOf = (layer: Layer): number =>
  (layer.cell === 'diagonal' ? layer.start : layer.stateWeight[0]).length;

/** The units of the top layer, which are what a head reads. */
export const shownUnits = (layers: readonly Layer[]): number => unitsOf(layers[layers.length - 1]);

export const startOf = (layer: Layer): Vector =>
  layer.cell === 'diagonal' ? layer.start : new Array((layer.cell === 'lstm' ? 2 : 1) * unitsOf(layer)).fill(0);

/** The move of each logit, with the larger part first. */
export function movesOf({ moves, bits }: Network): { to: number; rest: number }[] {
  const pairs = moves ?? Array.from({ length: 2 ** bits }, (_, to) => [to, 0]);
  return pairs.map((pair) => ({ to: Math.max(...pair), rest: Math.min(...pair) }));
}

function listOf(value: unknown, place: string, least = 1, most = MAX_WIDTH): unknown[] {
  if (Array.isArray(value) && value.length >= least && value.length <= most) return Array.from(value);
  const wanted = least === most ? grouped(most) : `${least} to ${grouped(most)}`;
  const found = Array.isArray(value) ? `, not ${grouped(value.length)}` : '';
  throw new InputError(`${place} must be a list of ${wanted}${found}`);
}

function keyOf<T extends object>(value: unknown, choices: T, place: string): keyof T {
  if (typeof value === 'string' && Object.hasOwn(choices, value)) return value as keyof T;
  throw new InputError(`${place} must be one of ${Object.keys(choices).join(', ')}, not ${show(value)}`);
}

function vector(value: unknown, length: number, place: string): Vector {
  return listOf(value, place, length, length).map((entry, i) => {
    // Adding 0 turns -0 into 0, which is what a file would give back.
    if (typeof entry === 'number' && Number.isFinite(Math.fround(entry))) return Math.fround(entry) + 0;
    throw new InputError(`${place}[${i}] must be a finite float32 number, not ${show(entry)}`);
  });
}

const matrix = (value: unknown, rows: number, columns: number, place: string): Matrix =>
  listOf(value, place, rows, rows).map((row, i) => vector(row, columns, `${place}[${i}]`));

const widthOf = (value: unknown, place: string): number => listOf(Object(value)[0], `${place}[0]`).length;

/** `letters` is given for a layer that may be diagonal. */
function parseLayer(value: unknown, inputs: number, place: string, letters?: number): Layer {
  if (Object(value).cell === 'diagonal') {
    if (!letters) throw new InputError(`${place} cannot be diagonal; only a first layer that reads sizes can`);
    const given = withKeys(value, ['cell', 'scale', 'shift', 'start'], place);
    const units = listOf(given.start, `${place}.start`).length;
    return {
      cell: 'diagonal',
      scale: matrix(given.scale, letters, units, `${place}.scale`),
      shift: matrix(given.shift, letters, units, `${place}.shift`),
      start: vector(given.start, units, `${place}.start`),
    };
  }
  const given = withKeys(value, ['cell', 'inputWeight', 'inputBias', 'stateWeight', 'stateBias'], place);
  const cell = keyOf(given.cell, GATES, `${place}.cell`);
  const units = widthOf(given.stateWeight, `${place}.stateWeight`);
  const rows = GATES[cell] * units;
  return {
    cell,
    inputWeight: matrix(given.inputWeight, rows, inputs, `${place}.inputWeight`),
    inputBias: vector(given.inputBias, rows, `${place}.inputBias`),
    stateWeight: matrix(given.stateWeight, rows, units, `${place}.stateWeight`),
    stateBias: vector(given.stateBias, rows, `${place}.stateBias`),
  };
}

function parseLayers(value: unknown, inputs: number, place: string, letters?: number): readonly Layer[] {
  const layers: Layer[] = [];
  for (const [i, layer] of listOf(value, place).entries()) {
    const below = i === 0 ? inputs : shownUnits(layers);
    layers.push(parseLayer(layer, below, `${place}[${i}]`, i === 0 ? letters : undefined));
  }
  return layers;
}

function parseStack(given: Record<keyof Stack, unknown>, letters: number, place: string): Stack {
  const tokens = matrix(given.tokens, letters, widthOf(given.tokens, `${place}tokens`), `${place}tokens`);
  return { tokens, layers: parseLayers(given.layers, tokens[0].length, `${place}layers`, letters) };
}

/** Without `outputs` there may be any number of those, and no layers at all. */
function parseDense(value: unknown, inputs: number, place: string, outputs?: number): readonly Dense[] {
  const layers: Dense[] = [];
  for (const [i, layer] of listOf(value, place, outputs ? 1 : 0).entries()) {
    const at = `${place}[${i}]`;
    const given = withKeys(layer, ['weight', 'bias', 'activation', 'slope'], at);
    const isLast = i === (value as unknown[]).length - 1;
    const rows = (isLast && outputs) || listOf(given.weight, `${at}.weight`).length;
    const activation =
      given.activation === undefined ? undefined : keyOf(given.activation, ACTIVATIONS, `${at}.activation`);
    const { slope } = given;
    const isSloped = activation === 'leaky_relu' || activation === 'elu';
    if (isSloped ? !(typeof slope === 'number' && slope >= 0 && slope <= 1) : slope !== undefined) {
      throw new InputError(`${at}: leaky_relu and elu need a slope from 0 to 1, and no other layer has one`);
    }
    layers.push({
      weight: matrix(given.weight, rows, layers.at(-1)?.bias.length ?? inputs, `${at}.weight`),
      bias: vector(given.bias, rows, `${at}.bias`),
      ...(activation && { activation }),
      ...(isSloped && { slope: Math.fround(slope as number) }),
    });
  }
  return layers;
}

/** A checked copy of a network's JSON value. `source` starts the message if it is refused. */
export function parseNetwork(value: unknown, source: string): Network {
  const { head, fields } = headOf(value, NETWORK_FORMAT, ['bits', 'tokens', 'layers', 'head', 'moves'], source);
  const bits = checkInteger(`${source}: bits`, fields.bits, 1, MAX_NETWORK_BITS);
  const stack = parseStack(fields, 2 ** bits, `${source}: `);
  const place = `${source}: moves`;
  const count = fields.moves === undefined ? undefined : listOf(fields.moves, place, 1, 4 ** bits).length;
  const inputs = shownUnits(stack.layers) + stack.tokens[0].length;
  return {
    ...head(bits),
    bits,
    ...stack,
    head: parseDense(fields.head, inputs, `${source}: head`, count ?? 2 ** bits),
    ...(count && { moves: table<Matrix>(fields.moves, [count, 2], 0, 2 ** bits - 1, place) }),
  } as Network;
}

export function parseBitwiseNetwork(value: unknown, source: string): BitwiseNetwork {
  const { head, fields } = headOf(value, BITWISE_NETWORK_FORMAT, ['column', 'heap', 'bit', 'score'], source);
  const column = parseStack(
    withKeys(fields.column, ['tokens', 'layers'], `${source}: column`),
    2,
    `${source}: column.`,
  );
  const heap = withKeys(fields.heap, ['embed', 'layers'], `${source}: heap`);
  const token = shownUnits(column.layers) + 1;
  const embed = parseDense(heap.embed, token, `${source}: heap.embed`);
  const layers = parseLayers(heap.layers, embed.at(-1)?.bias.length ?? token, `${source}: heap.layers`);
  return {
    ...head(1),
    column,
    heap: { embed, layers },
    bit: parseDense(fields.bit, shownUnits(layers) + token, `${source}: bit`, 1),
    score: parseDense(fields.score, shownUnits(layers), `${source}: score`, 1),
  } as BitwiseNetwork;
}
