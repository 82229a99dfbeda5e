import type { InferredOptionTypes } from 'yargs';
import { MAX_BITS, MAX_HEAPS } from '../src/game/board.js';
import { barrierFamily, type FamilySpec, ROLES } from '../src/game/family.js';
import { parseBoard } from '../src/game/notation.js';
import { checkInteger, InputError } from '../src/support/errors.js';
import { choiceFlag, integerFlag, parseNumber, textFlag, valueFlag } from './flags.js';

const countOrAny = (name: string, describe: string, max: number) =>
  valueFlag(name, describe, (text) =>
    text.trim().toLowerCase() === 'any' ? ('any' as const) : checkInteger(`--${name}`, parseNumber(name, text), 1, max),
  );

export const bitsFlag = { bits: integerFlag('bits', 'Bits in a heap size', 1, MAX_BITS) };
export const anyBitsFlag = {
  bits: countOrAny('bits', 'Bits in a heap size, or "any" for a bitwise machine', MAX_BITS),
};
export const roleFlag = { role: choiceFlag('role', 'The side that the agent takes (default both)', ROLES) };

export const familyFlags = {
  board: { type: 'string', array: true, requiresArg: true, describe: 'A starting board, such as 1,3,5,7; repeatable' },
  boards: textFlag('boards', 'A file of starting boards, one to a line'),
  header: { type: 'boolean', describe: "The file's first row of numbers is a header; --no-header says it is a board" },
  barrier: integerFlag(
    'barrier',
    'The boards (2, b1…bM), each b being 0 or 1; above M = 16, a sample of them',
    1,
    MAX_HEAPS - 1,
  ),
  heaps: countOrAny('heaps', 'Every board of this many heaps, or "any"', MAX_HEAPS),
  ...bitsFlag,
} as const;

type FamilyFlags = Partial<InferredOptionTypes<typeof familyFlags>>;

/** The family that the flags name, or undefined if they name none. */
export async function optionalFamily(flags: FamilyFlags): Promise<FamilySpec | undefined> {
  const { board, boards: file, header, barrier, heaps, bits } = flags;
  if (header !== undefined && file === undefined)
    throw new InputError('--header and --no-header go with --boards FILE');
  if (barrier !== undefined) {
    if (board || file !== undefined || heaps !== undefined)
      throw new InputError('--barrier names a family, so give no boards and no --heaps');
    return { ...barrierFamily(barrier), bits };
  }
  if (board || file !== undefined) {
    if (heaps !== undefined) throw new InputError('give either boards or --heaps, not both');
    const typed = board?.map(parseBoard) ?? [];
    const saved = file === undefined ? [] : (await import('../src/io/boards.js')).readBoards(file, { header });
    return { boards: typed.concat(saved), bits };
  }
  return heaps === undefined ? undefined : { heaps, bits };
}

export async function requiredFamily(flags: FamilyFlags): Promise<FamilySpec> {
  const family = await optionalFamily(flags);
  if (!family)
    throw new InputError('name a family: --board 1,3,5,7, --boards FILE, --barrier M, or --heaps N --bits B');
  return family;
}
