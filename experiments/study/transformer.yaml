# Does a Transformer that is shown the winning moves keep playing them past its training size?
# python3 needs PyTorch and nimgym's Python package: see docs/python.md.
title: A Transformer past its training size
notes:
  - Like the supervised recurrent networks, it is told the winning moves and the nim-sum, has a curriculum of up to 12 heaps, and scores each heap's own moves. It reads one width.
  - It has no position encoding, since the order of heaps does not matter, and its illegal moves are masked.
  - Its settings are customary ones for a small Transformer, and were not tuned on this task.
seeds: 5
settings: { bits: 4, heaps: 12, steps: 12_000 }
train: [python3, ../../examples/sweep_transformer.py, train]
agent: [python3, ../../examples/sweep_transformer.py, serve]
score:
  accuracy: { heaps: [4, 8, 12, 13, 14, 16, 20, 100], samples: 500 }
  mastery:
    - { heaps: 20, method: sampled, only: [strong], samples: 2000 }
  proof: false
success: { heaps: 20, accuracy: 0.99 }
