# Which cells master NIM, and how far past their training size? Units are set so that, within a method, the
# parameter counts are within 1% of the GRU's.
title: Cells, supervised and by self-play
notes:
  - The self-play recipe was tuned for the product cell, which also has its own kind of noise, so the comparison of cells favours it.
  - Supervised runs are told the winning moves and the nim-sum, and train on up to 12 heaps. Self-play is told who wins, and trains on up to 8.
seeds: 10
settings: { bits: 4, tokens: 10_000_000, steps: 1_000_000 }
groups:
  - { name: supervised elman, settings: { method: supervised, cell: elman, units: 44 } }
  - { name: supervised gru, settings: { method: supervised, cell: gru, units: 32 } }
  - { name: supervised lstm, settings: { method: supervised, cell: lstm, units: 29 } }
  - { name: supervised product, settings: { method: supervised, cell: product, units: 39 } }
  - { name: self-play elman, settings: { method: self-play, cell: elman, units: 41 } }
  - { name: self-play gru, settings: { method: self-play, cell: gru, units: 32 } }
  - { name: self-play lstm, settings: { method: self-play, cell: lstm, units: 29 } }
  - { name: self-play product, settings: { method: self-play, cell: product, units: 37 } }
score:
  accuracy: { heaps: [8, 20, 100, 1000, 10_000], samples: 500 }
  mastery:
    - { heaps: 20, method: sampled, only: [strong], samples: 2000 }
  proof: true
success: { heaps: 10_000, accuracy: 0.99 }
