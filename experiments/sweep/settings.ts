// From a condition's settings to its config, which decides its runs. A config names files as the sweep file does, and
// knows them by digests, so it holds no path of one machine and is made without running anybody's code.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { configDifference, parseConfig } from '../../agents/learned/methods.js';
import { type Config, migratedConfig } from '../../agents/learned/trainer.js';
import { digestOf, isModulePath } from '../../agents/learned/user-code.js';
import { MAX_BITS } from '../../src/game/board.js';
import { afterMisere, checkRules, type Ruleset, rulesName } from '../../src/game/rules.js';
import { loadRules } from '../../src/io/rules.js';
import { checkInteger, InputError, quote } from '../../src/support/errors.js';
import { type CheckedSpec, unquoted } from './spec.js';

type Settings = Readonly<Record<string, unknown>>;

/** An outside agent's config has `bits` only if the sweep file states them. */
export const configSchema = z.preprocess(
  (stored) => (isOutside(Object(stored)) ? stored : migratedConfig(stored)),
  z.looseObject({ method: z.string(), bits: z.int().optional(), seed: z.int() }),
) as unknown as z.ZodType<Config>;

/** An outside agent's: `train` is a program or nothing, and `agent` a program or an agent argument. */
export type OutsideConfig = Config & { readonly train?: readonly string[]; readonly agent: string | readonly string[] };

export const isOutside = (config: Config): config is OutsideConfig => 'agent' in config;

/** The file of a module of rules, which may be named as `misere:FILE`. */
const rulesFile = (rules: string, base: string) => resolve(base, afterMisere(rules) ?? rules);

export function gameOf(rules: string, base: string): { rules: string; rulesDigest?: string } {
  const isModule = /\.[cm]?[jt]s$/i.test(rules);
  return isModule ? { rules, rulesDigest: digestOf(rulesFile(rules, base)) } : { rules: rulesName(rules) };
}

/** The rules that a config or a measure states, if any. This runs their module. */
export async function loadGame({ rules, rulesDigest }: Settings, base: string): Promise<Ruleset | undefined> {
  if (typeof rules !== 'string') return undefined;
  if (!rulesDigest) return checkRules(rules);
  const path = rulesFile(rules, base);
  if (digestOf(path) !== rulesDigest) throw new InputError(`${path} has changed since this run was set up`);
  return loadRules(afterMisere(rules) === undefined ? path : `misere:${path}`);
}

/** The path of each module of a cell or a loss that `settings` names. */
export function modulePaths(settings: Settings, base: string): Record<string, string> {
  const named = ['cell', 'loss'].filter((key) => isModulePath(String(settings[key])));
  return Object.fromEntries(named.map((key) => [key, resolve(base, String(settings[key]))]));
}

/** `isOlder`: the sweep was begun before there was a stabilise phase, or a default that depends on a module's game. */
export function configOf(
  stated: Settings,
  programs: Pick<CheckedSpec, 'train' | 'agent'>,
  base: string,
  source: string,
  isOlder = false,
): Config {
  const game = stated.rules === undefined ? {} : gameOf(String(stated.rules), base);
  if (programs.train || programs.agent) return outsideConfig({ ...stated, ...game }, programs, base);
  const list = Object.keys(stated).find((key) => key !== 'board' && Array.isArray(stated[key]));
  if (list) throw new InputError(`settings.${list}: it takes one value; lists go under grid`);
  const { maxTake, ...settings } = Object.fromEntries(
    Object.entries(stated).map(([key, value]) => [key, unquoted(value)]),
  );
  const paths = modulePaths(settings, base);
  const named = Object.fromEntries(Object.keys(paths).map((key) => [key, settings[key]]));
  const given = { ...settings, ...game, ...paths };
  const configWith = (defaults: Settings): Config => ({ ...withDefaults({ ...defaults, ...given }, source), ...named });
  const usual = configWith({});
  const config = isOlder && usual.stabilise ? configWith({ stabilise: false }) : usual;
  // Only a file of an earlier release can have `maxTake`.
  if (maxTake !== undefined) return migratedConfig({ ...config, maxTake }) as Config;
  if (isOlder || !config.rulesDigest) return config;
  // Other defaults may depend on the module's game, so they are left to the run, which loads it.
  const isKnown = (key: string) => key in given || /^(bits|seed|backend|board)$|Digest$/.test(key);
  return Object.fromEntries(Object.entries(config).filter(([key]) => isKnown(key))) as Config;
}

