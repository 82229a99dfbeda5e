// Usage: npm run bench [-- PART…]. Prints the table of docs/performance.md.
import { availableParallelism, cpus } from 'node:os';
import { markdownTable } from 'markdown-table';
import { messageOf, parseChoice } from '../src/support/errors.js';
import { exact, mainJob, selfPlay, startUp } from './commands.js';
import type { Row } from './measure.js';
import { decisions, environment, scaling } from './play.js';
import { python } from './python.js';
import { race } from './race.js';
import { searchShare } from './search.js';

const PARTS: Record<string, () => Promise<Row[]>> = {
  gru: () => race('GRU training', 'gru', 1),
  lstm: () => race('LSTM training', 'lstm', 0.7),
  mlp: () => race('MLP training', 'mlp', 0.4),
  inference: () => race('GRU inference', 'inference'),
  'self-play': selfPlay,
  alphazero: searchShare,
  start: mainJob,
  'start-up': startUp,
  exact,
  environment,
  decisions,
  scaling,
  python,
};

function chosenParts(): string[] {
  const [all, asked] = [Object.keys(PARTS), process.argv.slice(2)];
  try {
    return asked.length > 0 ? asked.map((name) => parseChoice('part', name, all)) : all;
  } catch (error) {
    console.error(messageOf(error));
    process.exit(2);
  }
}

const rows: Row[] = [];
for (const name of chosenParts()) {
  console.error(`measuring ${name}`);
  try {
    rows.push(...(await PARTS[name]()));
  } catch (error) {
    // The other parts took minutes, so they are still printed.
    console.error(messageOf(error));
    rows.push({ work: name, result: 'failed' });
    process.exitCode = 1;
  }
}

const cells = rows.map(({ work, result, target, met }) => [
  work,
  result,
  target,
  target && (met ? 'met' : '**missed**'),
]);
console.log(
  `${cpus()[0].model}, ${availableParallelism()} cores, ${process.platform}, Node ${process.versions.node}.\n`,
);
console.log(markdownTable([['Work', 'Median (least to most)', 'Target', ''], ...cells], { alignDelimiters: false }));
