#!/usr/bin/env node
import yargs, { type CommandModule } from 'yargs';
import { hideBin } from 'yargs/helpers';
import { VERSION } from '../src/io/files.js';
import { commandLine, setCommand } from '../src/io/provenance.js';
import { InputError, messageOf } from '../src/support/errors.js';
import { guardOutput } from './print.js';

guardOutput();
setCommand(commandLine(hideBin(process.argv)));

const COMMANDS: Record<string, () => Promise<{ command: CommandModule }>> = {
  compare: () => import('./commands/compare.js'),
  mastery: () => import('./commands/mastery.js'),
  accuracy: () => import('./commands/accuracy.js'),
  dataset: () => import('./commands/dataset.js'),
  grade: () => import('./commands/grade.js'),
  search: () => import('./commands/search.js'),
  train: () => import('./commands/train.js'),
  trace: () => import('./commands/trace.js'),
  export: () => import('./commands/export.js'),
  check: () => import('./commands/check.js'),
  serve: () => import('./commands/serve.js'),
  play: () => import('./commands/play.js'),
  reproduce: () => import('./commands/reproduce.js'),
  sweep: () => import('./commands/sweep.js'),
  report: () => import('./commands/report.js'),
};
const [name, ...rest] = hideBin(process.argv);
const isNamed = Object.hasOwn(COMMANDS, name);

const cli = yargs(isNamed ? rest : hideBin(process.argv))
  .scriptName(isNamed ? `nimgym ${name}` : 'nimgym')
  .locale('en')
  .version(VERSION)
  .parserConfiguration({
    'greedy-arrays': false,
    'parse-numbers': false,
    'parse-positional-numbers': false,
    'dot-notation': false,
  })
  .strict()
  .middleware((flags) => {
    // What a user's module logs must not end up in the JSON.
    if (flags.json) console.log = console.info = console.debug = console.error;
  })
  .wrap(Math.min(120, process.stdout.columns ?? 120))
  .fail((message, error) => {
    throw message ? new InputError(message.replace(/\s*\n\s*/g, ' ')) : error;
  });

// A command that is named starts sooner as the only one, and as the default, whose help yargs writes only on request.
if (isNamed) {
  const { command } = await COMMANDS[name]();
  cli.command({ ...command, command: String(command.command).replace(name, '$$0') });
} else {
  for (const { command } of await Promise.all(Object.values(COMMANDS).map((load) => load()))) cli.command(command);
  cli.usage('$0 <command>\n\nCan a neural network truly master NIM?');
  cli.demandCommand(1, 'name a command; nimgym --help lists them');
}

try {
  await cli.parseAsync();
} catch (error) {
  const debug = process.env.NIMGYM_DEBUG && error instanceof Error;
  console.error(`nimgym: ${debug ? error.stack : messageOf(error)}`);
  // yargs rethrows a refused flag as its own error, past `fail`, when a command's flags are built asynchronously.
  process.exitCode = error instanceof Error && ['InputError', 'YError'].includes(error.name) ? 2 : 1;
}
