// The engine of the Python package. Usage: node main.js PID, where PID is the Python process that it ends with.
import { Worker } from 'node:worker_threads';
import { InputError } from '../src/support/errors.js';
import { environmentCalls, heldBy } from './environments.js';
import { loaded } from './jobs.js';
import { serve } from './serve.js';

// Node makes a pipe that it prints to non-blocking, for Python too, and would leave long text to an idle event loop.
for (const stream of [process.stdout, process.stderr]) Object(stream)._handle?.setBlocking?.(true);
// Under Windows standard output carries the frames.
Object.defineProperty(process, 'stdout', { get: () => process.stderr });

// An idle engine sees its input end. One that is deep in a search reads nothing, so a thread watches for it. The parent
// is not Python where `node` is a version manager's shim.
const WATCHDOG = `
  const [parent, python] = require('node:worker_threads').workerData;
  const exists = (pid) => { try { return process.kill(pid, 0); } catch { return false; } };
  setInterval(() => (process.ppid === parent && exists(python)) || process.kill(process.pid, 'SIGKILL'), 250);`;
new Worker(WATCHDOG, { eval: true, workerData: [process.ppid, Number(process.argv[2])], stdout: true, stderr: true });

/** The calls that need no environment are the exports of these files, each loaded when it is first needed. */
const JOBS = {
  data: () => import('./data.js'),
  network: () => import('./network.js'),
  scoring: () => import('./scoring.js'),
};

async function runJob(name: string, job: { options?: object }) {
  const [file, call] = name.split('.') as [keyof typeof JOBS, string];
  return Reflect.get(await JOBS[file](), call)(job.options ? { ...job, options: await loaded(job.options) } : job);
}

/** Paths are relative to Python's folder. If that is gone they lead nowhere, and only a call that needs one fails. */
function enter(folder: string): void {
  try {
    process.chdir(folder);
  } catch {
    process.chdir('/');
  }
}

await serve((frame, isAsked) => {
  heldBy(frame)?.follow?.(frame.hasReset);
  // A step, which must be quick, has no text.
  const [name, value, folder] = (frame.value ?? ['step']) as [string, never, string?];
  if (isAsked && name !== 'observe')
    throw new InputError('an opponent cannot use an environment while it chooses its move');
  if (folder !== undefined) enter(folder);
  return name in environmentCalls ? environmentCalls[name](value, frame) : runJob(name, value);
});
