import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { execAgent } from '../../../agents/external/exec.js';
import { loadAgent, withAgent } from '../../../agents/load.js';
import { make } from '../../../envs/index.js';
import { mastery } from '../../../src/mastery/mastery.js';
import { expectRefusal, MAIN, nimgym, scratch } from '../../helpers.js';
import { isRunning, program } from './programs.js';

const family = { boards: [[1, 3, 5]] };
const score = (argument, options = {}, spec = family) => withAgent(argument, options, (agent) => mastery(agent, spec));

describe('a served agent', () => {
  test.each([
    ['two-frame', { heaps: 3, bits: 3 }],
    ['random', { boards: [[2, 2, 3, 3]] }],
    ['board-storage', { boards: [[1, 2, 2]] }],
  ])('%s scores as it does directly', async (name, spec) => {
    const direct = await score(name, {}, spec);
    const served = await score(`exec:"${process.execPath}" "${MAIN}" serve ${name}`, {}, spec);
    expect(served.feed).toBe(direct.feed);
    for (const key of ['strong', 'weak', 'restoration']) {
      const { verdict, method, passed, total } = direct[key];
      expect(served[key]).toMatchObject({ verdict, method, passed, total });
    }
  });

  test('answers up to a bad request, which it refuses by line', async () => {
    const input = '{"history": [[3,5,6],[3,4,6]]}\r\n\n{"history": [[0]]}\n{"history": [[-1]]}';
    const { stdout, stderr, exitCode } = await nimgym(['serve', 'two-frame'], { input });
    expect(stdout.split('\n')).toEqual(['{"protocol":1,"frames":2}', '{"heap":0,"to":2}', 'null']);
    expect([exitCode, stderr]).toEqual([2, 'nimgym: line 4, board 1, cell 1: "-1" is negative']);
  });
});

test('no request is sent twice before the final check, and none holds more than the declared frames', async () => {
  const log = join(scratch(), 'log');
  const logging = program({
    before: `log = open(${JSON.stringify(log)}, "w", buffering=1)`,
    greeting: { protocol: 1, frames: 2 },
    each: 'log.write(line); say({**first(board), "value": 0.5})',
  });
  const requests = () => readFileSync(log, 'utf8').trim().split('\n');
  await withAgent(logging, {}, async (agent) => {
    const wide = [Array.from({ length: 100 }, () => 1)];
    const overlapping = await Promise.all([agent.move(wide), agent.moveBatch([[[0, 2]], wide]), agent.move([[0, 2]])]);
    expect(overlapping.flat().map(({ heap }) => heap)).toEqual([0, 1, 0, 1]);
    const { assumes } = await mastery({ ...agent, recheck: undefined }, family);
    expect(assumes[0]).toMatch(/last 2 boards/);
    const asked = requests();
    expect(new Set(asked).size).toBe(asked.length);
    expect(Math.max(...asked.map((line) => JSON.parse(line).history.length))).toBe(2);
    await agent.recheck();
    expect(requests().slice(asked.length).sort()).toEqual(asked.toSorted());
    expect(requests().slice(asked.length)).not.toEqual(asked);
  });
});

test('requests are pipelined: an agent may read ahead before it answers', async () => {
  const paired = program({ each: 'count % 2 and (say(None), say(first(board)))' });
  const replies = await withAgent(paired, {}, (agent) => agent.moveBatch([[[1]], [[2]]]));
  expect(replies).toEqual([null, { heap: 0, to: 0 }]);
});

