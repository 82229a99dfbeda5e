// Plays rounded models on every board of up to 20 bits in all, against a search that knows no nim-sum or Grundy value.
// Usage: node experiments/study/game-tree.js RUN...   (runs under nim, misere or subtract with listed amounts)
import { join } from 'node:path';
import { readModel } from 'nimgym/agents';

for (const run of process.argv.slice(2)) {
  const { machine, config } = readModel(join(run, 'model.safetensors'));
  if (!machine) continue;
  const { bits, step, to, score, rules = 'nim' } = machine;
  const amounts = rules.startsWith('subtract:') ? rules.slice('subtract:'.length).split(',').map(Number) : null;
  const takes = Array.from({ length: 2 ** bits }, (_, size) =>
    Array.from({ length: size }, (_, i) => i + 1).filter((take) => amounts?.includes(take) ?? true),
  );
  const most = Math.floor(20 / bits);
  let [won, wrong] = [0, 0];
  for (let heaps = 1; heaps <= most; heaps++) {
    // A board is numbered by its heaps as digits, so every move leads to a smaller number.
    const wins = new Uint8Array(2 ** (bits * heaps));
    const board = new Array(heaps).fill(0);
    for (let code = 0; code < wins.length; code++) {
      for (let heap = 0; heap < heaps; heap++) board[heap] = (code >> (bits * heap)) % 2 ** bits;
      const good = (heap, take) => !wins[code - (take << (bits * heap))];
      const isOver = board.every((size) => takes[size].length === 0);
      wins[code] = isOver
        ? rules === 'misere'
        : board.some((size, heap) => takes[size].some((take) => good(heap, take)));
      if (isOver || !wins[code]) continue;
      const state = board.reduce((from, row) => step[from][row], 0);
      const bids = board.map((row) => (to[state][row] < 0 ? -Infinity : score[state][row]));
      const heap = bids.indexOf(Math.max(...bids));
      const take = board[heap] - to[state][board[heap]];
      won++;
      if (!takes[board[heap]].includes(take) || !good(heap, take)) wrong++;
    }
  }
  console.log(
    `${rules}, ${bits} bits, seed ${config.seed}: ${wrong} wrong moves on the ${won} winning boards of up to ${most} heaps`,
  );
  if (wrong > 0) process.exitCode = 1;
}
