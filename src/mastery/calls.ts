// A limit on the calls to a user's agent. The work is planned on a stand-in, since a sample's size must be fixed in advance.
import { type Agent, type FrameAgent, hasMemory, type Reply } from '../agent/agent.js';
import { oneByOne, predictAll } from '../agent/decide.js';
import { replyText, traitsOf, trust } from '../agent/guard.js';
import { directOf, recheck } from '../agent/recheck.js';
import type { History } from '../game/board.js';
import { makeGame } from '../game/notation.js';
import { checkInteger, grouped, InputError, quote } from '../support/errors.js';
import { OverBudget } from './budget.js';
import type { Task } from './task.js';

/** The shares of the calls that are planned, and that are kept for asking again. The rest shrinks a witness. */
const [PLANNED, RECHECKED] = [0.85, 0.05];

/** Asks about each history once, one at a time, and throws `fault` rather than ask about more than `most`. */
function metered(agent: FrameAgent, ask: (history: History) => Reply | Promise<Reply>, most: number, fault: Error) {
  const answers = new Map<string, Reply | Promise<Reply>>();
  function move(history: History) {
    const key = history.join(' ');
    if (!answers.has(key) && answers.size >= most) throw fault;
    if (!answers.has(key)) answers.set(key, ask(history));
    return answers.get(key) ?? null;
  }
  return { ...traitsOf(agent), frames: agent.frames, move };
}

/** Runs `score` with the largest budget at which a perfect player, which is asked the most, stays within the limit. */
export async function withinCalls<T>(
  task: Task,
  maxCalls: number,
  score: (agent: Agent, options: Pick<Task, 'budget' | 'onProgress'>) => Promise<T>,
): Promise<T> {
  checkInteger('maxCalls', maxCalls, 1);
  const { onProgress } = task;
  // Tables and weights are played by nimgym, and call nothing.
  if (task.agent.model) return score(task.agent, { budget: task.budget, onProgress });
  const agent = directOf(task.agent);
  if (hasMemory(agent))
    throw new InputError(`a limit on calls needs an agent that reads boards, and ${quote(agent.name)} keeps a memory`);
  const tooMany = new InputError(
    `a limit of ${grouped(maxCalls)} calls is too few for this family and method; raise it, or use grade`,
  );
  function perfect(history: History): Reply {
    const move = task.solution.optimalMove(history[history.length - 1]);
    return move && { ...move, value: 0 };
  }
  let budget = Math.min(task.budget, 1000 * maxCalls);
  for (; ; budget = Math.floor(0.75 * budget)) {
    if (budget < 1) throw tooMany;
    try {
      await score(trust(metered(agent, perfect, PLANNED * maxCalls, tooMany)), { budget, onProgress() {} });
      break;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }
  const sample = recheck<History>(`agent ${quote(agent.name)}`);
  const ask = async (history: History) => (await predictAll(agent, [history]))[0];
  async function noted(history: History): Promise<Reply> {
    const reply = await ask(history);
    sample.note(4 * history.length * history[0].length, () => [history, replyText(reply)]);
    return reply;
  }
  const kept = Math.ceil(RECHECKED * maxCalls);
  const overLimit = new OverBudget(`it needs more than the limit of ${grouped(maxCalls)} calls`);
  const result = await score(metered(agent, noted, maxCalls - kept, overLimit), { budget, onProgress });
  await sample.run(async (histories) => (await oneByOne(histories, ask)).map(replyText), makeGame, kept);
  return result;
}
