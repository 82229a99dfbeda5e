// The automaton method for a bitwise machine, at one width or at all of them.

import { MAX_BITS } from '../../../game/rules.js';
import { type BitwiseMachine, isBitwise } from '../../../model/bitwise.js';
import { plain } from '../../../model/kind.js';
import { type Meter, meter as newMeter, OverBudget, withinBudget } from '../../budget.js';
import type { Reason } from '../../reasons.js';
import type { Mastery } from '../../result.js';
import type { Findings, Scorer, Task } from '../../task.js';
import { automaton, MAX_PROVED_BITS } from '../automaton/automaton.js';
import { forEach, provedAll, refutedOn } from '../findings.js';
import { closureOf, suspicion } from './proof.js';
import { builtSuspects, FEW_HEAPS, narrowestError } from './suspects.js';

type Count = number | 'any';

export const BITWISE: Scorer = {
  name: 'automaton',
  rank: ({ agent, family, anyWidth }) => (isBitwise(agent.model) && (anyWidth || family.kind !== 'list') ? 1 : null),
  obstacle: () => null,
  run: bitwise,
};

/** The tables, and every kind of column that boards have. The readings of one heap and of two close over those. */
export interface BitwiseProof {
  readonly kind: 'bitwise';
  readonly machine: BitwiseMachine;
  closure(): ReturnType<typeof closureOf>;
}

async function bitwise(task: Task, open: readonly Mastery[]): Promise<Findings> {
  const { solution, family, budget } = task;
  const machine = plain(task.agent.model as BitwiseMachine);
  const bits = task.anyWidth ? 'any' : family.bits;
  const shapes = family.kind === 'list' ? new Set(family.boards.map((board) => board.length)) : [family.heaps];
  const doubt = solution.byColumns
    ? await withinBudget(() => doubtAbout(machine, shapes, bits, newMeter(budget)))
    : ({ kind: 'bitwiseRules' } as const);
  if (doubt === null) {
    const proof: BitwiseProof = { kind: 'bitwise', machine, closure: () => closureOf(machine, newMeter(budget)) };
    return provedAll(task, open, { method: 'automaton', proof });
  }
  // Where its tables fit, the prover of one width is complete, and counts the failures.
  if (bits !== 'any' && bits <= MAX_PROVED_BITS) {
    const findings = await automaton(task, open);
    if (Object.values(findings).some(({ proved, failure }) => proved || failure)) return findings;
  }
  const canSearch = solution.byColumns && family.kind !== 'list';
  const found = canSearch && (await withinBudget(() => refute(task, open, family.heaps, newMeter(budget))));
  if (found && !(found instanceof OverBudget)) return found;
  const reason: Reason =
    doubt instanceof OverBudget ? { kind: 'overBudget', method: 'automaton', limit: doubt.message } : doubt;
  return forEach(open, 'automaton', () => ({ reasons: [reason] }));
}

/** Null if the machine is proved on boards of each of these heap counts, and otherwise where the proof fails. */
function doubtAbout(machine: BitwiseMachine, shapes: Iterable<Count>, bits: Count, meter: Meter): Reason | null {
  const general = meter.scoped(() => suspicion(machine, 'any', bits, meter));
  if (general === null) return null;
  for (const heaps of shapes) {
    const isFew = heaps !== 'any' && heaps <= FEW_HEAPS;
    const own = heaps === 'any' ? general : meter.scoped(() => suspicion(machine, heaps, bits, meter));
    if (own === null || (isFew && narrowestError(machine, heaps, bits, meter) === null)) continue;
    return { kind: 'bitwiseDoubt', ...own };
  }
  return null;
}

/** The findings from the first suspect on which the agent itself is seen to go wrong; null if there is none. */
async function refute(task: Task, open: readonly Mastery[], heaps: Count, meter: Meter): Promise<Findings | null> {
  const machine = plain(task.agent.model as BitwiseMachine);
  const bits = task.anyWidth ? 'any' : task.family.bits;
  /** The machine is perfect on fewer heaps than this. */
  let fewest = 1;
  function* suspects() {
    for (let few = 1; few <= FEW_HEAPS; few++) {
      if (heaps !== 'any' && heaps !== few) continue;
      try {
        const error = narrowestError(machine, few, bits, newMeter(task.budget / 10));
        if (error) yield error;
        else if (fewest === few) fewest++;
      } catch (error) {
        if (!(error instanceof OverBudget)) throw error;
        break;
      }
    }
    yield* builtSuspects(machine, heaps, bits, meter);
  }
  for (const { board, bits: width } of suspects()) {
    if (width > MAX_BITS) continue;
    meter.work(10 * board.length * width);
    const findings = await refutedOn(task, open, 'automaton', [board], width, fewest);
    if (findings) return findings;
  }
  return null;
}
