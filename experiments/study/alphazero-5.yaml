# AlphaZero with the LSTM for as long as the run behind Zhou and Riis's 41.5% (arXiv:2205.12787).
title: AlphaZero on 5 heaps, for the published 200 iterations
notes: The learning rate starts at the 0.01 of their run, and is cut tenfold after 20% and after 60% of the steps.
seeds: 5
settings: { method: alphazero, board: [1, 3, 5, 7, 9], steps: 4000, learningRate: 0.01 }
score:
  accuracy: null
  proof: false
  mastery:
    - { name: 5 heaps, boards: [[1, 3, 5, 7, 9]], method: exact }
    - { name: first player, boards: [[1, 3, 5, 7, 9]], role: first, method: exact }
  policy: [{ name: 5 heaps, boards: [[1, 3, 5, 7, 9]], method: exact }]
