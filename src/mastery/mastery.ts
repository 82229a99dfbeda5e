import type { Agent } from '../agent/agent.js';
import { fitted } from '../agent/fit.js';
import { guarded } from '../agent/guard.js';
import { type AnyWidthSpec, describeFamily, type FamilySpec, largestSize, ROLES, type Role } from '../game/family.js';
import { MAX_BITS, type RulesSpec } from '../game/rules.js';
import { solutionOf } from '../solution/solution.js';
import { checkInteger, checkOptions, InputError, parseChoice, quote } from '../support/errors.js';
import type { OnProgress } from '../support/progress.js';
import type { Seed } from '../support/random.js';
import { DEFAULT_BUDGET, MAX_BUDGET } from './budget.js';
import { withinCalls } from './calls.js';
import { assumptionsOf, conflict, crossExamine } from './evidence.js';
import { hasItems, wouldRefute } from './items.js';
import { investigate, METHODS, obstacleTo } from './methods/methods.js';
import { DEFAULT_SAMPLES } from './methods/sampled/cost.js';
import { reasonText } from './reasons.js';
import {
  MASTERIES,
  type Mastery,
  type MasteryResult,
  type MethodChoice,
  rulesSetting,
  type Score,
  type Setting,
} from './result.js';
import { type Counts, type Finding, type Findings, type Task, taskAt } from './task.js';
import { confirm } from './witness.js';

export const MAX_SAMPLES = 100_000_000;

export interface MasteryOptions<Asked extends Mastery = Mastery> {
  /** The game. Default: the agent's own, or else NIM. */
  readonly rules?: RulesSpec;
  /** Default `both`. */
  readonly role?: Role;
  /** Default `auto`: the strongest method that settles the question within the budget. */
  readonly method?: MethodChoice;
  /** The masteries to score. Default: all three. */
  readonly only?: readonly Asked[];
  /** Items in a sample; default 10,000. Weak mastery takes at most 200, or a fiftieth if that is more. */
  readonly samples?: number;
  readonly seed?: Seed;
  /** The most states that a search keeps; default 5,000,000. Every limit on work is in proportion to it. */
  readonly budget?: number;
  /** The most histories that the agent is asked about. The budget is lowered until the work fits. */
  readonly maxCalls?: number;
  readonly onProgress?: OnProgress;
}

/** The options that `accuracy` takes too. */
export const SHARED_OPTIONS = {
  rules: 1,
  role: 1,
  method: 1,
  samples: 1,
  seed: 1,
  budget: 1,
  maxCalls: 1,
  onProgress: 1,
} as const;

/** Scores `agent` on a family of starting boards. The caller closes the agent. */
export function mastery<Asked extends Mastery = Mastery>(
  agent: Agent,
  spec: FamilySpec,
  options?: MasteryOptions<Asked>,
): Promise<MasteryResult<Asked>>;
/** With `bits: 'any'`, the verdict on a bitwise machine is about every width. */
export function mastery<Asked extends Mastery = Mastery>(
  agent: Agent,
  spec: FamilySpec | AnyWidthSpec,
  options?: MasteryOptions<Asked>,
): Promise<MasteryResult<Asked, number | 'any'>>;
export async function mastery<Asked extends Mastery = Mastery>(
  given: Agent,
  spec: FamilySpec | AnyWidthSpec,
  options: MasteryOptions<Asked> = {},
): Promise<MasteryResult<Asked, number | 'any'>> {
  const { task, method, asked } = checkMastery(given, spec, options);
  const { maxCalls, ...rest } = options;
  if (maxCalls !== undefined)
    return withinCalls(task, maxCalls, (agent, own) => mastery(agent, spec, { ...rest, ...own }));
  const open = asked.filter((name) => hasItems(task, name));

  const found = await investigate(task, method, open);
  const findings = shareFailures(task, await crossExamine(task, found));

  const scores: Partial<Record<Mastery, Score>> = {};
  for (const name of asked) {
    const vacuous = { method: method === 'auto' ? 'exact' : method, counts: { passed: 0n, total: 0n } } as const;
    scores[name] = await scoreOf(task, name, findings[name] ?? vacuous);
  }
  const isProved = asked.some((name) => scores[name]?.verdict === 'proved');
  const assumes = await assumptionsOf(task.agent, given, isProved);
  return { ...settingOf(task, given, assumes), ...(scores as Record<Asked, Score>) };
}

/** What the methods find about strong mastery in both roles, with the closed set if that is a proof. */
export async function strongFinding(given: Agent, spec: FamilySpec | AnyWidthSpec, options: MasteryOptions = {}) {
  const { task, method } = checkMastery(given, spec, options);
  const { strong } = await crossExamine(task, await investigate(task, method, ['strong']));
  const score = await scoreOf(task, 'strong', strong as Finding);
  await assumptionsOf(task.agent, given, Boolean(strong?.proved));
  return { task, score, proof: strong?.proof };
}

