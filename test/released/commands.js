// Runs many commands in one process, so that they load their libraries once. Each one's output ends with a form feed.
// Usage: node commands.js MAIN COMMAND…
import { pathToFileURL } from 'node:url';

const [node, , main, ...commands] = process.argv;
// Each command guards the output anew.
for (const emitter of [process, process.stdout, process.stderr]) emitter.setMaxListeners(0);

for (const [i, command] of commands.entries()) {
  process.argv = [node, main, ...command.split(' ')];
  const exited = new Promise((resolve) => Object.assign(process, { exit: resolve }));
  await import(`${pathToFileURL(main)}?${i}`);
  // yargs prints help in its own time, and then exits.
  if (command.endsWith('--help')) await exited;
  if (process.exitCode) throw new Error(`nimgym ${command} failed`);
  process.stdout.write('\f');
}
