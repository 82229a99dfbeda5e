import { isDeepStrictEqual } from 'node:util';
import { type Agent, type FrameAgent, hasMemory, type MemoryAgent } from '../src/agent/agent.js';
import { decide, decideAll, framesOf } from '../src/agent/decide.js';
import { fitted } from '../src/agent/fit.js';
import { asMove } from '../src/agent/guard.js';
import { isUnchanged, plainCopy } from '../src/agent/memory-key.js';
import { directOf } from '../src/agent/recheck.js';
import { applyMove, type Board, type History, isLegal, isOver, randomBoard, randomMove } from '../src/game/board.js';
import { describeFamily, type Family, type FamilySpec, randomStart } from '../src/game/family.js';
import { makeGame, makeMove } from '../src/game/notation.js';
import type { Ruleset, RulesSpec } from '../src/game/rules.js';
import { type RulesSetting, rulesSetting } from '../src/mastery/result.js';
import { checkInteger, checkOptions, grouped, InputError, quote, show } from '../src/support/errors.js';
import { type Random, randomStream, type Seed } from '../src/support/random.js';

export interface CheckAgentOptions {
  /** Default: 4 heaps of 3 bits, or the nearest that the agent reads. */
  readonly family?: FamilySpec;
  /** The game that the histories are from. Default: the agent's own, or else NIM. */
  readonly rules?: RulesSpec;
  /** Histories to ask about. Default 500. */
  readonly samples?: number;
  readonly seed?: Seed;
}

/** The checks that an agent passed. They rest on a sample, so they prove nothing. */
export interface AgentReport extends RulesSetting {
  readonly agent: string;
  readonly family: string;
  readonly histories: number;
  readonly checks: readonly { readonly check: string; readonly outcome: string }[];
}

/** Histories hold at most this many boards, and a sample at most this many heaps in all. */
const MAX_BOARDS = 12;
const MAX_CELLS = 20_000_000;

/** Asks `agent` about random histories, and rejects with an error that names the first breach of its contract. */
export async function checkAgent(given: Agent, options: CheckAgentOptions = {}): Promise<AgentReport> {
  checkOptions('checkAgent', options, { family: 1, rules: 1, samples: 1, seed: 1 });
  const direct = directOf(given);
  const small = { heaps: direct.heaps ?? Math.min(4, direct.maxHeaps ?? 4), bits: Math.min(3, direct.bits ?? 3) };
  const { agent, rules, family } = fitted(direct, options.family ?? small, options.rules);
  const random = randomStream(options.seed ?? 0, 'check-agent');
  const histories = drawHistories(family, rules, checkInteger('samples', options.samples ?? 500, 1, 1_000_000), random);
  const checks: AgentReport['checks'][number][] = [];
  const passed = (check: string, outcome: string) => checks.push({ check, outcome });

  if (hasMemory(agent)) {
    for (const history of histories) checkMemory(agent, history);
    passed('memory', 'plain data that observe leaves unchanged');
  } else if (agent.frames !== null) checkInteger(`the frames of ${quote(agent.name)}`, agent.frames, 1);

  const answers: string[] = [];
  let legal = 0;
  for (const history of histories) {
    const reply = await askOnce(agent, history);
    if (isLegal(history[history.length - 1], reply, rules)) legal++;
    answers.push(makeMove(reply));
  }
  passed('replies', `well formed; ${grouped(legal)} of ${grouped(histories.length)} are legal moves`);

  for (const i of random.shuffle([...histories.keys()])) {
    const again = makeMove(await askOnce(agent, histories[i]));
    if (again === answers[i]) continue;
    const cure = 'Take the best move rather than a sampled one, and keep no state between calls.';
    throw fault(agent, `is not deterministic: it answered ${answers[i]}, and later ${again}`, histories[i], cure);
  }
  passed('determinism', 'the same answers in another order');

  if (!hasMemory(agent)) {
    if (agent.moveBatch) passed('batches', await checkBatches(agent, histories, answers));
    // This comes last: a program may well exit on a history that is longer than it asked for.
    if (agent.frames !== null) passed('frames', await checkFrames(agent, histories, answers));
  }
  return {
    agent: agent.name,
    family: describeFamily(family),
    ...rulesSetting(given, rules, family.bits),
    histories: histories.length,
    checks,
  };
}

