// The method `boxes`: proves a real-valued network as it is, or finds a board that it misplays.
import { type Board, MAX_BITS } from '../../../game/board.js';
import { plain } from '../../../model/kind.js';
import { type AnyNetwork, isNetwork } from '../../../model/recurrent/network.js';
import { runnerOf } from '../../../model/recurrent/play.js';
import { grouped, quote } from '../../../support/errors.js';
import { randomStream } from '../../../support/random.js';
import { type Meter, meter as newMeter, OverBudget, withinBudget } from '../../budget.js';
import type { Reason } from '../../reasons.js';
import type { Mastery } from '../../result.js';
import type { Findings, Scorer, Task } from '../../task.js';
import { forEach, provedAll, refutedOn } from '../findings.js';
import { countBoxes, FIRST_ATTEMPT, prove } from './prove.js';
import {
  drawOrbits,
  leaks,
  novelties,
  orbitsOf,
  type Search,
  shorten,
  strangers,
  variations,
  wideBoards,
} from './search.js';

export const BOXES: Scorer = {
  name: 'boxes',
  rank: ({ agent, family, anyWidth }) =>
    (isNetwork(agent.model) || agent.opaque) && (anyWidth || family.kind !== 'list') ? 2 : null,
  obstacle({ agent, family, anyWidth }) {
    if (!isNetwork(agent.model)) {
      return `agent ${quote(agent.name)} cannot be bounded, as ${agent.opaque ?? 'it is no unrounded recurrent network'}`;
    }
    return family.kind === 'list' && !anyWidth ? 'it needs --heaps N or --heaps any, not listed boards' : null;
  },
  run: boxes,
};

/** A cover with boxes of one radius, or a search for a misplayed board at one width. Each has a share of the budget. */
type Stage = { readonly share: number } & (
  | { readonly radius: number; readonly heaps: number | 'any' }
  | { readonly bits: number; boards(search: Search, suspects: readonly Board[]): Iterable<Board> }
);

/** Searches at up to this width try every size. */
const MAX_SEARCHED_BITS = 12;
const WIDTHS = [5, 8, 16, MAX_BITS];

/** What is quick and most often settles the matter comes first. */
function stagesFor(network: AnyNetwork, { solution, family, anyWidth }: Task, hasFallback: boolean): Stage[] {
  const isBitwise = 'column' in network;
  // Where moves split heaps, play leads to boards with more of them.
  const counts = family.kind === 'all' && !solution.rules.splits ? ['any' as const, family.heaps] : ['any' as const];
  const covers = (radius: number, share: number) =>
    isBitwise && !solution.byColumns
      ? []
      : counts.map((heaps, i) => ({ radius, heaps, share: i > 0 && hasFallback ? share / 10 : share }));
  const widths = anyWidth ? WIDTHS : [family.bits].filter((bits) => isBitwise && bits > 2);
  const wide = family.kind === 'list' ? [] : widths.map((bits) => ({ bits, boards: wideBoards, share: 0.1 }));
  const bits = family.bits;
  const search = (share: number, boards: (search: Search, suspects: readonly Board[]) => Iterable<Board>) =>
    anyWidth || bits > MAX_SEARCHED_BITS ? [] : [{ bits, boards, share }];
  const quick = [
    ...covers(FIRST_ATTEMPT.radius, 0.2),
    ...search(0.01, variations),
    ...search(0.05, (own, suspects) => leaks(own, [...orbitsOf(suspects), ...drawOrbits(own, 100, 1)], 20_000)),
    ...wide,
  ];
  // On a fixed number of heaps the next method has more to tell than a long search: it counts.
  if (hasFallback && family.kind === 'all' && !anyWidth) return [...quick, ...covers(0.1, 0.05).slice(0, 1)];
  return [
    ...quick,
    ...covers(0.1, 0.3),
    ...search(0.1, (own) => novelties(own, 0.25)),
    ...search(0.3, (own, suspects) => leaks(own, [...orbitsOf(suspects), ...drawOrbits(own, 1500, 3)], 200_000)),
    ...search(0.3, (own) => strangers(own, 0.25)),
    ...covers(0.04, 0.3),
  ];
}

/** A meter that also reports how far it has come. */
function watched(meter: Meter, report: (share: number) => void): Meter {
  let next = 0;
  return {
    ...meter,
    work(units) {
      meter.work(units);
      if (meter.spent() < next) return;
      next = meter.spent() + 5_000_000;
      report(meter.spent() / meter.maxWork);
    },
  };
}

async function boxes(task: Task, open: readonly Mastery[], hasFallback: boolean): Promise<Findings> {
  const { agent, solution, family, anyWidth, budget } = task;
  const network = plain(agent.model as AnyNetwork);
  const stages = stagesFor(network, task, hasFallback);
  const report = (done: number) => task.onProgress({ task: `${agent.name}: boxes`, done, total: 100 });
  let suspects: readonly Board[] = [];
  let reason: Reason = { kind: 'bitwiseRules' };
  for (const [index, stage] of stages.entries()) {
    const meter = watched(newMeter(Math.ceil(budget * stage.share)), (share) =>
      report(Math.floor((100 * (index + share)) / stages.length)),
    );
    const findings = await withinBudget(async () => {
      if ('boards' in stage) return refute(stage, meter);
      const found = prove(network, { ...stage, solution, bits: anyWidth ? 'any' : family.bits, patience: 4, meter });
      if ('kind' in found) {
        const certificate = { boxes: countBoxes(found), tolerance: found.tolerance };
        return provedAll(task, open, { method: 'boxes', proof: found, certificate });
      }
      [suspects, reason] = [found.suspects, { kind: 'boxesDoubt' }];
      return null;
    });
    if (findings instanceof OverBudget) {
      // The limit in its message is this stage's share.
      const limit = `it needs more than the budget of ${grouped(budget)} states allows`;
      if ('radius' in stage) reason = { kind: 'overBudget', method: 'boxes', limit };
    } else if (findings) {
      report(100);
      return findings;
    }
  }
  report(100);
  return forEach(open, 'boxes', () => ({ reasons: [reason] }));

  async function refute({ bits, boards }: Extract<Stage, { bits: number }>, meter: Meter): Promise<Findings | null> {
    const heaps = family.kind === 'all' ? family.heaps : 'any';
    const random = randomStream(task.seed, 'evaluation/boxes');
    const search: Search = { runner: runnerOf(network, bits), bits, solution, heaps, random, meter };
    for (const board of boards(search, suspects)) {
      const shortest =
        heaps === 'any' ? shorten({ ...search, meter: newMeter(Number.POSITIVE_INFINITY) }, board) : board;
      const findings = await refutedOn(task, open, 'boxes', [shortest, board], bits);
      if (findings) return findings;
      meter.work(meter.maxWork / 8);
    }
    return null;
  }
}
