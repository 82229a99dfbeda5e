# The search for AlphaZero's settings on random boards, on a seed that no other sweep reports.
title: Tuning AlphaZero on random boards
notes: One seed for each setting. A learning rate of 0.01, with the other two at their defaults, goes into random-boards.yaml.
seeds: [100]
settings: { method: alphazero, heaps: 6, bits: 4, steps: 800, tune: 200, cuts: false }
grid: { learningRate: [0.003, 0.01], window: [1, 8], weightDecay: [0, 0.0001] }
groups:
  - { name: product, settings: { cell: product } }
  - { name: bitwise, settings: { network: bitwise }, score: { proof: { bits: any } } }
score:
  accuracy: { heaps: [7, 100], samples: 2000 }
