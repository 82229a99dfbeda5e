// The options of an environment, and the starts that fit its spaces.
import { z } from 'zod';
import { type Agent, FEEDS, type Feed } from '../src/agent/agent.js';
import { atWidth, familyFor, inGame } from '../src/agent/fit.js';
import { guarded } from '../src/agent/guard.js';
import { PROTOCOLS, type Protocol } from '../src/agent/protocol.js';
import { bitsFor, isOver, MAX_BITS, MAX_HEAPS } from '../src/game/board.js';
import { checkFamily, describeFamily, type FamilySpec, largestSize, mostHeapsInPlay } from '../src/game/family.js';
import { checkBoard, makeBoard } from '../src/game/notation.js';
import { checkRules, type RulesSpec } from '../src/game/rules.js';
import { type Solution, solutionOf } from '../src/solution/solution.js';
import { checkOptions, grouped, InputError, parseChoice } from '../src/support/errors.js';
import { choice } from '../src/support/schema.js';
import { ENV_ROLES, type EnvRole, type ResetRequest } from './env.js';
import { actionCount, type Layout, OBSERVATIONS } from './observation.js';

const MAX_ACTIONS = 2 ** 24;
export const DEFAULT_FAMILY: FamilySpec = { boards: [[1, 3, 5, 7]] };
const OPPONENTS = ['optimal', 'random'] as const;
type Opponent = (typeof OPPONENTS)[number] | Agent;
/** The options that belong to one kind of observation. */
const OWNERS = { protocol: 'tokens', feed: 'tokens', frames: 'bits' };

export interface NimOptions {
  /** As `--rules` names a game, or `{name, allows}` or `{name, moves}`. Default: the opponent's own rules, or else `nim`. */
  readonly rules?: RulesSpec;
  /** The starting boards. Default: the one board (1,3,5,7). */
  readonly family?: FamilySpec;
  /** Room in the spaces for boards that come later. Default: the width of `family`, and the most heaps that play reaches. */
  readonly maxHeaps?: number;
  readonly maxBits?: number;
  /** Default `tokens`. */
  readonly observation?: Layout['observation'];
  /** For `tokens`. Defaults `replay` and `decision`. */
  readonly protocol?: Protocol;
  readonly feed?: Feed;
  /** For `bits`. Default 1. */
  readonly frames?: 1 | 2;
  /** What an illegal action does. Default `lose`. */
  readonly illegal?: 'lose' | 'throw';
  /** The agent's side. Default `first`. */
  readonly role?: EnvRole;
  /** Default `optimal`. `random` draws a new uniform move each time. */
  readonly opponent?: Opponent;
  /** The share of the optimal opponent's moves that are random instead. Default 0. */
  readonly epsilon?: number;
}

export type TokenStepOptions = Omit<NimOptions, 'observation' | 'frames'>;
export type TwoPlayerOptions = Omit<NimOptions, 'role' | 'opponent' | 'epsilon'>;

const isOpponent = (value: unknown) =>
  typeof value === 'string' || ['move', 'observe'].some((key) => typeof Object(value)[key] === 'function');

export const matchSchema = z.strictObject({
  rules: z.custom<RulesSpec>().optional(),
  family: z.custom<FamilySpec>().default(DEFAULT_FAMILY),
  maxHeaps: z.int().min(1).max(MAX_HEAPS).optional(),
  maxBits: z.int().min(1).max(MAX_BITS).optional(),
  observation: choice(OBSERVATIONS).default('tokens'),
  protocol: choice(PROTOCOLS).optional(),
  feed: choice(FEEDS).optional(),
  frames: z.literal([1, 2]).optional(),
  illegal: choice(['lose', 'throw']).default('lose'),
  role: choice(ENV_ROLES).default('first'),
  opponent: z.custom<Opponent>(isOpponent, 'must be optimal, random or an agent (await loadAgent)').default('optimal'),
  epsilon: z.number().min(0).max(1).default(0),
});

/** Checked options. The games of a vector share one, and `setFamily` changes its family. */
export type Setup = ReturnType<typeof setUp>;

export function setUp(options: z.output<typeof matchSchema>) {
  const { observation, protocol = 'replay', feed = 'decision', frames = 1, illegal, role, epsilon } = options;
  for (const [key, owner] of Object.entries(OWNERS)) {
    if (Reflect.get(options, key) !== undefined && observation !== owner) {
      throw new InputError(`the option ${key} applies to the observation ${owner}, not ${observation}`);
    }
  }
  const game = typeof options.opponent === 'string' ? null : inGame(guarded(options.opponent), options.rules);
  const first = finite(options.family, options.maxBits);
  const bits = options.maxBits ?? first.bits;
  const rules = checkRules(game?.rules ?? options.rules, bits);
  const heaps = options.maxHeaps ?? mostHeapsInPlay(first, rules);
  const layout: Layout = { rules, observation, protocol, feed, frames, heaps, bits };
  if (actionCount(layout) > MAX_ACTIONS) {
    const needed = `${grouped(heaps)} × 2^${rules.splits ? 2 * bits - 1 : bits} actions`;
    throw new InputError(`${needed} are over an environment's limit of 2^24 (${grouped(MAX_ACTIONS)})`);
  }
  const family = within(layout, game?.agent, first);
  const opponent = game ? atWidth(game.agent, bits) : parseChoice('opponent', String(options.opponent), OPPONENTS);
  if (epsilon > 0 && opponent !== 'optimal') throw new InputError('epsilon applies to the optimal opponent alone');
  // It is made only where it is needed, because some rules can be played on heaps too wide to solve.
  let solved: Solution | undefined;
  const solution = () => (solved ??= solutionOf(rules, bits, largestSize(family)));
  if (opponent === 'optimal' || role === 'winning') solution();
  return { layout, illegal, family, role, opponent, epsilon, solution };
}

function finite(spec: FamilySpec, defaultBits?: number) {
  const family = checkFamily(spec, defaultBits);
  if (family.kind === 'any') throw new InputError('an environment needs a heap count, not "any"');
  return family;
}

/** Checks a family, and refuses it if the spaces have no room for it, or if the opponent cannot read its boards. */
export function within({ heaps, bits, rules }: Layout, opponent: Opponent | undefined, spec: FamilySpec) {
  const family = finite(spec, bits);
  const most = mostHeapsInPlay(family, rules);
  if (most > heaps || family.bits > bits) {
    const growth = rules.splits ? `, which can split into ${grouped(most)} heaps,` : '';
    const room = `spaces made for ${grouped(heaps)} heaps of ${bits} bits`;
    throw new InputError(`${describeFamily(family)}${growth} does not fit ${room}; raise maxHeaps or maxBits`);
  }
  if (typeof opponent === 'object') familyFor(opponent, rules.splits ? { heaps, bits: family.bits } : family);
  return family;
}

/** What one episode starts from. */
export type Start = NonNullable<ResetRequest['options']>;

export function readReset(setup: Setup, request: ResetRequest): Start {
  checkOptions('reset', request, { seed: 1, options: 1 });
  const options = request.options ?? {};
  checkOptions('reset({options})', options, { board: 1, role: 1 });
  const role = options.role === undefined ? setup.role : parseChoice('role', options.role, ENV_ROLES);
  if (options.board === undefined) return { role };
  const board = checkBoard(options.board).slice();
  if (isOver(board, setup.layout.rules))
    throw new InputError(`the game on ${makeBoard(board)} is over before it starts`);
  within(setup.layout, setup.opponent, { boards: [board], bits: bitsFor(board) });
  return { role, board };
}
