// The scores that the reinforcement-learning literature reports: how good a policy and its values are on average.
import { type Agent, type FrameAgent, readsOneBoard } from '../../agent/agent.js';
import { predictAll } from '../../agent/decide.js';
import { isOver, randomBoard } from '../../game/board.js';
import { type FamilySpec, randomStart } from '../../game/family.js';
import { checkOptions, grouped, InputError, parseChoice, quote } from '../../support/errors.js';
import { randomStream } from '../../support/random.js';
import { OverBudget, withinBudget } from '../budget.js';
import { withinCalls } from '../calls.js';
import { assumptionsOf } from '../evidence.js';
import { clopperPearson } from '../interval.js';
import { type MasteryOptions, SHARED_OPTIONS, settingOf, taskOf } from '../mastery.js';
import { exactObstacle } from '../methods/exact/exact.js';
import type { Interval, Setting } from '../result.js';
import type { Task } from '../task.js';
import { assumptionLines, intervalText, percentText, sentence, tableLines } from '../text.js';
import { enumerate } from './enumerate.js';
import { sample } from './sample.js';
import { boardsAtOnce, newTally, type Tally, tallyBoards } from './tally.js';

export const ACCURACY_METHODS = ['auto', 'exact', 'sampled'] as const;

export interface AccuracyOptions extends Omit<MasteryOptions, 'method' | 'only' | 'samples'> {
  /** Default `auto`: enumeration if it fits the budget, and otherwise a sample. */
  readonly method?: (typeof ACCURACY_METHODS)[number];
  /** The winning boards in a sample, and the lost ones; default 10,000 of each. */
  readonly samples?: number;
}

/** Each is a share of the unfinished boards on which the agent can be to move, but for `win`. */
export const ACCURACY_MEANINGS = {
  move: 'winning boards on which its move wins',
  mass: 'mean probability on winning moves, over winning boards',
  valueWinning: 'winning boards whose value is above 0',
  valueLost: 'lost boards whose value is below 0',
  win: 'chance that play drawn from its policy beats the hardest opponent',
} as const;

type Key = keyof typeof ACCURACY_MEANINGS;

/** A score is null if there is no board to count, if it needs values and there are none, or, for `win`, in a sample. */
export interface AccuracyResult extends Setting, Readonly<Record<Key, number | null>> {
  /** For listed boards: how many of them are winning, and the two scores on those very boards. */
  readonly starts: { readonly winning: string; readonly move: number | null; readonly mass: number | null } | null;
  readonly method: 'exact' | 'sampled';
  /** The boards that were counted, as decimal strings. */
  readonly boards: { readonly winning: string; readonly lost: string };
  /** False if no reply had a policy, so that each move stood for one. */
  readonly hasPolicy: boolean;
  /** The 95% intervals of a sample. */
  readonly intervals: Readonly<Record<Exclude<Key, 'win'>, Interval | null>> | null;
  /** How a sample's boards were drawn: `uniform`, or else in words. */
  readonly distribution: string | null;
  /** Why enumeration was passed over, and what was cut. */
  readonly reason: string | null;
}

/** Refuses at once, and without asking the agent anything, what `accuracy` would refuse in its options. */
export function checkAccuracy(given: Agent, spec: FamilySpec, options: AccuracyOptions = {}) {
  checkOptions('accuracy', options, SHARED_OPTIONS);
  if ((spec?.bits as unknown) === 'any')
    throw new InputError('accuracy counts boards, so it needs one width: give --bits B');
  const task = taskOf(given, spec, options);
  const { agent } = task;
  if (!readsOneBoard(agent)) {
    throw new InputError(
      `accuracy is defined for an agent that reads one board (frames: 1), and agent ${quote(agent.name)} reads more; score it with mastery`,
    );
  }
  const method = parseChoice('method', options.method ?? 'auto', ACCURACY_METHODS);
  const obstacle = exactObstacle(task);
  if (obstacle && method === 'exact') throw new InputError(`method exact does not apply: ${obstacle}`);
  return { task: { ...task, agent }, method, obstacle };
}

/** Scores the moves, the policy and the values of an agent that reads one board. The caller closes the agent. */
export async function accuracy(given: Agent, spec: FamilySpec, options: AccuracyOptions = {}): Promise<AccuracyResult> {
  const { task, method, obstacle } = checkAccuracy(given, spec, options);
  const { maxCalls, ...rest } = options;
  if (maxCalls !== undefined)
    return withinCalls(task, maxCalls, (agent, own) => accuracy(agent, spec, { ...rest, ...own }));
  const tally = newTally();
  const win = method === 'sampled' || obstacle ? undefined : await withinBudget(() => enumerate(task, tally));
  const passedOver = win instanceof OverBudget ? win.message : method === 'auto' ? obstacle : null;
  if (passedOver && method === 'exact') throw new InputError(`method exact does not apply: ${passedOver}`);
  const isExact = win === null || typeof win === 'number';
  const drawn = isExact ? null : await sample(task, tally);
  const reasons = [...(passedOver ? [`it was not enumerated: ${passedOver}`] : []), ...(drawn?.reasons ?? [])];
  const { winning, lost, hasPolicy, hasValue } = tally;
  const starts = await onStarts(task);
  return {
    ...(settingOf(task, given, await assumptionsOf(task.agent, given, false)) as Setting),
    starts,
    method: isExact ? 'exact' : 'sampled',
    move: share(tally.moves, winning),
    mass: share(tally.mass, winning),
    valueWinning: hasValue ? share(tally.valuedWinning, winning) : null,
    valueLost: hasValue ? share(tally.valuedLost, lost) : null,
    win: isExact ? win : null,
    boards: { winning: String(winning), lost: String(lost) },
    hasPolicy,
    intervals: drawn && intervalsOf(tally),
    distribution: drawn?.distribution ?? null,
    reason: reasons.length > 0 ? reasons.join('; ') : null,
  };
}

