// `--bits any`: one verdict for every width, and so for any number of leading zero bits.
import { bitsFor } from '../../game/board.js';
import { MAX_BITS } from '../../game/rules.js';
import { investigate } from '../methods.js';
import type { Mastery } from '../result.js';
import type { Findings, Task } from '../task.js';
import { bitwise, taskAt } from './bitwise.js';

/** How many of the narrowest widths are searched one by one when the proof fails without a witness. */
const WIDTHS = 4;

export async function everyWidth(task: Task, open: readonly Mastery[]): Promise<Findings> {
  const findings = await bitwise(task, open);
  const { family } = task;
  const least = family.kind === 'list' ? bitsFor(family.boards.flat()) : 1;
  for (let bits = least; bits < least + WIDTHS && bits <= MAX_BITS; bits++) {
    if (Object.values(findings).some(({ proved, failure }) => proved || failure)) break;
    const narrow = taskAt({ ...task, budget: Math.ceil(task.budget / WIDTHS) }, bits);
    const found = await investigate(narrow, family.kind === 'list' ? 'auto' : 'automaton', open);
    for (const name of open) {
      const { failure, foundBy, method } = found[name] ?? {};
      if (failure) findings[name] = { method: 'automaton', failure, bits, foundBy: foundBy ?? method };
    }
  }
  return findings;
}