/** A game in which every size has a move. Settings are checked against it in place of a module's game. */
const STAND_IN = { name: 'a module', allows: (from: number, to: number) => from - to === 1 };

function withDefaults({ rulesDigest, ...settings }: Settings, source: string): Config {
  if (!rulesDigest) return parseConfig(settings, source);
  return { ...parseConfig({ ...settings, rules: STAND_IN }, source), rules: settings.rules, rulesDigest };
}

/** How a stored config differs from the wanted one, in words, or null if they are of the same run. */
export function difference(held: Config, wanted: Config, source: string): string | null {
  const isEdited = (key: string) => held[`${key}Digest`] !== (wanted[`${key}Digest`] ?? held[`${key}Digest`]);
  if (isOutside(held) && isEdited('files')) return 'a file that its commands name has been edited since';
  const module = ['rules', 'cell', 'loss'].find((key) => held[`${key}Digest`] && isEdited(key));
  if (module) return `its ${module} module has been edited since`;
  const cause = configDifference(held, wanted);
  if (!cause || isOutside(held) || isOutside(wanted)) return cause;
  // A setting that was added since the file was written takes its default.
  const filled = withDefaults(held, `${source} is damaged`);
  if (wanted.rulesDigest) return configDifference(filled, wanted) && cause;
  return configDifference(filled, withDefaults(wanted, source));
}

/** `{name}` stands for a value, and `{{name}}` for itself with one pair of braces. */
const FIELD = /\{(\{[a-z_][\w-]*\})\}|\{([a-z_][\w-]*)\}/gi;

export function fillIn(word: string, values: Settings): string {
  return word.replace(FIELD, (field, literal: string | undefined, name: string) => {
    if (literal) return literal;
    if (!Object.hasOwn(values, name))
      throw new InputError(`${field} is not {folder}, {seed} or a setting; {${field}} is text`);
    return typeof values[name] === 'string' ? values[name] : JSON.stringify(values[name]);
  });
}

/** The scripts that a command names are a part of its config. Other files are noted as each run uses them. */
export const isScript = (path: string) => /\.(py|[cm]?[jt]s|sh|r|jl)$/i.test(path);

function outsideConfig(stated: Settings, { train, agent }: Pick<CheckedSpec, 'train' | 'agent'>, base: string): Config {
  if (!agent) throw new InputError('train needs agent too: the agent to score once it has run');
  const taken = ['train', 'agent', 'folder', 'filesDigest'].find((key) => key in stated);
  if (taken) throw new InputError(`${quote(taken)} cannot be the name of a setting`);
  const bits = stated.bits === undefined ? {} : { bits: checkInteger('bits', unquoted(stated.bits), 1, MAX_BITS) };
  const isProgram = typeof agent === 'string' && /^exec:/i.test(agent);
  const programs = { ...(train && { train: wordsOf(train) }), agent: isProgram ? wordsOf(agent.slice(5)) : agent };
  const config = { ...stated, method: String(stated.method ?? 'outside'), ...bits, seed: 0 };
  const words = Object.values(programs).flatMap((given) => [given].flat());
  const files = words
    .map((word) => resolve(base, fillIn(word, { rules: 'nim', ...config, folder: '\0' })))
    .filter((path, i) => !path.includes('\0') && (words[i] === agent || isScript(path)))
    .filter((path) => !path.includes('\n') && statSync(path, { throwIfNoEntry: false })?.isFile());
  return { ...config, ...programs, filesDigest: [...new Set(files)].map(digestOf).join('') } as unknown as Config;
}

/** A command as one text is only split at blanks, since no shell is to read a setting. */
function wordsOf(command: string | readonly string[]): readonly string[] {
  if (typeof command !== 'string') return command;
  if (!/["'\\$`|&;<>()*?~]|^\s*\w+=/.test(command)) return command.trim().split(/\s+/);
  throw new InputError(`no shell reads ${quote(command)}; write it as a list of words, such as [python3, train.py]`);
}
