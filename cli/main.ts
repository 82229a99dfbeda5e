#!/usr/bin/env node
import yargs from 'yargs';
import { hideBin } from 'yargs/helpers';
import { VERSION } from '../src/io/files.js';
import { commandLine, setCommand } from '../src/io/provenance.js';
import { InputError, messageOf } from '../src/support/errors.js';
import { command as accuracy } from './commands/accuracy.js';
import { command as check } from './commands/check.js';
import { command as compare } from './commands/compare.js';
import { command as exportCommand } from './commands/export.js';
import { command as mastery } from './commands/mastery.js';
import { command as play } from './commands/play.js';
import { command as report } from './commands/report.js';
import { command as reproduce } from './commands/reproduce.js';
import { command as search } from './commands/search.js';
import { command as serve } from './commands/serve.js';
import { command as sweep } from './commands/sweep.js';
import { command as trace } from './commands/trace.js';
import { command as train } from './commands/train.js';
import { guardOutput } from './print.js';

guardOutput();
setCommand(commandLine(hideBin(process.argv)));

const cli = yargs(hideBin(process.argv))
  .scriptName('nimgym')
  .usage('$0 <command>\n\nCan a neural network truly master NIM?')
  .locale('en')
  .version(VERSION)
  .parserConfiguration({
    'greedy-arrays': false,
    'parse-numbers': false,
    'parse-positional-numbers': false,
    'dot-notation': false,
  })
  .command([
    compare,
    mastery,
    accuracy,
    search,
    train,
    trace,
    exportCommand,
    check,
    serve,
    play,
    reproduce,
    sweep,
    report,
  ])
  .demandCommand(1, 'name a command; nimgym --help lists them')
  .strict()
  .middleware((flags) => {
    // What a user's module logs must not end up in the JSON.
    if (flags.json) console.log = console.info = console.debug = console.error;
  })
  .wrap(Math.min(120, process.stdout.columns ?? 120))
  .fail((message, error) => {
    throw message ? new InputError(message.replace(/\s*\n\s*/g, ' ')) : error;
  });

try {
  await cli.parseAsync();
} catch (error) {
  const debug = process.env.NIMGYM_DEBUG && error instanceof Error;
  console.error(`nimgym: ${debug ? error.stack : messageOf(error)}`);
  // yargs rethrows a refused flag as its own error, past `fail`, when a command's flags are built asynchronously.
  process.exitCode = error instanceof Error && ['InputError', 'YError'].includes(error.name) ? 2 : 1;
}
