// Runs the default export of one of the package's modules in a worker thread. This file is each thread's entry too.
import { pathToFileURL } from 'node:url';
import { MessageChannel, type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import { Piscina } from 'piscina';
import { InputError, messageOf } from '../support/errors.js';
import type { OnProgress, Progress } from '../support/progress.js';
import { DiskFault, heldLocks, isDiskFault, type Lock, LostLockError, packageFile } from './files.js';
import { thread, unlock } from './lock.js';

/** What a worker's module exports by default. Its input and its result are plain data. */
export type Work = (input: never, onProgress: OnProgress) => Promise<unknown>;

export interface JobOptions {
  readonly onProgress?: OnProgress;
  /** Ends the job's thread, and rejects the job with the signal's reason. */
  readonly signal?: AbortSignal;
  /** A lock that the job writes under. The calling thread renews it, however busy the worker is. */
  readonly lock?: Lock;
}

/** `module` is a path in the package with no extension, such as `experiments/sweep/worker`. */
export type RunJob = <W extends Work>(
  module: string,
  input: Parameters<W>[0],
  options?: JobOptions,
) => Promise<Awaited<ReturnType<W>>>;

interface Job {
  readonly module: string;
  readonly input: unknown;
  readonly lock?: Lock;
  readonly port: MessagePort;
}

type Message = { readonly progress: Progress } | { readonly taken: Lock };

/** An error loses its class between threads, so those that callers tell apart travel as values. */
type Reply = { result: unknown } | { refusal: string } | { disk: string } | { lost: Lock };

/** Rejects the jobs that were still running, or not yet begun, when their pool's action ended. */
export class PoolClosed extends Error {}

/** Gives `action` a pool of threads. They end with it, and the locks of jobs that were cut short are given up. */
export async function withPool<T>(threads: number, action: (run: RunJob) => Promise<T>): Promise<T> {
  const filename = packageFile('dist/src/io/pool.js');
  const pool = new Piscina<Job, Reply>({ filename, minThreads: threads, maxThreads: threads, atomics: 'disabled' });
  // A thread that dies between two jobs is replaced; one that dies in a job fails that job.
  pool.on('error', () => {});
  const jobs: Promise<unknown>[] = [];
  let closed: PoolClosed | undefined;

  async function run(module: string, input: unknown, { onProgress, signal, lock }: JobOptions = {}) {
    const { port1, port2: port } = new MessageChannel();
    const taken: Lock[] = [];
    const hear = (message: Message) =>
      'taken' in message ? taken.push(message.taken) : onProgress?.(message.progress);
    port1.on('message', hear);
    try {
      if (closed) throw closed;
      const reply = await pool.run({ module, input, lock, port }, { signal, transferList: [port] as never });
      if ('refusal' in reply) throw new InputError(reply.refusal);
      if ('disk' in reply) throw new DiskFault(reply.disk);
      if ('lost' in reply) throw new LostLockError(reply.lost);
      return reply.result;
    } catch (error) {
      throw signal?.aborted ? signal.reason : (closed ?? error);
    } finally {
      for (let last = receiveMessageOnPort(port1); last; last = receiveMessageOnPort(port1)) hear(last.message);
      port1.close();
      taken.forEach(unlock);
    }
  }
  try {
    return await action(((...job) => {
      jobs.push(run(...job));
      return jobs.at(-1);
    }) as RunJob);
  } finally {
    closed = new PoolClosed('the workers have been stopped');
    await Promise.allSettled([...jobs, pool.destroy()]);
  }
}

/** One job in a thread of its own, which gives its memory back as soon as the job is done. */
export const runInWorker: RunJob = (module, input, options) => withPool(1, (run) => run(module, input, options));

export default async function serve({ module, input, lock, port }: Job): Promise<Reply> {
  // Standard output is for results, whatever a user's module logs.
  console.log = console.info = console.debug = console.error;
  const send = (message: Message) => port.postMessage(message);
  thread.lent = lock;
  thread.onLock = (taken) => send({ taken });
  if (lock) heldLocks.add(lock);
  try {
    const { default: work } = await import(pathToFileURL(packageFile('dist', `${module}.js`)).href);
    return { result: await work(input, (progress: Progress) => send({ progress })) };
  } catch (error) {
    if (error instanceof InputError) return { refusal: error.message };
    if (isDiskFault(error)) return { disk: messageOf(error) };
    if (error instanceof LostLockError) return { lost: error.lock };
    throw error;
  } finally {
    if (lock) heldLocks.delete(lock);
  }
}
