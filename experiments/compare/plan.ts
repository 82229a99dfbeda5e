// From a user's options to a comparison that is known to be runnable. Nothing here writes or takes long.

import { join, resolve } from 'node:path';
import { checkRunFolder } from '../../agents/learned/files/run-folder.js';
import { parseConfig, type Settings } from '../../agents/learned/methods.js';
import { type LoadOptions, resolveAgent } from '../../agents/load.js';
import { type Agent, FEEDS, type Feed } from '../../src/agent/agent.js';
import { MAX_HEAPS } from '../../src/game/board.js';
import { checkFamily, describeFamily, type Family, type FamilySpec, ROLES, type Role } from '../../src/game/family.js';
import { checkRules, nim, type Ruleset, recordOf, rulesName, sameRules } from '../../src/game/rules.js';
import { loadRules } from '../../src/io/rules.js';
import { DEFAULT_BUDGET } from '../../src/mastery/budget.js';
import { checkMastery } from '../../src/mastery/mastery.js';
import { METHODS } from '../../src/mastery/methods/methods.js';
import { DEFAULT_SAMPLES } from '../../src/mastery/methods/sampled/cost.js';
import type { MethodChoice } from '../../src/mastery/result.js';
import { checkInteger, InputError, parseChoice, quote } from '../../src/support/errors.js';
import type { OnProgress } from '../../src/support/progress.js';
import { cellText } from '../output/table.js';
import { checkFolder, familyKey } from './folder.js';
import type { ComparedAgent, Entrant, Scoring } from './score.js';

/** An agent argument, or an agent, which the caller closes. */
type Given = string | Agent;

/** What is about to be compared. */
export interface Outline {
  /** The names of the rows to come. */
  readonly agents: readonly string[];
  readonly family: string;
  readonly rules: string;
  readonly role: Role;
  /** The feed of token controllers, but for a network that was trained on another. */
  readonly feed: Feed;
}

export interface CompareOptions extends LoadOptions {
  /** The folder for the report, the figures, the data and the trained models. */
  readonly out: string;
  /** Default: the constructed agents and fresh learners. */
  readonly agents?: readonly (Given | { readonly name: string; readonly agent: Given })[];
  /** The game, or the path of its module. Default: the one that the agents were made for, or else NIM. */
  readonly rules?: LoadOptions['rules'];
  /** Default: 20 heaps. Its width defaults to that of the narrowest agent, or else to 4 bits or what its boards need. */
  readonly family?: FamilySpec | { readonly bits?: number };
  readonly role?: Role;
  readonly method?: MethodChoice;
  readonly samples?: number;
  readonly budget?: number;
  /** Seeds the samples, the `random` agent and the default learners. Default 0. */
  readonly seed?: number;
  /** The most training steps for each default learner. */
  readonly steps?: number;
  /** The most heaps in the figure of accuracy against heap count; 0 leaves it out. Default 1,000. */
  readonly curveHeaps?: number;
  /** Replaces a different comparison in `out`. */
  readonly force?: boolean;
  /** Called once all input has been checked. */
  readonly onStart?: (outline: Outline) => void;
  /** Called with each row of the table as soon as it is known. */
  readonly onRow?: (row: ComparedAgent) => void;
  readonly onProgress?: OnProgress;
}

export type Plan = Awaited<ReturnType<typeof planComparison>>;

const DEFAULT_AGENTS = ['replay', 'board-storage', 'two-frame', 'pairing', 'random'];
const DEFAULT = { heaps: 20, bits: 4, curveHeaps: 1000 };

