# Algorithm against network, on the board of 7 heaps of Zhou and Riis (arXiv:2205.12787). ppo.yaml adds PPO.
title: Algorithm against network on 7 heaps
notes:
  - Every run plays only from the one start, so lookahead self-play has no curriculum here.
  - AlphaZero has 10 iterations, 5% of the 200 behind Zhou and Riis's figure. Lookahead self-play has at most 4,000 steps, and 200 with the LSTM, whose steps cost most.
  - AlphaZero has published settings and a constant learning rate, which did best in the tuning sweeps. Lookahead self-play was tuned for the product cell and the bitwise network, with a curriculum, and not for the LSTM.
  - The LSTM plays its likeliest legal move. The other networks are not masked.
seeds: 5
settings: { board: [1, 3, 5, 7, 9, 11, 13], method: self-play, steps: 4000 }
groups:
  - name: alphazero lstm
    settings:
      &alphazero { method: alphazero, simulations: 100, learningRate: 0.01, cuts: false, batch: 128, steps: 200 }
  - { name: alphazero product, settings: { <<: *alphazero, cell: product, tune: 50 } }
  - { name: alphazero bitwise, settings: { <<: *alphazero, network: bitwise }, score: { proof: { bits: any } } }
  - { name: lookahead lstm, settings: { network: unary, steps: 200 } }
  - { name: lookahead product, settings: { cell: product } }
  - { name: lookahead bitwise, settings: { network: bitwise }, score: { proof: { bits: any } } }
score:
  accuracy: null
  mastery: [{ name: 7 heaps, boards: [[1, 3, 5, 7, 9, 11, 13]], method: exact }]
  policy: [{ name: 7 heaps, boards: [[1, 3, 5, 7, 9, 11, 13]], method: sampled, samples: 2000 }]
  proof: true
