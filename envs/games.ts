// The two kinds of games in a vector. The second is the tuned form of the first, and tests hold them equal.
import { InputError } from '../src/support/errors.js';
import type { AnyEnv, Info, Outcome } from './env.js';
import { Match } from './match.js';
import { drawBoard, heapActions, type Layout, writeMoves, writeView } from './observation.js';
import type { Setup } from './setup.js';
import { nimEnv } from './single.js';
import { sizeOf } from './spaces.js';
import { type Games, rowsFor } from './vector.js';

/** Any environments with equal spaces, wrapped ones too. */
export function plainGames(envs: readonly AnyEnv[]): Games {
  const [like] = envs;
  if (!like) throw new InputError('a vector needs at least one environment');
  if (new Set(envs).size < envs.length) throw new InputError('a vector needs a separate environment in each place');
  if (new Set(envs.map((env) => JSON.stringify([env.observationSpace, env.actionSpace]))).size > 1) {
    throw new InputError('the environments of a vector must have equal spaces');
  }
  const rows = rowsFor(like, envs.length);
  const infos: Info[] = [];
  const show =
    (i: number) =>
    ({ observation, info, reward = 0, terminated = false, truncated = false }: Outcome) => {
      if (typeof observation === 'number') rows.observations[i] = observation;
      else rows.observations.set(observation, i * observation.length);
      rows.masks.set(info.actionMask, i * like.actionSpace.n);
      [rows.reward[i], rows.deciding[i], infos[i]] = [reward, Number(info.deciding), info];
      [rows.terminated[i], rows.truncated[i]] = [Number(terminated), Number(truncated)];
    };
  return {
    envs,
    rows,
    parts: envs as Games['parts'],
    reset: (i, wait, request) => (wait ? envs[i].resetAsync(request).then(show(i)) : show(i)(envs[i].reset(request))),
    step: (i, wait, action) => (wait ? envs[i].stepAsync(action).then(show(i)) : show(i)(envs[i].step(action))),
    info: (i) => infos[i],
    state: () => envs.map((env) => env.state()),
    render: () => envs.map((env) => env.render()),
  };
}

/** `Nim-v0` with a built-in opponent. A step patches the two heaps that changed, and allocates nothing. */
export function packedGames(id: string, setup: Setup, numEnvs: number): Games {
  const { layout } = setup;
  const { heaps, bits } = layout;
  const { splits } = layout.rules;
  const like = nimEnv(id, new Match(setup));
  const [width, actions] = [sizeOf(like.observationSpace.shape), like.actionSpace.n];
  const matches = Array.from({ length: numEnvs }, () => new Match(setup, false));
  const rows = rowsFor(like, numEnvs);
  const { observations, masks } = rows;
  const writeRow = rowWriter(masks, layout);
  const showsOneBoard = layout.frames === 1 && layout.feed === 'decision';
  const asBits = layout.observation === 'bits';
  const twice = layout.observation === 'tokens' && layout.protocol === 'replay';

  /** Brings one heap up to date in the mask, and in an observation that shows one board and no RESET. */
  function patch(i: number, board: readonly number[], heap: number): void {
    const size = board[heap];
    writeRow(i * heaps + heap, size);
    if (asBits) for (let bit = 0; bit < bits; bit++) observations[i * width + heap * bits + bit] = (size >> bit) & 1;
    else observations[i * width + heap] = size;
    if (twice) observations[i * width + board.length + 1 + heap] = size;
  }

  function writeAll(i: number): void {
    const { board } = matches[i];
    for (let heap = 0; heap < heaps; heap++) writeRow(i * heaps + heap, heap < board.length ? board[heap] : 0);
    writeView(observations, layout, matches[i], i * width, (i + 1) * width);
  }

  return {
    // The matches share their family with this one, and hold nothing to close.
    envs: [like],
    rows,
    parts: matches,
    reset(i, _, request) {
      const match = matches[i];
      if (request) match.reset(request);
      else match.open(setup);
      writeAll(i);
      rows.deciding[i] = 1;
    },
    step(i, _, action) {
      const match = matches[i];
      const { engine } = match;
      const ply = engine.plies;
      if (typeof action === 'object' && action !== null) throw new InputError('a vector takes action numbers');
      match.step(action);
      if (engine.over) {
        rows.reward[i] = engine.reward(match.side);
        rows.terminated[i] = 1;
        rows.deciding[i] = 0;
        masks.fill(0, i * actions, (i + 1) * actions);
      } else if (splits) return writeAll(i);
      else {
        patch(i, engine.board, action >> bits);
        patch(i, engine.board, engine.heap);
        if (showsOneBoard && ply >= 2) return;
      }
      writeView(observations, layout, match, i * width, (i + 1) * width);
    },
    info: (i, mask) => matches[i].info(mask),
    state: () => matches.map(({ engine }) => engine.state()),
    render: () => matches.map(({ engine }) => drawBoard(engine.state())),
  };
}

/** Sets the mask entries of one heap. Short rows are copied from a table, several entries at a time, with no branch. */
function rowWriter(masks: Uint8Array<ArrayBuffer>, layout: Layout): (row: number, size: number) => void {
  const [{ bits }, length] = [layout, heapActions(layout)];
  if (bits < 2 || bits > 6) {
    return (row, size) => writeMoves(masks.fill(0, row * length, (row + 1) * length), row * length, size, layout);
  }
  const rows = new Uint8Array(length << bits);
  for (let size = 0; size < 1 << bits; size++) writeMoves(rows, size * length, size, layout);
  // Eight bytes of 0 and 1 are never a NaN, so they pass through a float unchanged.
  const Words = length === 4 ? Int32Array : Float64Array;
  const [table, target] = [new Words(rows.buffer), new Words(masks.buffer)];
  const words = table.length >> bits;
  return (row, size) => {
    for (let to = row * words, from = size * words, end = to + words; to < end; ) target[to++] = table[from++];
  };
}
