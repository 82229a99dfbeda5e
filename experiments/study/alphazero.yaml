# Is the baseline fair? AlphaZero with every default, on a board that it should find easy.
title: AlphaZero from (1,3,5)
notes: The settings are those that Zhou and Riis publish, with 100 iterations. None was chosen on these seeds.
seeds: 5
settings: { method: alphazero, board: [1, 3, 5] }
score:
  accuracy: null
  proof: false
  mastery: [{ name: first player, boards: [[1, 3, 5]], role: first, method: exact }]
  policy: [{ name: every board, boards: [[1, 3, 5]], method: exact }]
