import type { Bidder } from '../../../agent/agent.js';
import { isBitwise } from '../../../model/bitwise.js';
import { MAX_MACHINE_ENTRIES, type Machine } from '../../../model/machine.js';
import { tabulate } from '../../../model/tabulate.js';
import { grouped, quote } from '../../../support/errors.js';
import { meter as newMeter, OverBudget, withinBudget } from '../../budget.js';
import { countItems } from '../../counts.js';
import { wouldRefute } from '../../items.js';
import type { Reason } from '../../reasons.js';
import type { Mastery } from '../../result.js';
import type { Counts, Findings, Scorer, Task } from '../../task.js';
import { forEach, provedAll, realFailures } from '../findings.js';
import { closureOf, scanOf } from './lockstep.js';
import { type Faults, findFaults, originsOf, type Question } from './prover.js';

/** A machine that tracks the nim-sum has at least 2^B states of 2^B rows each. */
export const MAX_PROVED_BITS = Math.log2(MAX_MACHINE_ENTRIES) / 2;

const isFiniteState = ({ agent: { bidder } }: Task): boolean => bidder !== undefined && bidder.finite !== false;

export const AUTOMATON: Scorer = {
  name: 'automaton',
  rank: (task) => (isFiniteState(task) && task.family.kind !== 'list' && !isBitwise(task.agent.model) ? 1 : null),
  obstacle(task) {
    if (!isFiniteState(task)) {
      return `agent ${quote(task.agent.name)} is not a finite machine, as replay, a rounded network and a machine file are`;
    }
    if (task.family.kind === 'list') return 'it needs --heaps N or --heaps any, not listed boards';
    return task.family.bits > MAX_PROVED_BITS ? `its limit is ${MAX_PROVED_BITS} bits` : null;
  },
  run: automaton,
};

/** The tables, and every pair of a state and a summary that a scan from the first state reaches. */
export interface TableProof {
  readonly kind: 'table';
  readonly machine: Machine;
  closure(): ReturnType<typeof closureOf>;
}

/** Proves or refutes strong mastery on the agent's own tables, and passes on what follows for the other two. */
export async function automaton(task: Task, open: readonly Mastery[]): Promise<Findings> {
  const { agent, solution, family, role, budget } = task;
  const heaps = family.kind === 'all' ? family.heaps : 'any';
  const { splits } = solution.rules;
  const progress = { task: `${agent.name}: automaton search`, total: 1 };
  task.onProgress({ ...progress, done: 0 });

  const faults: Faults[] = [];
  let afresh = true;
  let proof: TableProof | undefined;
  const gaveUp = await withinBudget(() => {
    const entries = Math.min(budget, MAX_MACHINE_ENTRIES);
    const machine = tabulate(agent.bidder as Bidder, family.bits, entries);
    if (!machine) throw new OverBudget(`its tables need more than ${grouped(entries)} entries`);
    // The second player meets only boards that a move leads to, which the scan can tell unless heaps split.
    const withUnreached = role !== 'second' || splits;
    // A split adds a heap, so a proof must then cover every heap count, while the starts give the surest witnesses.
    for (const count of new Set([heaps, splits ? 'any' : heaps] as const)) {
      if (faults.some(({ board }) => board)) break;
      const question: Question = { machine, solution, heaps: count, withUnreached, meter: newMeter(budget) };
      const origins = originsOf(question);
      afresh = origins.length === 1;
      for (const [i, origin] of origins.entries()) {
        faults[i] = {};
        question.meter.scoped(() =>
          findFaults(question, origin, faults[i], afresh && !splits ? newMeter(budget) : null),
        );
      }
    }
    const scan = () => scanOf(machine, solution, machine.start, Number.POSITIVE_INFINITY, newMeter(budget));
    proof = { kind: 'table', machine, closure: () => closureOf(scan()) };
  });
  const suspects = faults.flatMap(({ board }) => (board ? [board] : [])).sort((a, b) => a.length - b.length);
  const failures = await realFailures(task, suspects, afresh);
  task.onProgress({ ...progress, done: 1 });

  const method = 'automaton';
  if (!gaveUp && suspects.length === 0) return provedAll(task, open, { method, proof });
  return forEach(open, method, (mastery) => {
    const failure = failures.find((game) => wouldRefute(task, game, mastery));
    const counts = mastery === 'strong' ? countsOf(faults[0]?.count) : undefined;
    const reason = explain(mastery, Boolean(failure), Boolean(counts));
    return { failure, counts, reasons: reason ? [reason] : [] };
  });

  function countsOf(failed?: bigint): Counts | undefined {
    if (failed === undefined || heaps === 'any') return undefined;
    const total = countItems(solution, heaps, family.bits, role, 'strong');
    return total === undefined ? undefined : { passed: total - failed, total };
  }

  function explain(mastery: Mastery, isRefuted: boolean, isCounted: boolean): Reason | null {
    if (gaveUp && !isRefuted) return { kind: 'overBudget', method, limit: gaveUp.message };
    if (failures.length === 0) return { kind: 'noGame' };
    if (!isRefuted) return { kind: 'leftOpen', method, mastery };
    if (heaps === 'any') return gaveUp || !afresh ? { kind: 'notFewest' } : null;
    const cause = mastery !== 'strong' ? 'mastery' : splits ? 'split' : afresh ? 'budget' : 'carry';
    return isCounted ? null : { kind: 'uncounted', cause };
  }
}
