import type { Board, History } from '../game/board.js';
import { type Agent, type Awaitable, type FrameAgent, hasMemory, type MemoryAgent, type Reply } from './agent.js';

/** One agent's side of one game. Every board is shown once, in order, through one of the two calls. */
export interface Player {
  /** A board on which the other side is to move. */
  watch(board: Board): void;
  move(board: Board): Awaitable<Reply>;
}

export function takeSeat(agent: Agent): Player {
  return hasMemory(agent) ? memoryPlayer(agent) : framePlayer(agent);
}

function memoryPlayer(agent: MemoryAgent): Player {
  let memory = agent.start;
  function see(board: Board, toMove: boolean): Reply {
    const seen = agent.observe(memory, board, toMove);
    memory = seen.memory;
    return seen.move ?? null;
  }
  return { watch: (board) => void see(board, false), move: (board) => see(board, true) };
}

function framePlayer(agent: FrameAgent): Player {
  const frames: Board[] = [];
  function watch(board: Board): void {
    frames.push(board);
    if (agent.frames !== null && frames.length > agent.frames) frames.shift();
  }
  return {
    watch,
    move(board) {
      watch(board);
      return agent.move(frames.slice());
    },
  };
}

/** The part of `history` that `agent` declared it reads. It is never handed more. */
export function framesOf(agent: FrameAgent, history: History): History {
  return agent.frames === null || history.length <= agent.frames ? history : history.slice(-agent.frames);
}

/** The agent's move on the last board of `history`, whoever chose the moves that led there. */
export function decide(agent: Agent, history: History): Awaitable<Reply> {
  if (!hasMemory(agent)) return agent.move(framesOf(agent, history));
  const player = memoryPlayer(agent);
  const last = history.length - 1;
  for (let i = 0; i < last; i++) {
    if ((last - i) % 2 === 0) player.move(history[i]);
    else player.watch(history[i]);
  }
  return player.move(history[last]);
}

/** The replies of an agent that reads one board, with the policies and values that it has. */
export async function predictAll(agent: FrameAgent, histories: readonly History[]): Promise<readonly Reply[]> {
  if (!agent.predict || histories.length === 0) return decideAll(agent, histories);
  return agent.predict(histories.map((history) => framesOf(agent, history)));
}

/** `decide` for many histories, in one batch if the agent takes batches. */
export async function decideAll(agent: Agent, histories: readonly History[]): Promise<Reply[]> {
  if (hasMemory(agent) || !agent.moveBatch || histories.length === 0) {
    return oneByOne(histories, (history) => decide(agent, history));
  }
  const replies = await agent.moveBatch(histories.map((history) => framesOf(agent, history)));
  if (replies.length === histories.length) return replies.map((reply) => reply ?? null);
  throw new Error(`agent ${agent.name} answered a batch of ${histories.length} with ${replies.length} moves`);
}

/** Each question waits for the answer before it. Only a promise is awaited, since an `await` costs more than most moves. */
export async function oneByOne(histories: readonly History[], ask: (history: History) => Awaitable<Reply>) {
  const replies: Reply[] = [];
  for (const history of histories) {
    const reply = ask(history);
    replies.push((reply instanceof Promise ? await reply : reply) ?? null);
  }
  return replies;
}
