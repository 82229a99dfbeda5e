# Our two default learners on the boards of Zhou and Riis (arXiv:2205.12787), with every position enumerated.
title: The boards of Zhou and Riis
notes:
  - The self-play recipe was tuned for the product cell. The supervised learner is a GRU, so the two rows differ in both method and cell.
seeds: 10
settings: { bits: 4, tokens: 10_000_000, steps: 1_000_000 }
grid: { method: [self-play, supervised] }
score:
  accuracy: { heaps: [7], samples: 1000 }
  mastery:
    - { name: 5 heaps, boards: [[1, 3, 5, 7, 9]], method: exact }
    - { name: 6 heaps, boards: [[1, 3, 5, 7, 9, 11]], method: exact }
    - { name: 7 heaps, boards: [[1, 3, 5, 7, 9, 11, 13]], method: exact }
  proof: true
