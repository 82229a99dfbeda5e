// Usage: npm run bench [-- [--against CHECKOUT] PART…]. Prints the figures of docs/performance.md, beside their targets.
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { markdownTable } from 'markdown-table';
import { messageOf, parseChoice } from '../src/support/errors.js';
import { against } from './against.js';
import { exact, lstmCommand, mainJob, selfPlay, startUp } from './commands.js';
import type { Row } from './measure.js';
import { peak } from './peak.js';
import { decisions, environment, scaling } from './play.js';
import { python } from './python.js';
import { race } from './race.js';
import { searchShare } from './search.js';

const PARTS: Record<string, () => Promise<Row[]>> = {
  gru: () => race('GRU training', 'gru', 1.5),
  lstm: () => race('LSTM training', 'lstm', 0.8),
  mlp: () => race('MLP training', 'mlp', 0.8),
  inference: () => race('GRU inference', 'inference', 1),
  peak,
  'lstm-command': lstmCommand,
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

function chosen(): { parts: string[]; other?: string } {
  const all = Object.keys(PARTS);
  try {
    const { values, positionals } = parseArgs({ options: { against: { type: 'string' } }, allowPositionals: true });
    const parts = positionals.length > 0 ? positionals.map((name) => parseChoice('part', name, all)) : all;
    return { parts, other: values.against };
  } catch (error) {
    console.error(messageOf(error));
    process.exit(2);
  }
}

const rows: Row[] = [];
const { parts, other } = chosen();
for (const name of parts) {
  console.error(`measuring ${name}`);
  try {
    rows.push(...(await (other ? against(other, name) : PARTS[name]())));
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
