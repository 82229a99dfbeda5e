import { dirname, parse } from 'node:path';
import type { Agent, Awaitable } from '../../src/agent/agent.js';
import { decide } from '../../src/agent/decide.js';
import { atWidth, familyFor, inGame } from '../../src/agent/fit.js';
import { directOf } from '../../src/agent/recheck.js';
import type { Board } from '../../src/game/board.js';
import { checkFamily, type Family, largestSize } from '../../src/game/family.js';
import { makeBoard } from '../../src/game/notation.js';
import { promptOf } from '../../src/game/prompt.js';
import { checkRules, parseRules, type Ruleset, type RulesSpec } from '../../src/game/rules.js';
import { parseBoards } from '../../src/io/boards.js';
import { readText } from '../../src/io/files.js';
import { provenance } from '../../src/io/provenance.js';
import { type BoardRecord, parseRecords } from '../../src/io/records.js';
import { loadRules } from '../../src/io/rules.js';
import { type Answer, type GradeResult, gradeOf, type Outcome, outcomeOf } from '../../src/mastery/grading.js';
import { rulesSetting } from '../../src/mastery/result.js';
import { solutionOf } from '../../src/solution/solution.js';
import { checkInteger, checkOptions, InputError, show } from '../../src/support/errors.js';
import { groupsOf } from '../../src/support/lists.js';
import type { OnProgress } from '../../src/support/progress.js';
import { lineFigure } from '../output/chart.js';
import { writeFigure } from '../output/figure.js';
import { ends } from '../output/table.js';
import { answerIn, openLog } from './answers.js';

export interface GradeOptions {
  /** The boards, or a file of them. Those with no winning move are not asked, and duplicates count once. */
  readonly boards?: readonly Board[] | string;
  readonly header?: boolean;
  readonly bits?: number;
  /** Default: the game that the files name, or else the agent's own, or else NIM. */
  readonly rules?: RulesSpec;
  /** How often each board is asked. Default 1. */
  readonly repeats?: number;
  /** How many calls may be under way at once. Default 1. */
  readonly concurrency?: number;
  /** A CSV file that gets each answer as it comes, and from which a stopped run goes on. The figure goes beside it. */
  readonly out?: string;
  /** In place of a player: a file of answers that were collected elsewhere. */
  readonly answers?: string;
  /** The player's name, and the file that it came from. `out` is refused if it holds another player's answers. */
  readonly name?: string;
  readonly file?: string;
  readonly onProgress?: OnProgress;
}

/** A function from a prompt to a reply in words. */
export type TextPlayer = (prompt: string) => Awaitable<string>;

/** Asks about each board, and tells `record` each answer as it comes. */
export type Asker = (
  boards: readonly Board[],
  rules: Ruleset,
  record: (index: number, answer: Answer) => void,
) => Awaitable<void>;

/** Asks a player about exactly the listed winning boards. It may be random, slow or costly; there is no verdict. */
export async function grade(player: Agent | TextPlayer | null, options: GradeOptions): Promise<GradeResult> {
  const inWords = typeof player === 'function';
  return gradeWith({ name: player?.name || undefined, inWords, agent: inWords ? null : player }, options, (agent) => {
    if (!player) return null;
    async function ask(board: Board, rules: Ruleset): Promise<Answer> {
      if (agent) return { move: await decide(directOf(agent), [board.slice()]) };
      const reply = await (player as TextPlayer)(promptOf(board, rules));
      if (typeof reply === 'string') return { reply };
      throw new InputError(`the player answered a prompt with ${show(reply)}, which is not text`);
    }
    return async (boards, rules, record) => {
      const [queue, errors] = [boards.entries(), [] as unknown[]];
      // After a failure no call is begun, and those under way are still recorded.
      async function work(): Promise<void> {
        for (const [index, board] of queue) if (errors.length === 0) record(index, await ask(board, rules));
      }
      await Promise.all(
        Array.from({ length: options.concurrency ?? 1 }, () => work().catch((error) => errors.push(error))),
      );
      if (errors.length > 0) throw errors[0];
    };
  });
}