function fault(agent: Agent, what: string, history: History, cure: string): Error {
  return new Error(`agent ${quote(agent.name)} ${what}, on ${makeGame(history)}. ${cure}`);
}

/** Every stage of some random games, in the order of play, so that state kept between calls is first in step. */
function drawHistories(family: Family, rules: Ruleset, samples: number, random: Random): History[] {
  const histories: History[] = [];
  for (let cells = 0; histories.length < samples && cells < MAX_CELLS; ) {
    let board =
      family.kind === 'any' ? randomBoard(1 + random.below(12), family.bits, random) : randomStart(family, random);
    const game: Board[] = [];
    // A start with no move costs its share too, so that a family of them ends the loop.
    if (isOver(board, rules)) cells += board.length + 16;
    while (!isOver(board, rules) && game.length < MAX_BOARDS && histories.length < samples) {
      game.push(board);
      histories.push(game.slice());
      cells += game.length * board.length;
      board = applyMove(board, randomMove(board, random, rules) ?? { heap: 0, to: 0 });
    }
  }
  if (histories.length > 0) return histories;
  throw new InputError(`rules ${quote(rules.name)} leave no move on the boards drawn from ${describeFamily(family)}`);
}

async function askOnce(agent: Agent, history: History) {
  const copy = structuredClone(history);
  const answer = (await decide(agent, copy)) ?? null;
  if (!isDeepStrictEqual(copy, history))
    throw fault(agent, 'changed the boards that it was given', history, 'Copy them first.');
  const reply = asMove(answer);
  if (reply !== undefined) return reply;
  throw fault(agent, `answered ${show(answer)}`, history, 'A reply is {heap, to}, in whole numbers, or null.');
}

function checkMemory(agent: MemoryAgent, history: History): void {
  let memory = agent.start;
  for (const [i, board] of history.entries()) {
    const before = plainCopy(memory, () => `the memory of agent ${quote(agent.name)}`);
    const seen = agent.observe(memory, board.slice(), (history.length - 1 - i) % 2 === 0);
    if (!isUnchanged(memory, before)) {
      throw fault(agent, 'changed its memory in place', history.slice(0, i + 1), 'Return a new value from observe.');
    }
    memory = seen.memory;
  }
}

async function checkBatches(agent: FrameAgent, histories: History[], answers: string[]): Promise<string> {
  for (const size of [histories.length, 7, 1]) {
    for (let from = 0; from < Math.min(histories.length, 20 * size); from += size) {
      const replies = await decideAll(agent, structuredClone(histories.slice(from, from + size)));
      const wrong = replies.findIndex((reply, i) => makeMove(reply) !== answers[from + i]);
      if (wrong < 0) continue;
      const what = `answered ${makeMove(replies[wrong])} in a batch and ${answers[from + wrong]} alone`;
      throw fault(agent, what, histories[from + wrong], 'Look for padding, ordering or batch statistics.');
    }
  }
  return 'equal to single calls';
}

/**
 * Hands the agent more boards than it declared. One that counts from the front, as `[board] = history` does, is
 * within its rights, and then answers as it does to the first boards alone.
 */
async function checkFrames(agent: FrameAgent, histories: History[], answers: string[]): Promise<string> {
  const frames = agent.frames as number;
  const longer = [...histories.keys()].filter((i) => framesOf(agent, histories[i]) !== histories[i]);
  if (longer.length === 0) return 'not tested: no history is longer than it declares';
  let differs: { history: History; what: string } | undefined;
  let fromFront = true;
  for (const i of longer) {
    let whole: string;
    try {
      whole = makeMove((await agent.move(structuredClone(histories[i]))) ?? null);
    } catch {
      return 'not tested: it fails on more boards than it declares, and is never given more';
    }
    const what = `declares frames: ${frames}, but answered ${answers[i]} with that many boards and ${whole} with all`;
    if (whole !== answers[i]) differs ??= { history: histories[i], what };
    fromFront &&= whole === makeMove(await askOnce(agent, histories[i].slice(0, frames)));
    if (differs && !fromFront) throw fault(agent, differs.what, differs.history, 'Declare more frames, or null.');
  }
  return `it reads ${frames} ${frames === 1 ? 'board' : 'boards'}, as it declares`;
}
