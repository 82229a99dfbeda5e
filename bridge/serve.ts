// The conversation with Python: it calls, and the engine may ask questions back before it answers.
import type { Awaitable } from '../src/agent/agent.js';
import { InputError, messageOf } from '../src/support/errors.js';
import type { OnProgress } from '../src/support/progress.js';
import { type Frame, KIND, type Message, receive, send } from './frames.js';

/** Reads its frame's arrays before it awaits or asks anything. It may not await while Python `isAsked` something. */
type Handler = (frame: Frame, isAsked: boolean) => Awaitable<Message>;

let handle: Handler;

const sendResult = (result: Message) => send(KIND.result, result);

function sendError(error: unknown): void {
  const message = process.env.NIMGYM_DEBUG && error instanceof Error ? error.stack : messageOf(error);
  send(KIND.error, { value: { message, name: error instanceof Error ? error.name : 'Error' } });
}

function answer(frame: Frame, isAsked: boolean): Awaitable<void> {
  try {
    const result = handle(frame, isAsked);
    return result instanceof Promise ? result.then(sendResult).catch(sendError) : sendResult(result);
  } catch (error) {
    sendError(error);
  }
}

/** Answers calls until the input ends. */
export async function serve(handler: Handler): Promise<never> {
  handle = handler;
  sendResult({});
  for (;;) {
    const pending = answer(receive(), false);
    if (pending) await pending;
  }
}

/** Passes a job's progress on to Python, at most ten times a second. */
export function reporter(): OnProgress {
  let due = 0;
  return (progress) => {
    if (performance.now() < due) return;
    due = performance.now() + 100;
    send(KIND.progress, { value: progress });
  };
}

/** Puts a question to the Python function that the current call is about. */
export function ask(question: Message): Frame {
  send(KIND.ask, question);
  for (;;) {
    const frame = receive();
    if (frame.kind === KIND.result) return frame;
    // Python holds the exception, and raises it in place of this one.
    if (frame.kind === KIND.error) throw new InputError('the Python function raised an exception');
    answer(frame, true);
  }
}
