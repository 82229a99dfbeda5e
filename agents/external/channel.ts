import type { Reply } from '../../src/agent/agent.js';
import { grouped, InputError, messageOf, quote } from '../../src/support/errors.js';
import { parseWith } from '../../src/support/schema.js';
import { type Program, startChild } from './child.js';
import { asReply, type Greeting, greetingSchema, Lines, parseLine } from './protocol.js';

interface Waiter {
  readonly requests: readonly string[];
  readonly replies: Reply[];
  resolve(replies: Reply[]): void;
  reject(error: Error): void;
}

/** The wait is counted in ticks, so that time in which this process was busy is not held against the agent. */
const TICKS = 10;
const GRACE_MS = 1000;
/** More characters than this without a line end are no forgotten newline. */
const FLOOD = 10_000;
const GREETING = '{"protocol": 1, "frames": 1}';
const LOG_CURE =
  'Standard output is for the protocol alone: print logs on standard error (in Python, file=sys.stderr).';
const FLUSH_CURE =
  'Flush standard output after every line (in Python, print(…, flush=True)), or raise --timeout if it is only slow.';

/** A running command that has greeted. After its first fault it is killed, and every call rejects with that fault. */
export async function openChannel(command: string | Program, label: string, timeout: number) {
  const child = startChild(command);
  const lines = new Lines();
  const waiters: Waiter[] = [];
  let greeting: Greeting | undefined;
  let failure: Promise<Error> | undefined;
  let linesHeard = 0;
  let silentTicks = 0;
  /** Closed with nothing owed. An agent that answers twice falls behind, and its surplus may show only now. */
  let draining = false;
  let surplus: string | undefined;

  const clock = setInterval(
    () => {
      if (waiters.length > 0 && ++silentTicks > TICKS) timedOut();
    },
    (timeout * 1000) / TICKS,
  );

  /** What the agent owes now, in words. */
  function owed(): string {
    if (!greeting) return 'its greeting';
    const [waiter] = waiters;
    return waiter ? `its reply to ${clip(waiter.requests[waiter.replies.length])}` : 'the next request';
  }

  /** Stops the agent, and only then words the fault, so that all it wrote can be taken into account. */
  function fail(describe: () => string | InputError, graceMs = 0): void {
    if (failure) return;
    clearInterval(clock);
    failure = child.stop(graceMs).then(() => {
      const fault = describe();
      if (fault instanceof InputError) return fault;
      const stderr = child.stderr().replace(/^/gm, '  | ');
      return new Error(`${label} ${fault}${child.stderr() && `\nIts standard error ends:\n${stderr}`}`);
    });
    for (const waiter of waiters.splice(0)) failure.then(waiter.reject);
  }

  /** Closing its input tells an agent that holds its output in a buffer, which then comes out, from one that hangs. */
  function timedOut(): void {
    const [waited, unfinished, before] = [`timed out after ${timeout} s before ${owed()}`, lines.rest, linesHeard];
    fail(() => {
      if (unfinished.length > FLOOD) {
        const flood = `it printed ${grouped(unfinished.length)} characters with no line end, beginning ${clip(unfinished)}`;
        return `${waited}: ${flood}. ${LOG_CURE}`;
      }
      if (linesHeard > before) return `${waited}, and printed only once its input was closed. ${FLUSH_CURE}`;
      if (unfinished)
        return `${waited}: it printed ${clip(unfinished)} with no line end. End each value with a newline.`;
      const first = greeting ? '' : `It must first print a line such as ${GREETING}. `;
      return `${waited}. ${first}If it is slow, raise --timeout; otherwise it hangs, or it does not flush its output.`;
    }, GRACE_MS);
  }

  function exited(code: number | null, signal: string | null): void {
    const ending = `${signal ? `was killed by ${signal}` : `exited with code ${code}`} before ${owed()}`;
    fail(() => {
      // These two are the shell's codes for a command that it cannot find or cannot run.
      if (!greeting && (code === 126 || code === 127)) {
        return new InputError(`${label} cannot be started: ${quote(child.stderr(), 200)}; check the command and PATH`);
      }
      const unfinished = lines.rest && ` Its last output was ${clip(lines.rest)}.`;
      if (code === 0) return `${ending}. It must greet, then answer every request until its input ends.${unfinished}`;
      const retry = greeting ? 'Run the command by itself and type the request' : 'Run the command by itself';
      return `crashed: it ${ending}. ${retry} to find out why.${unfinished}`;
    });
  }

  function greet(line: string, value: unknown): void {
    if (!('protocol' in Object(value))) {
      fail(() => `printed ${clip(line)} where a greeting such as ${GREETING} was due. ${LOG_CURE}`);
      return;
    }
    greeting = parseWith(greetingSchema, value, `greeted with ${clip(line)}`);
    waiters.shift()?.resolve([]);
  }

  function receive(line: string, value: unknown): void {
    const [waiter] = waiters;
    const reply = asReply(value);
    if (!waiter) {
      if (reply !== undefined) surplus ??= line;
      fail(() => unasked(line));
    } else if (reply === undefined) {
      const fault = `printed ${clip(line)} as ${owed()}. A reply is {"heap": 0, "to": 2}, in whole numbers, or null.`;
      fail(() => `${fault} ${cureFor(line)}`);
    } else if (waiter.replies.push(reply) === waiter.requests.length) waiters.shift()?.resolve(waiter.replies);
  }

  child.process.stdout.on('data', (text: string) => {
    if (text.includes('\n')) linesHeard++;
    try {
      for (const line of failure && !draining ? [] : lines.push(text)) {
        silentTicks = 0;
        if (!failure || draining) (greeting ? receive : greet)(line, parseLine(line));
      }
    } catch (error) {
      fail(() =>
        error instanceof InputError ? error.message : `broke the protocol: ${messageOf(error)}. ${LOG_CURE}`,
      );
    }
  });
  child.process.on('close', exited);
  child.process.on('error', (error) => fail(() => `cannot be started: ${error.message}`));

  async function wait(requests: readonly string[]): Promise<Reply[]> {
    if (failure) {
      surplus = undefined;
      throw await failure;
    }
    if (waiters.length === 0) silentTicks = 0;
    clock.ref();
    if (requests.length > 0) child.process.stdin.write(`${requests.join('\n')}\n`);
    try {
      return await new Promise((resolve, reject) => waiters.push({ requests, replies: [], resolve, reject }));
    } finally {
      if (waiters.length === 0) clock.unref();
    }
  }

  await wait([]);
  return {
    greeting: greeting as Greeting,
    /** Sends all the requests at once. Calls may overlap, and are answered in order. */
    ask: async (requests: readonly string[]) => (requests.length > 0 ? wait(requests) : []),
    /** Rejects if the command gave more replies than it was asked for, and no call has said so. */
    async close() {
      draining ||= !failure && waiters.length === 0;
      fail(() => 'is closed', GRACE_MS);
      await failure;
      const line = surplus;
      surplus = undefined;
      if (line !== undefined) throw new Error(`${label} ${unasked(line)}`);
    },
  };
}

const unasked = (line: string) => `printed ${clip(line)} unasked. It must print one line for each request. ${LOG_CURE}`;

function cureFor(line: string): string {
  if (/^\s*(\{'|None)/.test(line)) return 'In Python, write it with json.dumps.';
  return /^\s*\{.*\b(NaN|Infinity)\b/.test(line) ? 'JSON has no NaN or Infinity; leave them out.' : LOG_CURE;
}

/** A line as it was printed, short of what a terminal would obey. JSON is hard to read with its quotes escaped. */
export function clip(line: string): string {
  const shown = line.length > 200 ? `${line.slice(0, 200)}…` : line;
  return line.trim() === '' ? 'an empty line' : `\`${shown.trim().replace(/\p{Cc}/gu, ' ')}\``;
}