/** `grade`, for a player that is asked in some other way. `askerOf` is handed the agent as it plays these boards. */
export async function gradeWith(
  player: { readonly name?: string; readonly inWords: boolean; readonly agent?: Agent | null },
  options: GradeOptions,
  askerOf: (agent?: Agent) => Asker | null,
): Promise<GradeResult> {
  const known = { boards: 1, header: 1, bits: 1, rules: 1, repeats: 1, concurrency: 1, out: 1, answers: 1 } as const;
  checkOptions('grade', options, { ...known, name: 1, file: 1, onProgress: 1 });
  const { out, answers, name = player.name ?? answers ?? 'unnamed', onProgress } = options;
  const repeats = checkInteger('repeats', options.repeats ?? 1, 1, 100_000);
  checkInteger('concurrency', options.concurrency ?? 1, 1, 1000);
  const { boards, collected, stated } = readInput(options);
  const asked = await loadRules(options.rules ?? stated());
  const game = player.agent ? inGame(player.agent, asked) : { agent: undefined, rules: checkRules(asked) };
  const spec = { boards, bits: options.bits };
  const family = (game.agent ? familyFor(game.agent, spec) : checkFamily(spec)) as Family & { kind: 'list' };
  const asker = askerOf(game.agent && atWidth(game.agent, family.bits));
  if (!asker === !collected) throw new InputError('give either a player or a file of answers');
  const solution = solutionOf(game.rules, family.bits, largestSize(family));
  const setting = rulesSetting(player.agent ?? {}, game.rules, family.bits);
  const graded = family.boards.filter(solution.isItem).map((board) => ({ board, outcomes: [] as Outcome[] }));
  if (graded.length === 0) throw new InputError('no listed board has a winning move, so there is nothing to ask');

  const { modelHash } = provenance(options.file);
  const log =
    asker && out ? openLog(out, modelHash ? `${name} ${modelHash}` : name, setting.rules, player.inWords) : null;
  const byBoard = new Map(graded.map(({ board, outcomes }) => [board.join(), outcomes]));
  let reused = 0;
  for (const row of collected ?? log?.rows ?? []) {
    const outcomes = byBoard.get(row.board.join());
    if (!outcomes || (asker && outcomes.length === repeats)) continue;
    outcomes.push(outcomeOf(solution, row.board, answerIn(row)));
    reused++;
  }
  const open = graded.flatMap((one) => new Array<typeof one>(asker ? repeats - one.outcomes.length : 0).fill(one));
  let done = 0;
  await asker?.(
    open.map(({ board }) => board),
    game.rules,
    (index, answer) => {
      const { board, outcomes } = open[index];
      outcomes.push(outcomeOf(solution, board, answer));
      log?.add(board, answer, outcomes[outcomes.length - 1]);
      onProgress?.({ task: `${name}: grading`, done: ++done, total: open.length });
    },
  );
  const unanswered = graded.find(({ outcomes }) => outcomes.length === 0);
  if (unanswered) throw new InputError(`${answers} has no answer for the listed board ${makeBoard(unanswered.board)}`);

  const byHeaps = groupsOf(graded, ({ board }) => board.length)
    .map((alike) => ({ heaps: alike[0].board.length, ...gradeOf(solution, alike) }))
    .sort((a, b) => a.heaps - b.heaps);
  const skipped = String(family.boards.length - graded.length);
  const result = { agent: name, ...setting, ...gradeOf(solution, graded), skipped, reused: String(reused), byHeaps };
  if (out) await writeFigure(dirname(out), gradeFigure(parse(out).name, result));
  return result;
}

/** The boards, the collected answers, and the game that their files name. */
function readInput({ boards: given, header, answers }: GradeOptions) {
  const collected = answers === undefined ? undefined : parseRecords(readText(answers), answers);
  if (collected === null) throw new InputError(`${answers} needs the columns board and reply, or board and move`);
  const text = typeof given === 'string' ? readText(given) : '';
  const listed = parseRecords(text, String(given));
  const boardsIn = (rows?: BoardRecord[] | null) => rows?.map(({ board }) => board);
  const boards =
    typeof given === 'string'
      ? (boardsIn(listed) ?? parseBoards(text, given, { header }))
      : (given ?? boardsIn(collected));
  if (!boards) throw new InputError('name the boards: --boards FILE');
  function stated(): string | undefined {
    const games = new Set([listed ?? [], collected ?? []].flat().map(({ fields }) => String(fields.rules || '')));
    const [game, other] = [...games].filter(Boolean);
    // A stored file never runs code, so it cannot name a module.
    if (other === undefined && (game === undefined || parseRules(game))) return game;
    throw new InputError(
      `the boards are of ${other ? 'several games' : `the game ${show(game)}`}; name it with --rules`,
    );
  }
  return { boards, collected, stated };
}

/** The score by heap count, beside chance, in files named after `stem`. */
function gradeFigure(stem: string, { agent, rules, byHeaps }: GradeResult) {
  const counts = byHeaps.map(({ heaps }) => heaps);
  const domain = [counts[0] - 0.5, Math.max(...counts) + 0.5];
  return lineFigure({
    name: `${stem}-by-heaps`,
    title: 'Winning moves by heap count',
    caption: `${agent} on the listed winning boards, under the rules ${rules}, with 95% intervals.`,
    data: byHeaps.map(({ interval, ...row }) => ({ ...row, ...ends(interval) })),
    x: { field: 'heaps', title: 'Heaps', domain, ticks: counts.length <= 12 ? counts : undefined },
    y: { field: 'score', title: 'Share of answers that win', scale: 'share' },
    note: 'Chance is a uniform legal move.',
  });
}