/** What a result is about. `given` is the agent as the caller handed it in. */
export function settingOf(task: Task, given: Agent, assumes: readonly string[]): Setting<number | 'any'> {
  const { agent, family, anyWidth, role, seed } = task;
  const heaps = family.kind === 'list' ? null : family.heaps;
  return {
    agent: agent.name,
    feed: agent.feed ?? null,
    assumes,
    ...rulesSetting(given, task.solution.rules, family.bits),
    family: { description: describeFamily(family, anyWidth), heaps, bits: anyWidth ? 'any' : family.bits },
    role,
    seed,
  };
}

/** Refuses at once, and without asking the agent anything, whatever `mastery` would refuse as bad input. */
export function checkMastery(given: Agent, spec: FamilySpec | AnyWidthSpec, options: MasteryOptions = {}) {
  checkOptions('mastery', options, { ...SHARED_OPTIONS, only: 1 });
  const task = taskOf(given, spec, options);
  const method = parseChoice('method', options.method ?? 'auto', METHODS);
  const obstacle = obstacleTo(method, task);
  if (obstacle) throw new InputError(`method ${method} does not apply: ${obstacle}`);
  if (options.only !== undefined && !Array.isArray(options.only)) {
    throw new InputError(`only must list some of ${MASTERIES.join(', ')}`);
  }
  const only = (options.only ?? MASTERIES).map((name) => parseChoice('mastery', name, MASTERIES));
  return { task, method, asked: MASTERIES.filter((name) => only.includes(name)) };
}

/** What every method is handed, checked and with its defaults filled in. */
export function taskOf(given: Agent, spec: FamilySpec | AnyWidthSpec, options: Omit<MasteryOptions, 'method'>): Task {
  const checked = guarded(given);
  const anyWidth = spec?.bits === 'any';
  if (anyWidth && !(checked.atWidth && checked.model)) {
    throw new InputError(
      `agent ${quote(checked.name)} is not a bitwise machine or network, which --bits any needs; give --bits B`,
    );
  }
  const { agent, rules, family } = fitted(checked, anyWidth ? { ...spec, bits: MAX_BITS } : spec, options.rules);
  return {
    agent: anyWidth ? checked : agent,
    anyWidth,
    solution: solutionOf(rules, family.bits, largestSize(family)),
    family,
    role: parseChoice('role', options.role ?? 'both', ROLES),
    samples: checkInteger('samples', options.samples ?? DEFAULT_SAMPLES, 1, MAX_SAMPLES),
    seed: options.seed ?? 0,
    budget: checkInteger('budget', options.budget ?? DEFAULT_BUDGET, 1, MAX_BUDGET),
    onProgress: options.onProgress ?? (() => {}),
  };
}

/** One game can refute several masteries, so a failure found for one is offered to the others, proved or not. */
function shareFailures(task: Task, findings: Findings): Findings {
  const shared = { ...findings };
  for (const name of MASTERIES) {
    const own = findings[name];
    if (!own || own.failure) continue;
    const lender = MASTERIES.find((other) => {
      const game = findings[other]?.failure;
      return game && wouldRefute(task, game, name);
    });
    if (lender)
      shared[name] = { ...own, failure: findings[lender]?.failure, bits: findings[lender]?.bits, foundBy: lender };
  }
  return shared;
}

async function scoreOf(task: Task, name: Mastery, finding: Finding): Promise<Score> {
  const { method, counts, failure, bits, proved, reasons = [] } = finding;
  const witness = failure
    ? { ...(await confirm(bits ? taskAt(task, bits) : task, name, failure)), ...(bits && { bits }) }
    : null;
  if (proved && witness) throw conflict(task.agent.name, name, witness);
  const unsettled = finding.interval ? 'unrefuted' : 'undecided';
  return {
    verdict: counts?.total === 0n ? 'vacuous' : failure ? 'refuted' : proved ? 'proved' : unsettled,
    method,
    passed: counts ? String(counts.passed) : null,
    total: counts ? String(counts.total) : null,
    score: counts ? ratio(counts) : proved ? 1 : null,
    interval: finding.interval ?? null,
    bound: finding.bound ?? null,
    witness,
    foundBy: failure ? (finding.foundBy ?? method) : null,
    distribution: finding.distribution ?? null,
    cut: finding.cut ?? false,
    reasons,
    reason: reasons.map(reasonText).join('; ') || null,
    ...(proved && finding.certificate && { certificate: finding.certificate }),
  };
}

/** `passed / total`, which is 1 only if they are equal, however large they are. */
function ratio({ passed, total }: Counts): number | null {
  if (total === 0n) return null;
  if (passed === total) return 1;
  const excess = BigInt(Math.max(0, 4 * total.toString(16).length - 1000));
  return Math.min(Number(passed >> excess) / Number(total >> excess), 1 - Number.EPSILON / 2);
}
