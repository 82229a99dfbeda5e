// What Python may give as text or a path, where the library takes a value.
import type { LoadOptions } from '../agents/source.js';
import type { Agent } from '../src/agent/agent.js';
import type { FamilySpec } from '../src/game/family.js';

/** A family whose `boards` may name a boards file. */
export type FamilyArgument =
  FamilySpec | { readonly boards: string; readonly bits?: number; readonly header?: boolean };

export async function loadFamily(family: FamilyArgument): Promise<FamilySpec> {
  if (!('boards' in family) || typeof family.boards !== 'string') return family as FamilySpec;
  const { boards, header, ...rest } = family as Exclude<FamilyArgument, FamilySpec>;
  return { ...rest, boards: (await import('../src/io/boards.js')).readBoards(boards, { header }) };
}

export async function loadNamed(argument: string, options: LoadOptions): Promise<Agent> {
  return (await import('../agents/load.js')).loadAgent(argument, options);
}
