# The search for the learning rate of AlphaZero with the LSTM, on a board and a seed that no other sweep reports.
title: Tuning AlphaZero for the LSTM
notes: One seed for each setting. The best goes into algorithms-5.yaml and the sweeps like it.
seeds: [100]
settings: { method: alphazero, board: [1, 3, 5, 7], steps: 1600 }
groups:
  - { name: constant, settings: { cuts: false }, grid: { learningRate: [0.01, 0.003, 0.001] } }
  - { name: cut, grid: { learningRate: [0.01] } }
score:
  accuracy: null
  proof: false
  mastery: [{ name: 4 heaps, boards: [[1, 3, 5, 7]], method: exact }]
