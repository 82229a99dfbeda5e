// What scripts can rely on: command flags and the keys of --json. docs/library.md pins the exports.
// To record a release: node test/released/surface.js <its built checkout> > test/fixtures/released/<commit>.json
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { execa } from 'execa';

const RUNNER = fileURLToPath(new URL('commands.js', import.meta.url));

/** For each command, what `read` finds in its output with `flag`. */
async function readEach(root, commands, flag, read, cwd) {
  const lines = commands.map((command) => `${command} ${flag}`);
  const { stdout } = await execa(process.execPath, [RUNNER, resolve(root, 'dist/cli/main.js'), ...lines], { cwd });
  return Object.fromEntries(commands.map((command, i) => [command, read(stdout.split('\f')[i])]));
}

/** For each command, the flags in its help. */
export async function flagsOf(root) {
  const { stdout } = await execa(process.execPath, [resolve(root, 'dist/cli/main.js'), '--help']);
  return readEach(root, stdout.match(/(?<=^ {2}nimgym )\w+/gm), '--help', (help) =>
    help.match(/(?<=^ {2,6})--[\w-]+/gm),
  );
}

const SWEEP = 'sweep.yaml';
const JSON_COMMANDS = [
  'mastery two-frame --board 2',
  'mastery pairing --heaps 6 --bits 3 --method sampled --samples 50',
  'mastery replay --heaps any --bits 2',
  'check replay --samples 10',
  'trace replay --bits 3 --game 3,4,6|2,4,6|2,4,1',
  'trace summary --bits 3 --game 3,4,6|2,4,6|2,4,1',
  'trace board-storage --bits 3 --game 3,4,6',
  'trace learned --game 3,4,6',
  'train --method supervised --bits 2 --steps 2 --out supervised',
  'train --method self-play --bits 2 --steps 2 --out self-play',
  'compare replay two-frame supervised --heaps 2 --bits 2 --curve-heaps 4 --samples 50 --out compare',
  'reproduce --list',
  'reproduce trace --out reproduce',
  `sweep ${SWEEP} --dry-run`,
  `sweep ${SWEEP} --workers 1 --out sweep`,
  'report sweep',
];

function keyPaths(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((item) => keyPaths(item, `${path}[]`));
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => [`${path}.${key}`, ...keyPaths(item, `${path}.${key}`)]);
}

/** For each of a fixed list of commands, the path of every key that it prints. */
export async function jsonKeysOf(root) {
  const folder = mkdtempSync(join(tmpdir(), 'nimgym-'));
  try {
    writeFileSync(join(folder, SWEEP), readFileSync(new URL('../fixtures/sweep/sweep.yaml', import.meta.url)));
    return await readEach(root, JSON_COMMANDS, '--json', (text) => [...new Set(keyPaths(JSON.parse(text)))], folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  const root = process.argv[2];
  const surface = { flags: await flagsOf(root), json: await jsonKeysOf(root) };
  console.log(JSON.stringify(surface, null, 1));
}
