// Every value that is copied from Riis's paper (doi:10.5281/zenodo.23289503) or its interactive edition.

export const PUBLISHED_TRACE = {
  tokens: 'RESET 3 4 6 SEP 3 4 6 SEP 2 4 1 SEP 2 4 1 SEP',
  stateBits: 25,
  /** Each register after each of the 17 tokens. The table there leaves out `sig`. */
  registers: {
    mode: 'scan scan scan scan replay replay replay replay scan scan scan scan replay replay replay replay scan',
    acc: '0 3 7 1 0 0 0 0 0 2 6 7 0 0 0 0 0',
    prev: '0 0 0 0 1 1 1 1 1 1 1 1 7 7 7 7 7',
    valid: 'false false false false true true true true true true true true true true true true true',
    idx: '0 0 0 0 0 1 2 3 0 0 0 0 0 1 2 3 0',
    candidate: '- - - - - 0→2 0→2 0→2 - - - - - - 1→3 1→3 -',
    fallback: '- - - - - 0→2 0→2 0→2 - - - - - 0→1 0→1 0→1 -',
  },
  outputs: { 5: 'summary 1, no diff', 9: 'move 0→2', 13: 'summary 7, diff 6', 17: 'move 1→3' },
  game: '3,4,6 2,4,6 2,4,1',
  /** The summary and the difference of each board that is fed. */
  feeds: {
    decision: [
      [1, null],
      [7, 6],
    ],
    'post-move': [
      [1, null],
      [0, 1],
      [7, 7],
    ],
  },
} as const;

/** Upper bounds. The paper gives none for board storage. */
export const PUBLISHED_BOUNDS: Readonly<Record<string, { depth: number; layers: number } | undefined>> = {
  'replay-net': { depth: 8, layers: 18 },
  'two-frame-net': { depth: 20, layers: 42 },
  'head-policy': { depth: 17, layers: 36 },
  readout: { depth: 19, layers: 40 },
  'shootout-tick': { depth: 34, layers: 70 },
};

/** The worked values of the one-head bound, at B = 4, and of the formula for noisy outcomes. */
export const PUBLISHED_THEOREMS = { oneHead: 2 / 15, noise: { epsilon: 0.01, steps: 50, survival: 0.682 } };

/** N = 20, B = 4, 10^6 examples, one seed. */
export const PUBLISHED_RESTORATION = {
  /** Test accuracy by epoch. At epoch 200 it is given as at least 0.99993. */
  twoFrame: { 1: 0.209, 23: 0.538, 45: 0.876, 67: 0.989, 178: 0.99998 } as Readonly<Record<number, number | undefined>>,
  twoFrameFinalAtLeast: 0.99993,
  oneFrame: { from: 0.075, to: 0.081 },
  plateau: 0.54,
  /** The two-frame network's errors on 100,000 test examples, by epoch. */
  errors: {
    23: { errors: 46_206, lowestBitOnly: 46_204 },
    45: { errors: 12_437, lowestBitOnly: 12_437 },
    178: { errors: 2, lowestBitOnly: 2 },
  } as Readonly<Record<number, { errors: number; lowestBitOnly: number } | undefined>>,
};

/** N = 20, B = 4, 2,000 test boards, one seed. The scores are the same for learned and exact heads. */
export const PUBLISHED_SHOOTOUT = {
  oneHead: { rollouts: 1, accuracy: 0.768, recall: 0.536 },
  allHeads: { rollouts: 2.87, accuracy: 1, recall: 1 },
  /** The share of boards on which each learned head's rollout has the exact head's winner. */
  agreement: [1, 1, 0.7345, 0.74],
};
