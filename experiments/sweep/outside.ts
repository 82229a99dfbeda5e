// A run of someone else's agent: a program that trains into a folder, and the agent that it leaves there.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { type Program, startChild } from '../../agents/external/child.js';
import { execAgent } from '../../agents/external/exec.js';
import type { Metrics } from '../../agents/learned/trainer.js';
import { resolveAgent } from '../../agents/load.js';
import { makeFolder, readJson, readText, VERSION } from '../../src/io/files.js';
import { provenance } from '../../src/io/provenance.js';
import { quote, readingAt } from '../../src/support/errors.js';
import { parseWith } from '../../src/support/schema.js';
import { type Digests, outsideFolder } from './inputs.js';
import { curveOf, type Trained } from './result.js';
import type { Learned } from './score.js';
import { fillIn, type OutsideConfig } from './settings.js';

/** Longer than a command's, since nobody watches a sweep, and its agents start on a busy machine. */
const DEFAULT_TIMEOUT = 120;

function programOf(words: readonly string[], config: OutsideConfig, run: string, base: string): Program {
  const { train, agent, seed, filesDigest, rulesDigest, method, ...stated } = config;
  const settings = method === 'outside' ? stated : { method, ...stated };
  const given = { seed, rules: stated.rules ?? 'nim', folder: outsideFolder(run) };
  const env = { NIMGYM_RUN: JSON.stringify({ ...given, settings }) };
  return { words: words.map((word) => fillIn(word, { method, ...stated, ...given })), cwd: base, env };
}

/** The words are this script's arguments, which it does not parse. `times` ends with its children's CPU time. */
const TIMED = 'log=$1; shift; "$@" </dev/null >>"$log" 2>&1; status=$?; times; exit $status';

/** Runs the program that trains, and gives the CPU seconds of it and of all that it waited for. */
export async function trainOutside(config: OutsideConfig, run: string, base: string): Promise<number | null> {
  if (!config.train) return null;
  makeFolder(outsideFolder(run));
  const program = programOf(config.train, config, run, base);
  const log = resolve(run, 'train.log');
  const child = startChild({ ...program, words: ['sh', '-c', TIMED, 'sh', log, ...program.words] });
  let times = '';
  child.process.stdout.on('data', (text: string) => (times += text));
  child.process.ref();
  const [code, signal] = await once(child.process, 'exit');
  await child.stop(1000);
  if (code !== 0) {
    const last = (await tailOf(log)).trim().split('\n').at(-1) || child.stderr();
    throw new Error(`${quote(config.train.join(' '))} ended with ${signal ?? `code ${code}`}: ${last} (see ${log})`);
  }
  const parts = [...times.matchAll(/(\d+)m(\d+)[.,](\d+)s/g)].slice(-2);
  return parts.reduce((sum, [, minutes, whole, part]) => sum + 60 * Number(minutes) + Number(`${whole}.${part}`), 0);
}

async function tailOf(log: string): Promise<string> {
  if (!existsSync(log)) return '';
  const start = Math.max(0, statSync(log).size - 500);
  return (await createReadStream(log, { start, encoding: 'utf8' }).toArray()).join('');
}

const count = z.int().min(0).optional();
const counts = { steps: count, tokens: count, evaluations: count, parameters: count, heaps: count };
const outcomeSchema = z.object({ about: z.string().max(2000).optional(), ...counts });
const rowSchema = z.looseObject({ step: z.number() });

export async function outsideAgent(
  config: OutsideConfig,
  run: string,
  base: string,
  files: Digests,
  timeout = DEFAULT_TIMEOUT,
): Promise<Learned> {
  const folder = outsideFolder(run);
  const [reported, log] = [join(folder, 'outcome.json'), join(folder, 'metrics.jsonl')];
  const { about, ...outcome } = parseWith(outcomeSchema, existsSync(reported) ? readJson(reported) : {}, reported);
  const program = programOf([config.agent].flat(), config, run, base);
  const [, search, name] = /^((?:search:\d+:)*)(.*)$/is.exec(program.words[0]) as string[];
  const path = resolve(base, name);
  const argument = search + (/^[\w-]+$/.test(name) && !existsSync(path) ? name : path);
  const source = typeof config.agent === 'string' ? await resolveAgent(argument) : undefined;
  const trained: Trained = {
    about:
      about ?? (config.train ? undefined : source?.about) ?? 'An outside program, which does not say what it was told.',
    writtenBy: VERSION,
    hash: createHash('sha256')
      .update(JSON.stringify([config.filesDigest, files, provenance(source?.file).modelHash]))
      .digest('hex'),
    outcome: outcome as Trained['outcome'],
    states: null,
    curve: curveOf(existsSync(log) ? readLog(log) : []),
  };
  const final: Learned['final'] = async (options) =>
    source
      ? (await resolveAgent(argument, { ...options, seed: config.seed, timeout })).agent()
      : execAgent(program, timeout);
  return { trained, file: source?.file, final };
}

/** A program that started again may have logged steps twice; its later rows stand. Python writes NaN, which JSON lacks. */
function readLog(path: string): Metrics[] {
  const rows: Metrics[] = [];
  for (const [i, line] of readText(path).split('\n').entries()) {
    if (line.trim() === '') continue;
    const [place, json] = [`${path}, line ${i + 1}`, line.replace(/(?<=:\s*)(NaN|-?Infinity)(?=\s*[,}])/g, 'null')];
    const value = readingAt(`${place} is not JSON`, () => JSON.parse(json));
    const row = parseWith(rowSchema, value, place) as Metrics;
    while ((rows.at(-1)?.step ?? Number.NEGATIVE_INFINITY) >= row.step) rows.pop();
    rows.push(row);
  }
  return rows;
}
