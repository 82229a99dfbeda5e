// Why stabilising matters: one network before and after it, along a board that repeats one size.
import { makeBoard } from '../../../src/game/notation.js';
import { ACTIVATIONS } from '../../../src/model/recurrent/activations.js';
import { movesOf, type Network, shownUnits, startOf } from '../../../src/model/recurrent/network.js';
import { runnerOf } from '../../../src/model/recurrent/play.js';
import type { Solution } from '../../../src/solution/solution.js';
import { counted } from '../../../src/support/errors.js';
import { lineFigure } from '../../output/chart.js';
import type { Figure } from '../../output/figure.js';

/** The board of one heap of `first` and then `count` of `size`. */
interface Repeat {
  readonly first: number;
  readonly size: number;
  readonly count: number;
}

/** The search tries sizes below `SIZES`. A mistake sooner than `FEWEST` repeats is no drift. */
const [SIZES, FEWEST] = [16, 8];
/** Short boards are tried first, since most drifts show on those. */
const LIMITS = [64, 512, 4096];
/** Each point has this many times the heaps of the one before. */
const SPACING = 1.15;

/** Reads the board a heap at a time, and yields after each repeat that leaves it winning. */
function* scan(network: Network, solution: Solution, { first, size, count }: Repeat) {
  const runner = runnerOf(network, network.bits);
  runner.state.set(runner.start);
  runner.step(first);
  for (let repeats = 1, summary = solution.add(0, first); repeats <= count; repeats++) {
    runner.step(size);
    summary = solution.add(summary, size);
    const wins = (from: number, to: number, rest = 0) =>
      solution.rules.allows(from, to, rest) && solution.wins(summary, from, to, rest);
    if (!solution.isLost(summary)) yield { repeats, summary, runner, wins };
  }
}

/** The shortest such board on which the network errs after playing the shorter ones well. */
function firstDrift(network: Network, solution: Solution): Repeat | null {
  const sizes = [...new Array(Math.min(SIZES, 2 ** network.bits)).keys()];
  let found = null as Repeat | null;
  for (const limit of LIMITS) {
    for (const [first, size] of sizes.flatMap((first) => sizes.map((size) => [first, size]))) {
      if (solution.rules.count(first) === 0) continue;
      for (const { repeats, runner, wins } of scan(network, solution, { first, size, count: found?.count ?? limit })) {
        runner.latch();
        const [one, other] = [first, size].map((from) => ({ from, ...runner.bid(from) }));
        const { from, to, rest } = other.score > one.score ? other : one;
        if (wins(from, to, rest)) continue;
        if (repeats >= FEWEST) found = { first, size, count: repeats };
        break;
      }
    }
    if (found) break;
  }
  return found;
}

/** The head's equations, since a player gives only each heap's largest logit. */
function logitsOf({ head, layers, tokens }: Network, state: readonly number[], size: number): number[] {
  const top = state.slice(-startOf(layers[layers.length - 1]).length).slice(0, shownUnits(layers));
  return head.reduce(
    (inputs, { weight, bias, activation, slope = 0 }) =>
      weight
        .map((row, j) => row.reduce((sum, factor, i) => sum + factor * inputs[i], bias[j]))
        .map((sum) => (activation ? ACTIVATIONS[activation].at(sum, slope) : sum)),
    [...top, ...tokens[size]],
  );
}

/** The state and the margin at spaced lengths of the board, all with the summary that it has at `repeat`. */
function course(network: Network, solution: Solution, repeat: Repeat) {
  const { first, size, count } = repeat;
  const wanted = solution.summaryOf([first, ...new Array(count).fill(size)]);
  const points: { heaps: number; state: number[]; margin: number }[] = [];
  const longer = { first, size, count: Math.max(999, 10 * count) };
  for (const { repeats, summary, runner, wins } of scan(network, solution, longer)) {
    if (summary !== wanted || (repeats !== count && repeats < SPACING * ((points.at(-1)?.heaps ?? 1) - 1))) continue;
    const state = runner.units.map((at) => runner.state[at]);
    const bids = [first, size].flatMap((from) => {
      const logits = logitsOf(network, state, from);
      return movesOf(network).map(({ to, rest }, i) => ({ logit: logits[i], isRight: wins(from, to, rest) }));
    });
    const best = (isRight: boolean) => Math.max(...bids.flatMap((bid) => (bid.isRight === isRight ? bid.logit : [])));
    points.push({ heaps: repeats + 1, state, margin: best(true) - best(false) });
  }
  return points;
}

/** Null if no such board shows a drift. `position` is the agent's row in the table, which names the files. */
export function driftFigure(
  agent: string,
  position: number,
  networks: Record<'before' | 'after', Network>,
  solution: Solution,
): Figure | null {
  const repeat = firstDrift(networks.before, solution);
  if (!repeat) return null;
  const [before, after] = [networks.before, networks.after].map((network) => course(network, solution, repeat));
  const both = Object.entries({ before, after });
  const board = makeBoard([repeat.first, ...new Array(repeat.count).fill(repeat.size)], 4);
  const slip = after.find(({ margin }) => !(margin > 0));
  const states = both.flatMap(([when, points]) =>
    points.flatMap(({ heaps, state }) =>
      state.map((value, unit) => ({ panel: `State ${when} stabilising`, line: 'each unit', unit, heaps, value })),
    ),
  );
  const margins = both.flatMap(([when, points]) =>
    points.flatMap(({ heaps, margin }) => [
      { panel: `Margin ${when} stabilising`, line: 'decision boundary', unit: null, heaps, value: 0 },
      { panel: `Margin ${when} stabilising`, line: 'margin', unit: null, heaps, value: margin },
    ]),
  );
  return lineFigure({
    name: `drift-${position}`,
    title: `The states of ${agent}, before and after stabilising`,
    caption:
      `The network reads a heap of ${repeat.first} and then heaps of ${repeat.size}, and is shown at lengths where the same moves win. ` +
      'Its margin is its largest logit for a winning move less its largest for any other, so below 0 it errs. ' +
      `Before stabilising, its state drifts across that boundary at ${board}. ` +
      (slip
        ? `Afterwards it errs too, at ${counted(slip.heaps, 'heap')}.`
        : 'Afterwards it does not at any length shown.'),
    note: `The board is one heap of ${repeat.first}, then heaps of ${repeat.size}. Margin: the best winning logit less the best other one.`,
    data: [...states, ...margins],
    x: { field: 'heaps', title: 'heaps read', scale: 'log', ticks: [1, 10, 100, 1000, 10_000] },
    y: { field: 'value', title: '' },
    series: 'line',
    detail: 'unit',
    panel: { field: 'panel', own: 'y' },
    bare: true,
  });
}
