# AlphaZero on (1,3,5,7,9) for 200 iterations, with the settings that alphazero-tuning-5.yaml found for the LSTM.
title: AlphaZero on 5 heaps, tuned for the LSTM
notes:
  - Each iteration has 60 steps on the games of the last 16, with no weight decay. Those are not the published settings.
  - They were tuned for the LSTM, on this board and on another seed. The product network has the same ones.
seeds: 5
settings:
  {
    method: alphazero,
    board: [1, 3, 5, 7, 9],
    steps: 12_000,
    updates: 60,
    window: 16,
    weightDecay: 0,
    learningRate: 0.01,
    cuts: false,
  }
groups:
  - { name: lstm }
  - { name: product, settings: { cell: product } }
score:
  accuracy: null
  proof: false
  mastery: [{ name: 5 heaps, boards: [[1, 3, 5, 7, 9]], method: exact }]
  policy: [{ name: 5 heaps, boards: [[1, 3, 5, 7, 9]], method: exact }]
