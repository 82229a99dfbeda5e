// What Python's calls are about: their options and their agents. python/nimgym/_jobs.py is the other end.
import type { LoadOptions } from '../agents/source.js';
import type { Model } from '../src/agent/agent.js';
import { barrierFamily, type FamilySpec } from '../src/game/family.js';
import type { Ruleset, RulesSpec } from '../src/game/rules.js';
import { loadRules } from '../src/io/rules.js';
import type { PythonTraits } from './python-agent.js';

/** An agent argument, or an agent that lives in Python. The engine plays its own copy of a `network`. */
export type Subject = string | (PythonTraits & { readonly network?: Model });

export interface Job<Options> {
  /** `name` is what results call an agent that lives in Python. */
  readonly options: Options & LoadOptions & { family: FamilySpec; rules?: Ruleset; name?: string };
  readonly subjects: readonly Subject[];
}

/** A family whose `boards` may name a boards file, or the barrier family. */
export type FamilyArgument =
  | FamilySpec
  | { readonly barrier: number; readonly bits?: number }
  | { readonly boards: string; readonly bits?: number; readonly header?: boolean };

export async function loadFamily(family: FamilyArgument): Promise<FamilySpec> {
  if ('barrier' in family) {
    const { barrier, ...rest } = family;
    return { ...rest, ...barrierFamily(barrier) };
  }
  if (!('boards' in family) || typeof family.boards !== 'string') return family as FamilySpec;
  const { boards, header, ...rest } = family as Extract<FamilyArgument, { boards: string }>;
  return { ...rest, boards: (await import('../src/io/boards.js')).readBoards(boards, { header }) };
}

/** The options as the library takes them, where Python may give text or a path. */
export async function loaded({ family, rules, ...rest }: { family?: FamilyArgument; rules?: RulesSpec }) {
  return { ...rest, ...(family && { family: await loadFamily(family) }), rules: await loadRules(rules) };
}
