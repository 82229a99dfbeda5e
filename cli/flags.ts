import type { ArgumentsCamelCase, Argv, CommandModule } from 'yargs';
import { FEEDS } from '../src/agent/agent.js';
import { isNumeric } from '../src/game/notation.js';
import { RULES_CHOICES } from '../src/game/rules.js';
import { checkInteger, InputError, parseChoice, quote } from '../src/support/errors.js';

/** A command whose handler's arguments are typed by its builder. Handlers import heavy modules when they run. */
export function defineCommand<Flags>(command: {
  command: string;
  describe: string;
  builder(cli: Argv): Argv<Flags> | Promise<Argv<Flags>>;
  handler(flags: ArgumentsCamelCase<Flags>): void | Promise<void>;
}): CommandModule {
  return command as unknown as CommandModule;
}

/** A flag that takes one value, read by `parse`. Left out, it is undefined, so the library's default applies. */
export function valueFlag<T>(name: string, describe: string, parse: (text: string) => T) {
  return {
    type: 'string',
    requiresArg: true,
    describe,
    coerce(given: string | string[]): T {
      if (Array.isArray(given)) throw new InputError(`--${name} is given more than once`);
      if (typeof given !== 'string' || given.trim() === '') throw new InputError(`--${name} needs a value`);
      return parse(given);
    },
  } as const;
}

export const wordsOf = (text: string): string[] => text.trim().split(/[\s,;]+/);

export const textFlag = (name: string, describe: string) => valueFlag(name, describe, (text) => text);

export function choiceFlag<T extends string>(name: string, describe: string, choices: readonly T[]) {
  return valueFlag(name, `${describe} [${choices.join(', ')}]`, (text) => parseChoice(`--${name}`, text, choices));
}

/** Reads `10000`, `10,000`, `10_000` or `1e4`. */
export function parseNumber(name: string, text: string): number {
  const plain = /^\d{1,3}([,_]\d{3})+$/.test(text) ? text.replace(/[,_]/g, '') : text.trim();
  if (!isNumeric(plain)) throw new InputError(`--${name} must be a number, not ${quote(text)}`);
  return Number(plain);
}

export const numberFlag = (name: string, describe: string) =>
  valueFlag(name, describe, (text) => parseNumber(name, text));

export function integerFlag(name: string, describe: string, min: number, max?: number) {
  return valueFlag(name, describe, (text) => checkInteger(`--${name}`, parseNumber(name, text), min, max));
}

export const jsonFlag = { json: { type: 'boolean', describe: 'Print one JSON value and nothing else' } } as const;
export const seedFlag = { seed: integerFlag('seed', 'Seed of every random draw (default 0)', 0) };
/** Its value goes through `loadRules`. */
export const rulesFlag = {
  rules: textFlag('rules', `The game: ${RULES_CHOICES} or a module (default: the agent's own, or nim)`),
};
export const forceFlag = { force: { type: 'boolean', describe: 'Replace a different run in the folder' } } as const;

export const agentPositional = {
  type: 'string',
  demandOption: true,
  describe:
    'A built-in name, a run folder, a model or machine file, a JavaScript module, exec:COMMAND, or search:N:AGENT',
} as const;

/** The flags that say how an agent argument is loaded. Their names are those of `LoadOptions`. */
export const agentFlags = {
  feed: choiceFlag('feed', 'Which boards a token controller is given', FEEDS),
  timeout: numberFlag('timeout', 'Seconds to wait for each answer of an outside agent (default 20)'),
  cell: textFlag('cell', 'The module of the custom cell that a model was trained with'),
};
