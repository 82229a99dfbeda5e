# Each supervised network past its training size, on the heap counts of transformer.yaml. Only one reads wider heaps.
title: Supervised networks past their training size
notes: Every network is told the winning moves on at most 12 heaps of 4 bits, and has its default settings otherwise.
seeds: 5
settings: { method: supervised, heaps: 12, bits: 4 }
groups:
  - { name: recurrent, grid: { cell: [elman, gru, lstm, product, switch] } }
  - { name: bitwise, settings: { network: bitwise }, score: { proof: { bits: any } } }
score:
  accuracy: { heaps: [4, 8, 12, 13, 14, 16, 20, 100], bits: [4, 8, 30], samples: 500 }
  mastery: [{ heaps: 20, method: sampled, only: [strong], samples: 2000 }]
success: { heaps: 20, bits: 4, accuracy: 0.99 }
