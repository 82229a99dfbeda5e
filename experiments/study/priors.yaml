# Which priors matter? Each group takes one away from the default supervised GRU, or from the default self-play learner.
title: Priors, taken away one at a time
notes:
  - The self-play recipe was tuned for the product cell with all its priors. No setting was tuned again after a prior was taken away.
seeds: 10
settings: { method: supervised, bits: 4, tokens: 10_000_000, steps: 1_000_000 }
groups:
  - { name: gru }
  - { name: gru without curriculum, settings: { curriculum: false } }
  - { name: gru without latch, settings: { readout: stream } }
  - { name: gru without summary loss, settings: { summaryLoss: 0 } }
  - { name: gru without noise, settings: { noise: 0 } }
  - { name: self-play, settings: { method: self-play } }
  - { name: self-play without curriculum, settings: { method: self-play, curriculum: false } }
  - { name: self-play without noise, settings: { method: self-play, noise: 0 } }
score:
  accuracy: { heaps: [8, 20, 100, 1000, 10_000], samples: 500 }
  mastery:
    - { heaps: 20, method: sampled, only: [strong], samples: 2000 }
  proof: true
success: { heaps: 10_000, accuracy: 0.99 }
