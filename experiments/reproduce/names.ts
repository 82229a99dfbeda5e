// Imports nothing, so that `reproduce --list` starts at once.

export const REPRODUCTIONS = {
  trace: "The paper's 17-token trace, its two feed tables, and a page that steps through any game",
  circuits: "Depth, layers, gates and state bits of the threshold networks, beside the paper's bounds",
  barrier: 'An MLP, recurrent networks and the controllers on the boards (2, b1…bm), where play needs a parity',
  bounds: 'The one-head bound, noisy outcomes and bounded changes, beside what can be measured of them',
  restoration: 'Experiment 1: learning to restore from one frame or two',
  seeds: "Experiment 1's two-frame network on five seeds: its plateau and its masteries",
  shootout: 'Experiment 2: shootouts with exact and learned rollout heads, beside their theory',
  headline: "nimgym's own result: self-play training and its proofs",
} as const;

export type ReproductionName = keyof typeof REPRODUCTIONS;

export const SCALES = ['quick', 'paper'] as const;
export type Scale = (typeof SCALES)[number];