/** Every agent that this loads is put in `opened`, for the caller to close even if a later one is refused. */
export async function planComparison(settings: CompareOptions, opened: Agent[]) {
  const { out, agents = [], steps, force, seed, timeout, cell } = settings;
  if (typeof out !== 'string' || out === '') throw new InputError('a comparison needs a folder: give --out');
  const trains = agents.length === 0;
  if (!trains && steps !== undefined) throw new InputError('--steps limits the default learners, so name no agents');
  const feed = settings.feed && parseChoice('feed', settings.feed, FEEDS);
  const how = {
    role: parseChoice('role', settings.role ?? 'both', ROLES),
    method: parseChoice('method', settings.method ?? 'auto', METHODS),
    samples: settings.samples ?? DEFAULT_SAMPLES,
    budget: settings.budget ?? DEFAULT_BUDGET,
    seed: checkInteger('seed', settings.seed ?? 0, 0),
    curveHeaps: checkInteger('curveHeaps', settings.curveHeaps ?? DEFAULT.curveHeaps, 0, MAX_HEAPS),
  };

  const asked = await loadRules(settings.rules);
  const usual = (asked ?? nim) === nim ? DEFAULT_AGENTS : ['optimal', ...DEFAULT_AGENTS];
  const entrants = await loadEntrants(trains ? usual : agents, { feed, rules: asked, seed, timeout, cell }, opened);
  const family = commonFamily(settings.family ?? {}, entrants);
  const rules = recordOf(asked ?? commonRules(entrants, family.bits), family.bits);
  const scoring = { family, rules, ...how };
  const { curveHeaps: _, ...masteryOptions } = how;
  for (const { agent } of entrants) checkMastery(agent, family, { ...masteryOptions, rules });
  const learners = Object.entries(trains ? defaultLearners(scoring) : {}).map(([name, own]) => {
    // Defaults are left open, so that a run in the folder goes on as it was begun.
    const config = { bits: family.bits, rules, seed: how.seed, steps, ...own };
    parseConfig(config, 'the default learners');
    // A folder named by its whole path cannot be taken for another kind of agent argument.
    return { name, config, folder: resolve(join(out, name)), force, feed, scoring };
  });

  const named = trains ? null : agents.map((agent) => (typeof agent === 'string' ? agent : agent.name));
  const feeds = entrants.map(({ agent }) => agent.feed ?? null);
  const game = rules !== 'nim' && { rules };
  const compared = { agents: named, family: familyKey(family), ...game, feeds, ...how, steps: steps ?? null };
  if (!force) {
    checkFolder(out, compared);
    for (const { config, name } of learners) checkRunFolder(config, join(out, name));
  }
  const names = [...entrants, ...learners].map(({ name }) => name);
  const setting = { family: describeFamily(family), rules: rulesName(rules), role: how.role, feed: feed ?? 'decision' };
  return { entrants, learners, scoring, compared, outline: { agents: names, ...setting } satisfies Outline };
}

/** The settings of each default learner, by its name. The bitwise network is for NIM, which is solved bit by bit. */
function defaultLearners({ family, rules }: Scoring): Record<string, Settings> {
  const bitwise = { method: 'self-play', network: 'bitwise', bits: Math.min(family.bits, DEFAULT.bits) };
  return {
    'self-play': { method: 'self-play' },
    supervised: { method: 'supervised' },
    ...(rules === 'nim' && { 'self-play-bitwise': bitwise }),
  };
}

async function loadEntrants(given: NonNullable<CompareOptions['agents']>, options: LoadOptions, opened: Agent[]) {
  const entrants: Entrant[] = [];
  for (const one of given) {
    const isNamed = typeof one === 'object' && one !== null && 'agent' in one && !('move' in one || 'observe' in one);
    const item = isNamed ? one.agent : (one as Given);
    const source =
      typeof item === 'string'
        ? await resolveAgent(item, options)
        : { learned: null, about: 'An agent of the calling program.', agent: () => item };
    const agent = await source.agent();
    if (typeof item === 'string') opened.push(agent);
    // Figures tell agents apart by name alone.
    const taken = new Set(entrants.map(({ name }) => cellText(name).trim()));
    const wanted = isNamed ? String(one.name) : agent.name;
    let name = wanted;
    for (let copy = 2; taken.has(cellText(name).trim()); copy++) name = `${wanted} (${copy})`;
    entrants.push({ name, agent, source });
  }
  return entrants;
}

function commonFamily(given: NonNullable<CompareOptions['family']>, entrants: readonly Entrant[]): Family {
  const widths = entrants.flatMap(({ agent }) => agent.bits ?? []);
  const narrowest = widths.length > 0 ? Math.min(...widths) : undefined;
  if ('boards' in given) return checkFamily(given, narrowest);
  return checkFamily({ heaps: DEFAULT.heaps, ...given }, narrowest ?? DEFAULT.bits);
}

/** The game of those agents that state one. Scoring one of them under other rules has to be asked for. */
function commonRules(entrants: readonly Entrant[], bits: number): Ruleset {
  const [first, ...rest] = entrants.flatMap(({ name, agent: { rules, underRules } }) =>
    rules === undefined || underRules ? [] : { name, rules },
  );
  const other = rest.find(({ rules }) => !sameRules(first.rules, rules, bits));
  if (!other) return checkRules(first?.rules);
  const [one, two] = [first, other].map(({ name, rules }) => `${quote(name)} plays ${rulesName(rules)}`);
  throw new InputError(`agent ${one}, and ${two}; choose the game with --rules`);
}
