// Steps as the arrays of a frame, in the order that python/nimgym/env.py and vector.py take them.
import type { Info, ResetResult, StepResult, VectorReset, VectorStep } from '../envs/index.js';
import type { Cells } from '../envs/spaces.js';
import type { Message } from './frames.js';

function flagsOf({ deciding, role, illegal, opponentIllegal }: Info): number {
  return Number(deciding) | (Number(role === 'second') << 1) | (Number(illegal) << 2) | (Number(opponentIllegal) << 3);
}

const cellsOf = (observation: Cells | number) =>
  typeof observation === 'number' ? Int32Array.of(observation) : observation;

type Outcome = ResetResult<Cells | number> & Partial<StepResult<unknown>>;

function arraysOf({ observation, info, reward = 0, terminated = false }: Outcome, hasNext: boolean) {
  const head = Int8Array.of(reward, Number(terminated), flagsOf(info), Number(hasNext));
  return [head, cellsOf(observation), info.actionMask];
}

/** `next` is the start of the episode that follows. */
export function single(result: Outcome, next?: Outcome): Message {
  return { arrays: next ? arraysOf(result, true).concat(arraysOf(next, false)) : arraysOf(result, false) };
}

function endToEnd(rows: readonly Cells[]): Cells {
  const cells = new (rows[0] instanceof Int32Array ? Int32Array : Uint8Array)(rows.length * (rows[0]?.length ?? 0));
  for (let i = 0; i < rows.length; i++) cells.set(rows[i], i * rows[i].length);
  return cells;
}

/** Marks the flags of an episode that ended. */
const ENDED = 16;

export function vector(result: VectorReset & Partial<VectorStep>): Message {
  const { observation, info, reward, terminated, truncated } = result;
  const arrays = [observation, info.actionMask, endToEnd([info.deciding, info.episodeStart])];
  if (!reward || !terminated || !truncated) return { arrays };
  const flags = new Uint8Array(reward.length);
  const [finals, masks]: Cells[][] = [[], []];
  for (let i = 0; i < flags.length; i++) {
    const final = info.finalInfo[i];
    if (final === null) continue;
    flags[i] = ENDED | flagsOf(final);
    finals.push(cellsOf(info.finalObservation[i] ?? 0));
    // The last mask of a game that is over is all zeros.
    if (truncated[i]) masks.push(final.actionMask);
  }
  return { arrays: [...arrays, reward, endToEnd([terminated, truncated]), flags, endToEnd(finals), endToEnd(masks)] };
}
