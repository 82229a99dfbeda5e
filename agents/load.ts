import { existsSync, statSync } from 'node:fs';
import { type Agent, FEEDS, type Feed } from '../src/agent/agent.js';
import { packageFile, readJson } from '../src/io/files.js';
import { grouped, InputError, parseChoice, quote } from '../src/support/errors.js';
import type { Seed } from '../src/support/random.js';
import { bidderAgent, bidderController } from '../src/tokens/bidder.js';
import type { Controller } from '../src/tokens/controller.js';
import { CONSTRUCTED } from './constructed/catalogue.js';
import type { StoredModel } from './learned/kind.js';

export interface LoadOptions {
  /** The feed of a token controller. Default `decision`, or the feed that a network with memory was trained on. */
  readonly feed?: Feed;
  /** Picks the strategy of the `random` agent. Default 0. */
  readonly seed?: Seed;
  /** The seconds to wait for an outside agent to start, and for each of its answers. Default 20. */
  readonly timeout?: number;
  /** The module of a model's custom cell. A model file never runs code, so the module must be named again. */
  readonly cell?: string;
}

const DEFAULT_TIMEOUT = 20;
const MAX_TIMEOUT = 1_000_000;

/** An agent argument, resolved. */
export interface Source {
  /** Whether its moves come from training. False for an outside agent, about which nothing is known. */
  readonly learned: boolean;
  /** What it is and, if it learned, what it was told: a sentence or two for a report. */
  readonly about: string;
  /** The most heaps on any board that it was trained on. */
  readonly trainedHeaps?: number;
  /** The contents of its model file, if it has one. */
  readonly model?: StoredModel;
  /** The caller closes the agent. */
  agent(): Agent | Promise<Agent>;
  /** Present if it reads tokens. */
  controller?(shape: { readonly heaps: number; readonly bits: number }): Controller;
}

export async function resolveAgent(argument: string, options: LoadOptions = {}): Promise<Source> {
  const feed = parseChoice('feed', options.feed ?? 'decision', FEEDS);
  const { seed = 0, timeout = DEFAULT_TIMEOUT } = options;
  if (typeof timeout !== 'number' || !(timeout > 0 && timeout <= MAX_TIMEOUT)) {
    throw new InputError(
      `timeout must be a number of seconds above 0 and at most ${grouped(MAX_TIMEOUT)}, not ${timeout}`,
    );
  }
  const name = argument.trim().toLowerCase();
  if (name.startsWith('exec:')) return execSource(argument.trim().slice('exec:'.length), timeout);
  if (Object.hasOwn(CONSTRUCTED, name)) {
    const built = CONSTRUCTED[name];
    return { ...built, learned: false, agent: () => built.agent({ feed, seed }) };
  }
  const learned = async (path: string, shown: string) =>
    (await import('./learned/source.js')).learnedSource(path, shown, { ...options, feed: options.feed && feed });
  if (name === 'learned') return learned(packageFile('agents/learned/built-in/model.safetensors'), name);
  if (!existsSync(argument)) {
    const names = [...Object.keys(CONSTRUCTED), 'learned'].join(', ');
    throw new InputError(
      `unknown agent ${quote(argument)}: it is no file or folder, and the built-in agents are ${names}`,
    );
  }
  if (statSync(argument).isDirectory()) return learned(argument, argument);
  if (name.endsWith('.json')) return machineSource(argument, feed);
  if (/\.[cm]?[jt]s$/.test(name)) {
    return (await import('./external/module.js')).moduleSource(argument, { feed, seed, timeout });
  }
  if (/\.(py|pth?|pkl|ckpt|onnx)$/.test(name)) {
    const example = name.endsWith('.py') ? argument : 'agent.py';
    throw new InputError(`${quote(argument)} needs a program that speaks the line protocol: "exec:python3 ${example}"`);
  }
  return learned(argument, argument);
}

function execSource(command: string, timeout: number): Source {
  return {
    learned: false,
    about: 'An outside program, asked over the line protocol.',
    agent: async () => (await import('./external/exec.js')).execAgent(command, timeout),
  };
}

async function machineSource(path: string, feed: Feed): Promise<Source> {
  const { machineBidder, parseMachine } = await import('../src/tokens/machine.js');
  const machine = parseMachine(readJson(path), path);
  const bidder = machineBidder(machine, path);
  return {
    learned: false,
    about: machine.about ?? 'A finite machine from a file, which does not say how it was made.',
    agent: () => bidderAgent(bidder, feed),
    controller: () => bidderController(bidder),
  };
}

/** The agent that an agent argument names. The caller closes it. */
export async function loadAgent(argument: string, options: LoadOptions = {}): Promise<Agent> {
  return (await resolveAgent(argument, options)).agent();
}

/** Loads an agent, hands it to `use`, and closes it whatever happens. */
export async function withAgent<T>(
  argument: string,
  options: LoadOptions,
  use: (agent: Agent) => T | Promise<T>,
): Promise<T> {
  const agent = await loadAgent(argument, options);
  try {
    return await use(agent);
  } finally {
    await agent.close?.();
  }
}
