# Do the standard cells get there by self-play with four times the budget of cells.yaml?
title: Self-play with 40 million tokens
notes:
  - The self-play recipe was tuned for the product cell and for none of these, so a failure here is one of that recipe and budget.
seeds: 5
settings: { method: self-play, bits: 4, tokens: 40_000_000, steps: 1_000_000 }
groups:
  - { name: elman, settings: { cell: elman, units: 41 } }
  - { name: gru, settings: { cell: gru, units: 32 } }
  - { name: lstm, settings: { cell: lstm, units: 29 } }
score:
  accuracy: { heaps: [8, 20, 100, 1000, 10_000], samples: 500 }
  mastery:
    - { heaps: 20, method: sampled, only: [strong], samples: 2000 }
  proof: false
success: { heaps: 10_000, accuracy: 0.99 }