test.each([
  [
    'crashes',
    { each: 'say(None); 1 / (3 - count)' },
    /crashed: it exited with code 1 before .*\| {1,2}ZeroDivisionError/s,
  ],
  ['crashes at once', { before: 'import no_such_module' }, /before its greeting.*no_such_module/s],
  ['is killed', { each: 'os.kill(os.getpid(), 9)' }, /SIGKILL|code 137/],
  ['answers once', { each: 'say(None); break' }, /exited with code 0 .* answer every request/],
  ['logs first', { before: 'print("Loading…")' }, /printed `Loading…` where a greeting .* standard error/],
  [
    'logs later',
    { each: 'print("thinking"); say(None)' },
    /printed `thinking` as its reply to `\{"history".* standard error/,
  ],
  ['answers twice', { each: 'print("null\\nnull", flush=True)' }, /unasked/],
  ['is a reply ahead at the end', { after: 'say(None)' }, /printed `null` unasked/],
  ['prints a dict', { each: 'print(first(board), flush=True)' }, /json\.dumps/],
  ['adds a NaN', { each: 'say({"heap": 0, "to": 0, "value": float("nan")})' }, /JSON has no NaN/],
  ['answers an action number', { each: 'say(3)' }, /printed `3`.* A reply is/],
  ['answers in strings', { each: 'say({"heap": "0", "to": 0})' }, /whole numbers/],
  ['speaks another protocol', { greeting: { protocol: 2, frames: 1 } }, /speaks protocol 1/],
  ['declares no frames', { greeting: { protocol: 1 } }, /frames: must be the number of boards/],
  [
    'answers at random',
    { each: 'say(random.choice([None, first(board)]))' },
    /not deterministic.*defined for deterministic/,
  ],
])('an agent that %s gets an error and no score', async (_, parts, message) => {
  await expect(score(program(parts))).rejects.toThrow(message);
});

test('a log line after the last request spoils no score', async () => {
  const [quiet, parting] = await Promise.all([score(program({})), score(program({ after: 'print("done")' }))]);
  expect(parting.strong).toEqual(quiet.strong);
});

/** Puts the clock of the time-outs in the test's hands, so that a busy machine cannot change the outcome. */
function stopClock() {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
}

test.each([
  ['hangs', 'say(None); time.sleep(600)', /timed out after 5 s before its reply to .*--timeout/],
  ['forgets to flush', 'print("null", flush=count == 0)', /only once its input was closed\. Flush/],
  ['forgets the newline', 'print("null\\nnull", end="", flush=True); time.sleep(600)', /`null` with no line end/],
  [
    'floods its output',
    'print("null\\n" + "." * 20000, end="")\n    while True: print("." * 99, end="", flush=True); time.sleep(0.01)',
    /with no line end(?!.*Flush)/,
  ],
])('an agent that %s times out, with the cause', async (_, each, message) => {
  stopClock();
  const agent = await loadAgent(program({ each }), { timeout: 5 });
  await agent.move([[1]]);
  const reply = agent.move([[2]]);
  vi.advanceTimersByTime(6000);
  await expect(reply).rejects.toThrow(message);
});

test('the wait covers the greeting, and not the time in which nothing is asked', async () => {
  stopClock();
  const silent = execAgent('sleep 600', 5);
  const agent = execAgent(program({}).slice('exec:'.length), 7);
  vi.advanceTimersByTime(6000);
  await expect(silent).rejects.toThrow(/before its greeting\. It must first print/);
  const { move, close } = await agent;
  vi.advanceTimersByTime(60_000);
  expect(await move([[1]])).toEqual({ heap: 0, to: 0 });
  await close();
});

test('a flood on standard error does no harm, and an illegal move is only a wrong move', async () => {
  const flood = await score(program({ each: 'sys.stderr.write("x" * 200000); say(first(board))' }));
  expect(flood.strong).toEqual((await score(program({}))).strong);
  expect((await score(program({ each: 'say({"heap": -1, "to": 99})' }))).strong.passed).toBe('0');
});

test('a greeting may name the agent and limit what it reads', async () => {
  const narrow = program({ greeting: { protocol: 1, frames: 1, name: 'narrow', bits: 2 } });
  await expect(score(narrow)).rejects.toThrow(/"narrow" does not fit .* reads 2 bits/);
});

test('it can be the opponent in an environment', async () => {
  const opponent = await loadAgent(program({}));
  const env = make('Nim-v0', { family, opponent, role: 'second' });
  await env.resetAsync();
  expect((await env.stepAsync({ heap: 1, to: 0 })).reward).toBe(-1);
  await opponent.close();
  await expect(opponent.move([[9]])).rejects.toThrow(/is closed/);
});

test('a command that cannot start is bad input', async () => {
  await expectRefusal(['check', 'exec:nimgym-no-such-program'], /cannot be started: .*not found/);
  await expect(loadAgent('exec: ')).rejects.toThrow(/needs a command/);
  await expect(loadAgent('replay', { timeout: 0 })).rejects.toThrow(/timeout must be/);
});

describe('no process outlives the command', () => {
  /** It starts a helper, ignores polite signals and the end of its input, and records both process ids. */
  function stubborn(each) {
    const file = join(scratch(), 'pids');
    const before = [
      'import signal; [signal.signal(s, signal.SIG_IGN) for s in (2, 15)]',
      `open("${file}~", "w").write(json.dumps([os.getpid(), subprocess.Popen(["sleep", "600"]).pid]))`,
      `os.rename("${file}~", "${file}")`,
    ].join('\n');
    const running = () => JSON.parse(readFileSync(file, 'utf8')).filter(isRunning);
    return { argument: program({ before, each, after: 'time.sleep(600)' }), file, running };
  }
  const eventually = (check) => vi.waitFor(check, { timeout: 60_000 });

  test.each([
    ['a score', 'say(None)'],
    ['a crash', 'os._exit(3)'],
  ])('after %s', async (_, each) => {
    const { argument, running } = stubborn(each);
    await score(argument).catch(() => {});
    await eventually(() => expect(running()).toEqual([]));
  });

  test.each(['SIGINT', 'SIGTERM', 'SIGKILL'])('after %s', async (signal) => {
    const { argument, file, running } = stubborn('time.sleep(600)');
    const command = nimgym(['mastery', argument, '--board', '3', '--timeout', '600']);
    await eventually(() => expect(existsSync(file) && running().length).toBe(2));
    command.kill(signal);
    expect((await command).signal).toBe(signal);
    await eventually(() => expect(running()).toEqual([]));
  });
});
