import { execa } from 'execa';
import { packageFile } from '../src/io/files.js';
import { figure, type Row, repeat } from './measure.js';
import { WORKLOADS } from './workloads.js';

const ROUNDS = 5;
const [WARM_UP, SECONDS] = [1, 0.4];
const ONE_THREAD = { OMP_NUM_THREADS: '1', TF_NUM_INTRAOP_THREADS: '1', TF_NUM_INTEROP_THREADS: '1' };

/** Each contender's command line. */
function commands(workload: string): Record<string, string[]> {
  const tfjs = (name: string) => [process.execPath, packageFile('dist/bench/contender.js'), name, workload];
  const python = process.env.NIMGYM_PYTHON ?? 'python3';
  return {
    nimgym: tfjs('auto'),
    PyTorch: [python, packageFile('bench/contender.py'), JSON.stringify(WORKLOADS[workload])],
    'nimgym on WebAssembly': tfjs('wasm'),
    'tfjs-node': tfjs('node'),
    'tf.layers': tfjs('layers'),
  };
}

interface Contender {
  readonly version: string;
  /** Steps per CPU-second. */
  run(seconds: number): Promise<number>;
  stop(): Promise<unknown>;
}

/** Null if it is not installed. A contender that is installed and fails is an error. */
async function start([program, ...args]: string[]): Promise<Contender | null> {
  const child = execa(program, args, { env: ONE_THREAD });
  const lines = child[Symbol.asyncIterator]();
  const read = async () => String((await lines.next()).value);
  const stop = () => {
    child.stdin.end();
    return child;
  };
  const version = await read().catch((error) => (error.code === 'ENOENT' ? 'missing' : Promise.reject(error)));
  if (version === 'missing') return null;
  const run = async (seconds: number) => {
    child.stdin.write(`${seconds}\n`);
    return Number(await read());
  };
  await run(WARM_UP);
  return { version, run, stop };
}

/** The contenders take turns, so that a change in the machine's speed reaches them all. */
export async function race(title: string, name: string, least?: number): Promise<Row[]> {
  const workload = WORKLOADS[name];
  const lines = commands(name);
  const names = Object.keys(lines);
  const contenders = await repeat(names.length, (i) => start(lines[names[i]]));
  const rounds = await repeat(ROUNDS, () => repeat(names.length, (i) => contenders[i]?.run(SECONDS) ?? Number.NaN));
  await Promise.all(contenders.map((contender) => contender?.stop()));

  const [items, unit] = workload.network === 'mlp' ? [1, 'k rows/s'] : [workload.steps, 'k tokens/s'];
  const skipped = (work: string) => ({ work, result: 'skipped: not installed' });
  const rows = contenders.map((contender, i) => {
    if (!contender) return skipped(`${title}, ${names[i]}`);
    const speeds = rounds.map((round) => (round[i] * workload.batch * items) / 1000);
    return figure(`${title}, ${names[i]}${names[i].startsWith('nimgym') ? '' : ` ${contender.version}`}`, speeds, unit);
  });
  const versus = `${title}, nimgym against PyTorch`;
  const ratios = rounds.map(([ours, torch]) => ours / torch);
  const gain = figure(
    `${title}, nimgym against its WebAssembly`,
    rounds.map(([ours, , wasm]) => ours / wasm),
    '×',
    workload.network === 'gru' ? undefined : { least: 1.5 },
  );
  return [...rows, gain, contenders[1] ? figure(versus, ratios, '×', least ? { least } : undefined) : skipped(versus)];
}
