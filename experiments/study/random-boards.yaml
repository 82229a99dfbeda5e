# Algorithm against network again, with games from random boards of 4 bits in place of the one start.
title: Algorithm against network on random boards
notes:
  - AlphaZero has no curriculum, and starts from uniform boards of its most heaps and of one fewer. Lookahead self-play has its curriculum, which was tuned for the product cell and the bitwise network.
  - Zhou and Riis's LSTM is left out, because an iteration of AlphaZero on random boards takes it over ten times as long as from the start (1,3,5,7,9).
seeds: 5
settings: { bits: 4, method: self-play }
groups:
  - name: alphazero product
    settings:
      <<: &alphazero { method: alphazero, heaps: 6, learningRate: 0.01, cuts: false, steps: 1600 }
      cell: product
      tune: 400
  - {
      name: alphazero bitwise,
      settings: { <<: *alphazero, network: bitwise, tune: 400 },
      score: { proof: { bits: any } },
    }
  - { name: lookahead product, settings: { cell: product } }
  - { name: lookahead bitwise, settings: { network: bitwise }, score: { proof: { bits: any } } }
score:
  accuracy: { heaps: [20, 100], samples: 1000 }
  mastery:
    - { name: 5 heaps, boards: [[1, 3, 5, 7, 9]], method: exact }
    - { name: 6 heaps, boards: [[1, 3, 5, 7, 9, 11]], method: exact }
    - { name: 7 heaps, boards: [[1, 3, 5, 7, 9, 11, 13]], method: exact }
  policy: [{ name: 5 heaps, boards: [[1, 3, 5, 7, 9]], method: exact }]
  proof: true