const share = (count: number, total: number) => (total > 0 ? count / total : null);

/** A start is one among all the boards below it, so the other scores say next to nothing about it. */
async function onStarts(task: Task & { readonly agent: FrameAgent }): Promise<AccuracyResult['starts']> {
  const { family, solution } = task;
  if (family.kind !== 'list') return null;
  const [boards, tally] = [family.boards.filter(solution.isItem), newTally()];
  const batch = boardsAtOnce(family);
  for (let done = 0; done < boards.length; done += batch)
    await tallyBoards(task, boards.slice(done, done + batch), tally);
  return {
    winning: String(tally.winning),
    move: share(tally.moves, tally.winning),
    mass: share(tally.mass, tally.winning),
  };
}

function intervalsOf(tally: Tally): AccuracyResult['intervals'] {
  const { winning, lost, hasPolicy, hasValue } = tally;
  const binomial = (count: number, total: number) => (total > 0 ? clopperPearson(count, total) : null);
  // Hoeffding's bound holds for a mean of any numbers from 0 to 1.
  const [mass, radius] = [tally.mass / winning, Math.sqrt(Math.log(2 / 0.05) / (2 * winning))];
  const move = binomial(tally.moves, winning);
  return {
    move,
    mass: move && hasPolicy ? [Math.max(0, mass - radius), Math.min(1, mass + radius)] : move,
    valueWinning: hasValue ? binomial(tally.valuedWinning, winning) : null,
    valueLost: hasValue ? binomial(tally.valuedLost, lost) : null,
  };
}

/** Whether `accuracy` has more to say of this agent than mastery has: a policy or a value, on a start of the family. */
export async function hasPredictions(
  given: Agent,
  spec: FamilySpec,
  options: Pick<AccuracyOptions, 'rules'> = {},
): Promise<boolean> {
  const { agent, family, solution } = taskOf(given, spec, options);
  if (!readsOneBoard(agent)) return false;
  const random = randomStream(0, 'evaluation/predictions');
  const starts = Array.from({ length: 16 }, () =>
    family.kind === 'any' ? randomBoard(3, family.bits, random) : randomStart(family, random),
  );
  const open = starts.flatMap((start) => (isOver(start, solution.rules) ? [] : [[start]]));
  const replies = await predictAll(agent, open.slice(0, 4));
  return replies.some((reply) => (reply?.policy ?? reply?.value ?? null) !== null);
}

/** The result as the command prints it. */
export function accuracyLines(result: AccuracyResult): string[] {
  const { starts, method, boards, intervals, distribution, reason } = result;
  function row(name: string, score: number | null, meaning: string, interval?: Interval | null): string[] {
    const range = intervals ? [interval ? intervalText(interval) : '–'] : [];
    return [name, score === null ? '–' : percentText(score), ...range, meaning];
  }
  const listed = `on the listed boards themselves (${grouped(Number(starts?.winning))} winning)`;
  const rows = [
    ['score', 'share', ...(intervals ? ['95% interval'] : []), 'meaning'],
    ...(starts ? (['move', 'mass'] as const).map((key) => row(`starts.${key}`, starts[key], `${key} ${listed}`)) : []),
    ...(Object.keys(ACCURACY_MEANINGS) as Key[]).map((key) =>
      row(key, result[key], ACCURACY_MEANINGS[key], key === 'win' ? null : intervals?.[key]),
    ),
  ];
  const counted = `${grouped(BigInt(boards.winning))} winning and ${grouped(BigInt(boards.lost))} lost boards`;
  const notes = [
    method === 'exact' ? `enumerated: all ${counted}` : `sampled: ${counted}, so win is not known`,
    distribution !== null && distribution !== 'uniform' && `distribution: ${distribution}`,
    ...(reason?.split('; ') ?? []),
    !result.hasPolicy && 'it gives no policy, so its move has all the probability',
    result.valueWinning === null && result.valueLost === null && 'it gives no values',
  ];
  const sentences = notes.flatMap((note) => (note ? sentence(note) : []));
  return [...tableLines(result, rows), '', ...sentences, ...assumptionLines(result)];
}
