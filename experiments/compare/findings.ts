// What the results allow to be said. Each sentence is chosen by a verdict or a count, and none is written in advance.
import { makeBoard } from '../../src/game/notation.js';
import { MASTERIES, type Score, type Verdict } from '../../src/mastery/result.js';
import { percentText, scoreText, sentence } from '../../src/mastery/text.js';
import { counted } from '../../src/support/errors.js';
import type { ComparedAgent } from './score.js';

/** Follows a learner's name, since a claim about a rounded network is not one about the network before rounding. */
export function kindOf({ learned, training }: ComparedAgent): string {
  if (!learned) return '';
  return training?.rounded ? ' (a trained network, rounded to a finite machine)' : ' (a trained network)';
}

/** A learner that is proved on every board leads, and then the other learners: they are what a reader came for. */
export function byProminence(a: ComparedAgent, b: ComparedAgent): number {
  const rank = ({ learned, everyBoard }: ComparedAgent) => (learned ? 1 + Number(everyBoard?.verdict === 'proved') : 0);
  return rank(b) - rank(a);
}

/** What is known about one agent, in a few sentences that follow its name. */
export function findingsOf(result: ComparedAgent): string[] {
  const { everyBoard, rules, agentRules, otherRules, accuracyError, policyError } = result;
  const claims = [
    ...(everyBoard?.verdict === 'proved'
      ? [
          `strong mastery is proved for every number of heaps and every heap size${despite(result)}: it never misses a winning move`,
        ]
      : [strongClaim(result), everyHeapCountClaim(result), everyBoard && widthClaim(everyBoard)]),
    lesserClaims(result),
    accuracyClaim(result),
    accuracyError &&
      `it failed on boards of ${counted(accuracyError.heaps, 'heap')}, and has no scores from there on: ${accuracyError.message}`,
    policyError && `its policy and values were not scored: ${policyError}`,
    otherRules && `it was made for other rules (${agentRules}) than those that it is scored under (${rules})`,
  ];
  const trusted = result.assumes.length > 0 && 'this rests on the assumptions listed with its scores';
  return [...claims, trusted].flatMap((claim) => (claim ? sentence(claim) : []));
}

function despite({ trainedHeaps, training }: ComparedAgent): string {
  const width = training ? ` of ${counted(training.config.bits, 'bit')}` : '';
  return trainedHeaps ? `, though it trained on at most ${counted(trainedHeaps[1], 'heap')}${width}` : '';
}

function widthClaim({ witness }: Score): string {
  if (!witness) return 'a proof for every width was tried and not reached';
  const board = makeBoard(witness.history[witness.history.length - 1], 8);
  return `it does not master every width: it fails on ${board}, read as heaps of ${counted(witness.bits as number, 'bit')}`;
}

function strongClaim({ strong, family, role }: ComparedAgent): string {
  const where = `${family.description}${role === 'both' ? '' : `, playing ${role}`}`;
  switch (strong.verdict) {
    case 'proved':
      return `strong mastery is proved on ${where}: in those games it never misses a winning move`;
    case 'refuted':
      return `strong mastery is refuted: ${shortfall(strong)}`;
    case 'unrefuted':
      return `strong mastery is not proved; it made no mistake on ${counted(Number(strong.total), 'sampled board')}`;
    case 'undecided':
      return 'strong mastery is neither proved nor refuted';
    case 'vacuous':
      return `on ${where} it never meets a winning board, so strong mastery says nothing`;
  }
}

function shortfall(score: Score): string {
  if (score.score === null) return 'it misses a winning move in at least one game';
  if (score.method !== 'sampled') return `it can be relied on for ${scoreText(score)} of the winning boards`;
  if (score.score === 1)
    return 'it passed the whole random sample, but a further search found a board that it gets wrong';
  return `it found a winning move on ${scoreText(score)} of ${counted(Number(score.total), 'sampled board')}`;
}

/** Whether the family hides a mistake that other heap counts show. */
export const failsBeyond = ({ strong, everyHeapCount }: ComparedAgent): boolean =>
  !strong.witness && Boolean(everyHeapCount?.witness);

function everyHeapCountClaim(result: ComparedAgent): string | null {
  const { everyHeapCount: score, everyHeapCountError: error, strong, family, role, trainedHeaps } = result;
  const training = trainedHeaps && `it trained on at most ${counted(trainedHeaps[1], 'heap')}`;
  if (error && error !== result.accuracyError?.message) {
    return `it has no verdict on any number of heaps, since it failed there: ${error}`;
  }
  if (!score || strong.witness) return null;
  if (family.heaps === 'any' && role === 'both') return score.verdict === 'proved' ? training : null;
  if (score.witness) {
    const board = score.witness.history[score.witness.history.length - 1];
    return `on any number of heaps it is refuted: it errs on ${makeBoard(board, 8)}, a board of ${counted(board.length, 'heap')}`;
  }
  if (score.verdict !== 'proved') return `on any number of heaps it is ${standing(score)}`;
  return `that is also proved for every number of heaps of ${counted(family.bits, 'bit')}${training ? `, though ${training}` : ''}`;
}

const STANDING: Partial<Record<Verdict, string>> = {
  unrefuted: 'unrefuted, which is no proof',
  vacuous: 'vacuous here',
};
const standing = ({ verdict }: Score) => STANDING[verdict] ?? verdict;

/** Says something only where weak or restoration mastery stands otherwise than strong mastery. */
function lesserClaims(result: ComparedAgent): string {
  return MASTERIES.filter((name) => result[name].verdict !== result.strong.verdict)
    .map((name) => `${name} mastery is ${standing(result[name])}`)
    .join('; ');
}

/** The heap count at which the accuracy curve has a mistake on a start of the family that the verdict missed. */
export function refutedByCurve({ accuracy, strong, family, role }: ComparedAgent): number | undefined {
  if (strong.verdict === 'refuted' || role === 'second') return undefined;
  const inFamily = accuracy.filter(({ heaps }) => family.heaps === 'any' || family.heaps === heaps);
  return inFamily.find(({ passed, total }) => passed < total)?.heaps;
}

/** The accuracy curve is a second sample, which may show what the table's did not. */
function accuracyClaim(result: ComparedAgent): string | null {
  const { accuracy, strong, learned } = result;
  const misses = accuracy.filter(({ passed, total }) => passed < total);
  const last = accuracy.at(-1);
  // A perfect sample would only take away from a known mistake.
  if (!last || (strong.verdict === 'refuted' && !learned) || (failsBeyond(result) && misses.length === 0)) return null;
  const longest = `${last.rate === 1 ? 'all' : `${percentText(last.rate)} of`} ${counted(last.total, 'random board')} of ${counted(last.heaps, 'heap')}`;
  if (strong.verdict === 'refuted' || (misses.length === 0 && strong.verdict !== 'proved')) {
    return `it found a winning move on ${longest}`;
  }
  if (misses.length === 0) return null;
  const refutedAt = refutedByCurve(result);
  const first = refutedAt
    ? `the sample behind the accuracy figure does refute it, at ${counted(refutedAt, 'heap')}`
    : `in the accuracy figure its first mistakes are at ${counted(misses[0].heaps, 'heap')}`;
  return `${first}, and it found a winning move on ${longest}`;
}
