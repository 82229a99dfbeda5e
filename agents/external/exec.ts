import { createHash } from 'node:crypto';
import type { FrameAgent, Reply } from '../../src/agent/agent.js';
import { framesOf } from '../../src/agent/decide.js';
import { asMove, replyText, trust } from '../../src/agent/guard.js';
import { recheck, setDirect } from '../../src/agent/recheck.js';
import type { History } from '../../src/game/board.js';
import { InputError, quote } from '../../src/support/errors.js';
import { clip, openChannel } from './channel.js';
import type { Program } from './child.js';
import { assumptions } from './protocol.js';

/** Answers that are remembered at once, at about 150 bytes each. */
const MAX_REMEMBERED = 2 ** 22;
/** Characters of requests that are written before their replies are awaited. */
const WINDOW = 2 ** 22;

const requestOf = (history: History) => JSON.stringify({ history });

/** A long request is remembered by its digest, so the cache does not grow with the size of the boards. */
function keyOf(request: string): string {
  return request.length <= 80 ? request : createHash('sha256').update(request).digest('base64');
}

/** Starts `command`, and waits for its greeting. `timeout` is the longest silence, in seconds. */
export async function execAgent(given: string | Program, timeout: number): Promise<FrameAgent> {
  const command = typeof given === 'string' ? given : given.words.join(' ');
  if (command.trim() === '') throw new InputError('exec: needs a command, as in "exec:python3 agent.py"');
  const label = `agent ${quote(`exec:${command}`, 200)}`;
  const channel = await openChannel(given, label, timeout);
  const { protocol: _, name = `exec:${command}`, ...traits } = channel.greeting;
  const sample = recheck<string>(label);
  const cache = new Map<string, { reply: Reply }>();
  /** Replies come in order, so once this settles, every slot that was sent before it is filled. */
  let latest: Promise<void> = Promise.resolve();

  async function ask(requests: readonly string[]): Promise<Reply[]> {
    const replies = await channel.ask(requests);
    for (const [i, request] of requests.entries()) sample.note(request.length, () => [request, replyText(replies[i])]);
    return replies;
  }

  function send(requests: string[], slots: { reply: Reply }[]): Promise<void> {
    if (requests.length === 0) return latest;
    latest = ask(requests).then((replies) => {
      for (const [i, reply] of replies.entries()) slots[i].reply = asMove(reply) ?? null;
    });
    return latest;
  }

  async function moveBatch(histories: readonly History[]): Promise<Reply[]> {
    const answers: { reply: Reply }[] = [];
    while (answers.length < histories.length) {
      const [requests, slots]: [string[], typeof answers] = [[], []];
      for (let size = 0; size < WINDOW && answers.length < histories.length; ) {
        const request = requestOf(framesOf(agent, histories[answers.length]));
        const key = keyOf(request);
        let slot = cache.get(key);
        if (!slot) {
          if (cache.size === MAX_REMEMBERED) cache.clear();
          slot = { reply: null };
          cache.set(key, slot);
          requests.push(request);
          slots.push(slot);
          size += request.length;
        }
        answers.push(slot);
      }
      await send(requests, slots);
    }
    return answers.map(({ reply }) => reply);
  }

  const through = (batch: (histories: readonly History[]) => Promise<Reply[]>): FrameAgent =>
    trust<FrameAgent>({
      ...traits,
      name,
      assumes: assumptions(traits.frames, traits.assumes),
      move: async (history) => (await batch([history]))[0],
      moveBatch: batch,
      // Policies are large, so they are not remembered.
      predict: (histories) => ask(histories.map((history) => requestOf(framesOf(agent, history)))),
      recheck: () => sample.run(async (requests) => (await channel.ask(requests)).map(replyText), clip),
      close: channel.close,
    });
  const agent = through(moveBatch);
  return setDirect(
    agent,
    through((histories) => channel.ask(histories.map(requestOf))),
  );
}
