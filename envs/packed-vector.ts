// The tuned form of `vectorEnv` over `Nim-v0` with a built-in opponent. Tests hold the two equal, step for step.
import { InputError } from '../src/support/errors.js';
import type { Info } from './env.js';
import { Match } from './match.js';
import { actionCount, drawBoard, type Layout, observationSpace, writeMoves, writeView } from './observation.js';
import { changeFamily, type Setup } from './setup.js';
import { allocate, type Cells, discrete, sizeOf } from './spaces.js';
import { checkStep, splitReset, type VectorEnv, type VectorResetRequest, vectorSpaces } from './vector.js';

/** Without `copy`, it hands out its own observations and masks, which each step patches. */
export function packedVector(id: string, setup: Setup, numEnvs: number, copy: boolean): VectorEnv {
  const { layout } = setup;
  const { heaps, bits } = layout;
  const single = observationSpace(layout);
  const [width, actions] = [sizeOf(single.shape), actionCount(layout)];
  const spaces = vectorSpaces(single, discrete(actions), numEnvs);
  const matches = Array.from({ length: numEnvs }, () => new Match(setup, false));
  const observations = allocate(spaces.observationSpace);
  const masks = new Uint8Array(numEnvs * actions);
  const writeRow = rowWriter(masks, layout);
  const showsOneBoard = layout.frames === 1 && layout.feed === 'decision';
  const asBits = layout.observation === 'bits';
  const twice = layout.observation === 'tokens' && layout.protocol === 'replay';
  const nulls: null[] = new Array(numEnvs).fill(null);
  let ready = false;

  function writeAll(i: number): void {
    const { board } = matches[i];
    for (let heap = 0; heap < heaps; heap++) writeRow(i * heaps + heap, heap < board.length ? board[heap] : 0);
    writeView(observations, i * width, (i + 1) * width, layout, matches[i]);
  }

  /** Brings one heap up to date in the mask, and in an observation that shows one board and no RESET. */
  function patch(i: number, board: readonly number[], heap: number): void {
    const size = board[heap];
    writeRow(i * heaps + heap, size);
    if (asBits) for (let bit = 0; bit < bits; bit++) observations[i * width + heap * bits + bit] = (size >> bit) & 1;
    else observations[i * width + heap] = size;
    if (twice) observations[i * width + board.length + 1 + heap] = size;
  }

  function batch(episodeStart: Uint8Array, finalObservation: (Cells | null)[], finalInfo: (Info | null)[]) {
    ready = true;
    if (copy) countCopied(observations.byteLength + masks.byteLength);
    const deciding = new Uint8Array(numEnvs).fill(1);
    const info = { actionMask: copy ? masks.slice() : masks, deciding, episodeStart, finalObservation, finalInfo };
    return { observation: copy ? observations.slice() : observations, info };
  }

  function reset(request: VectorResetRequest = {}) {
    const requests = splitReset(request, numEnvs);
    ready = false;
    for (const [i, match] of matches.entries()) {
      match.reset(requests[i]);
      writeAll(i);
    }
    return batch(new Uint8Array(numEnvs).fill(1), nulls.slice(), nulls.slice());
  }

  /** Keeps the last observation and info of the games that ended, and starts their next episodes. */
  function restart(ended: readonly number[], terminated: Uint8Array) {
    const finals = allocate({ dtype: single.dtype, shape: [ended.length, width] });
    const noActions = new Uint8Array(ended.length * actions);
    const finalObservation: (Cells | null)[] = nulls.slice();
    const finalInfo: (Info | null)[] = nulls.slice();
    for (let n = 0; n < ended.length; n++) {
      const i = ended[n];
      writeView(finals, n * width, (n + 1) * width, layout, matches[i]);
      finalObservation[i] = finals.subarray(n * width, (n + 1) * width);
      finalInfo[i] = matches[i].info(noActions.subarray(n * actions, (n + 1) * actions));
      matches[i].open(setup);
      writeAll(i);
    }
    return batch(terminated.slice(), finalObservation, finalInfo);
  }

  function step(chosen: ArrayLike<number>) {
    checkStep(chosen, numEnvs, ready);
    ready = false;
    const reward = new Float32Array(numEnvs);
    const terminated = new Uint8Array(numEnvs);
    const ended: number[] = [];
    for (let i = 0; i < numEnvs; i++) {
      const match = matches[i];
      const { engine } = match;
      const ply = engine.plies;
      if (typeof chosen[i] === 'object' && chosen[i] !== null) throw new InputError('a vector takes action numbers');
      match.step(chosen[i]);
      if (engine.over) {
        reward[i] = engine.reward(match.side);
        terminated[i] = 1;
        ended.push(i);
      } else {
        patch(i, engine.board, chosen[i] >> bits);
        patch(i, engine.board, engine.heap);
        if (!showsOneBoard || ply < 2) writeView(observations, i * width, (i + 1) * width, layout, match);
      }
    }
    const { observation, info } = restart(ended, terminated);
    return { observation, reward, terminated, truncated: new Uint8Array(numEnvs), info };
  }

  return {
    id,
    bits,
    ...spaces,
    reset,
    step,
    resetAsync: async (request) => reset(request),
    stepAsync: async (chosen) => step(chosen),
    state: () => matches.map(({ engine }) => engine.state()),
    setFamily: (family) => changeFamily(setup, family),
    render: () => matches.map(({ engine }) => drawBoard(engine.state())),
    close() {},
  };
}

const collector: { copied: number; ballast?: unknown[] } = { copied: 0 };

/**
 * After a process has been idle, V8 leaves its heap so little room that every 64 MB of new arrays set off a full
 * collection, which halves the speed. It stops once it has seen the heap grow by 10 MB, so 16 MB are held for a while.
 */
function countCopied(bytes: number): void {
  collector.copied = (collector.copied + bytes) % 2 ** 32;
  collector.ballast =
    collector.copied > 2 ** 26 && collector.copied < 2 ** 28 ? (collector.ballast ?? new Array(2 ** 21)) : undefined;
}

/** Sets the 2^B mask entries of one heap. Short rows are copied from a table, several entries at a time, with no branch. */
function rowWriter(masks: Uint8Array<ArrayBuffer>, { bits, rules }: Layout): (row: number, size: number) => void {
  const length = 1 << bits;
  if (bits < 2 || bits > 6) {
    return (row, size) => writeMoves(masks.fill(0, row * length, (row + 1) * length), row * length, size, rules);
  }
  const rows = new Uint8Array(length * length);
  for (let size = 0; size < length; size++) writeMoves(rows, size * length, size, rules);
  // Eight bytes of 0 and 1 are never a NaN, so they pass through a float unchanged.
  const Words = bits === 2 ? Int32Array : Float64Array;
  const [table, target] = [new Words(rows.buffer), new Words(masks.buffer)];
  const words = table.length >> bits;
  return (row, size) => {
    for (let to = row * words, from = size * words, end = to + words; to < end; ) target[to++] = table[from++];
  };
}
