import type { Controller } from '../../src/agent/controller.js';

const start = { acc: 0, prev: 0, valid: false };

/** Reports each board's nim-sum and its XOR with the one before. It never moves. */
export const summaryController: Controller<typeof start> = {
  name: 'summary',
  protocol: 'single',
  start,
  step({ acc, prev, valid }, token) {
    if (token === 'RESET') return { state: start, output: null };
    if (token !== 'SEP') return { state: { acc: acc ^ token, prev, valid }, output: null };
    return { state: { acc: 0, prev: acc, valid: true }, output: { summary: acc, diff: valid ? prev ^ acc : null } };
  },
  stateBits: (_heaps, bits) => 2 * bits + 1,
};
