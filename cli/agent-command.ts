// What the commands that take one agent share.
import type { ArgumentsCamelCase, Argv, InferredOptionTypes, Options } from 'yargs';
import type { Agent } from '../src/agent/agent.js';
import type { Ruleset } from '../src/game/rules.js';
import { stamped } from '../src/io/provenance.js';
import { loadRules } from '../src/io/rules.js';
import type { OnProgress } from '../src/support/progress.js';
import { agentFlags, agentPositional, defineCommand, rulesFlag, seedFlag } from './flags.js';

const SHARED = { ...rulesFlag, ...seedFlag, ...agentFlags };
type Shared = InferredOptionTypes<typeof SHARED> & { agent: string };

/** `NAME <agent>`, with its own flags and those that say how the agent is loaded. */
export function agentCommand<Own extends Record<string, Options>>(
  name: string,
  describe: string,
  own: Own,
  handler: (flags: ArgumentsCamelCase<InferredOptionTypes<Own> & Shared>) => Promise<void>,
) {
  const builder = (cli: Argv) => cli.positional('agent', agentPositional).options({ ...own, ...SHARED, ...own });
  return defineCommand({ command: `${name} <agent>`, describe, builder, handler: handler as () => Promise<void> });
}

/** Of a command's flags, those that say how its agent is loaded. */
export async function loadOptions({ feed, rules, seed, timeout, cell }: Shared) {
  return { feed, rules: await loadRules(rules), seed, timeout, cell };
}

/** Loads the agent and the game, hands them to `use`, and closes the agent. */
export async function useAgent<T>(
  flags: Shared,
  use: (agent: Agent, rules?: Ruleset, file?: string) => T | Promise<T>,
): Promise<T> {
  const [{ withAgent }, options] = await Promise.all([import('../agents/load.js'), loadOptions(flags)]);
  return withAgent(flags.agent, options, (agent, file) => use(agent, options.rules, file));
}

/** `useAgent` for a result, which says what produced it. `score` is handed the options that every scorer takes. */
export async function scoreAgent<T extends object>(
  flags: Shared,
  score: (agent: Agent, options: { rules?: Ruleset; seed?: number; onProgress: OnProgress }) => Promise<T>,
) {
  const { withProgress } = await import('./progress.js');
  return useAgent(flags, (agent, rules, file) =>
    withProgress(({ onProgress }) => stamped(file, () => score(agent, { rules, seed: flags.seed, onProgress }))),
  );
}
