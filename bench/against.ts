// This checkout against another that is built, such as the last release. Each runs its own benchmark.
import { join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../src/io/files.js';
import { figure, type Row, repeat } from './measure.js';

const ROUNDS = 3;

/** The time that each row of a printed table takes, up to a factor. Ratios, memory and rivals are left out. */
export function costsIn(table: string): Map<string, number> {
  const rows = [...table.matchAll(/^\| (.+?) \| ([\d,.]+) ([^|(]*\bs) \(/gm)];
  return new Map(
    rows
      .filter(([, work]) => !/PyTorch|tfjs-node|tf\.layers/.test(work))
      .map(([, work, amount, unit]) => [work, Number(amount.replaceAll(',', '')) ** (unit.endsWith('/s') ? -1 : 1)]),
  );
}

/** The two take turns, and swap places in each round, so that a change in the machine's speed reaches both. */
export async function against(other: string, part: string): Promise<Row[]> {
  // An unknown part is refused with the list of those that there are.
  const { stderr } = await execa(process.execPath, [join(other, 'dist/bench/main.js'), '?'], { reject: false });
  if (/; use /.test(stderr) && !stderr.split(/[\s,]+/).includes(part))
    return [{ work: part, result: 'skipped: the other has no such part' }];
  const costs = async (root: string) =>
    costsIn((await execa(process.execPath, [join(root, 'dist/bench/main.js'), part])).stdout);
  const rounds = await repeat(ROUNDS, async (round) =>
    round % 2 === 0
      ? { theirs: await costs(other), ours: await costs(packageFile()) }
      : { ours: await costs(packageFile()), theirs: await costs(other) },
  );
  return [...rounds[0].ours.keys()]
    .filter((work) => rounds[0].theirs.has(work))
    .map((work) => {
      const ratios = rounds.map(({ ours, theirs }) => Number(ours.get(work)) / Number(theirs.get(work)));
      return figure(`${work}: time against the other`, ratios, '×', { most: 1.1 });
    });
}
