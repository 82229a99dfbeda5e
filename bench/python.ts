// The Python package. `python3` needs gymnasium, and for PPO Stable-Baselines3; NIMGYM_PYTHON names another.
import { execa } from 'execa';
import { packageFile } from '../src/io/files.js';
import { figure, type Row, repeat, runCommand } from './measure.js';

const PYTHON = process.env.NIMGYM_PYTHON ?? 'python3';
const ROUNDS = 5;

const run = (part: string) =>
  execa(PYTHON, [packageFile('bench/python.py'), part, `${ROUNDS}`], {
    env: { PYTHONPATH: packageFile('python'), OMP_NUM_THREADS: '1' },
  });

type Rates = Record<'ours' | 'plain', Record<'wall' | 'cpu', number[]>>;

/** The target is for wall time, since waiting for the engine costs no CPU time. */
async function against(part: string, work: string, plainWork: string, least: number): Promise<Row[]> {
  const { ours, plain }: Rates = JSON.parse((await run(part)).stdout);
  const ratios = (clock: 'wall' | 'cpu') => ours[clock].map((rate, round) => rate / plain[clock][round]);
  return [
    figure(`Python, ${work}`, ours.wall, 'steps/s'),
    figure(`The same against ${plainWork}`, ratios('wall'), '×', { least }),
    figure("The same by CPU time, the engine's included", ratios('cpu'), '×'),
  ];
}

async function mastery(): Promise<Row> {
  const board = '1,3,5,7,9,11';
  const ratios = await repeat(ROUNDS, async () => {
    const agent = `exec:${PYTHON} ${packageFile('examples/agent.py')}`;
    const piped = await runCommand(['mastery', agent, '--board', board, '--method', 'exact', '--json']);
    const ours = await run('mastery');
    const [a, b] = [piped, ours].map(({ stdout }) => JSON.stringify(JSON.parse(stdout).strong));
    if (a !== b) throw new Error(`the two agents were scored differently: ${a} and ${b}`);
    return ours.durationMs / 1000 / piped.wall;
  });
  const work = `Python, \`exact\` of a batched NumPy policy on ${board}: whole program's wall time against \`exec:\``;
  return figure(work, ratios, '×', { most: 1 });
}

export async function python(): Promise<Row[]> {
  return [
    ...(await against('vector', '256 games of 20 heaps', '`SyncVectorEnv` over a plain environment', 10)),
    ...(await against('ppo', 'PPO on one environment of 4 heaps', 'a plain environment', 0.8)),
    await mastery(),
  ];
}
