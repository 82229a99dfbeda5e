// The scores for Python: the same calls as the commands make, and the same text.
import { withAgent } from '../agents/load.js';
import type { CompareOptions, Outline } from '../experiments/compare/compare.js';
import type { Asker, GradeOptions } from '../experiments/grade/grade.js';
import type { Agent } from '../src/agent/agent.js';
import { promptOf } from '../src/game/prompt.js';
import { provenance, stamped } from '../src/io/provenance.js';
import * as accuracies from '../src/mastery/accuracy/accuracy.js';
import { type Answer, gradeLines } from '../src/mastery/grading.js';
import * as masteries from '../src/mastery/mastery.js';
import { columns, masteryLines } from '../src/mastery/text.js';
import { modelAgent } from '../src/model/model.js';
import { InputError } from '../src/support/errors.js';
import type { Seed } from '../src/support/random.js';
import type { Job, Subject } from './jobs.js';
import { scoredAgent } from './python-agent.js';
import { ask, reporter } from './serve.js';
import type { Tabulated } from './tabulated.js';

const MODULES = 'the modules compute in float32, and embed gives each size one token';

const shown = <Result>(result: Result, linesOf: (result: Result) => string[]) => ({
  value: { result, lines: linesOf(result) },
});

function agentOf({ network, ...traits }: Exclude<Subject, string>, given?: string | null): Agent {
  const name = String(given ?? traits.name);
  return network ? { ...modelAgent(network, name), assumes: [MODULES] } : scoredAgent({ ...traits, name });
}

/** Hands `use` the job's agent, and the options that are not about loading it. The result says what produced it. */
function scored<Options, Result extends object>(
  { options, subjects: [subject] }: Job<Options>,
  use: (agent: Agent, options: Options & { seed?: Seed }, file?: string) => Promise<Result>,
) {
  const { family: _, name, feed, timeout, cell, ...rest } = options;
  const isNamed = typeof subject === 'string';
  const unused = Object.entries(isNamed ? { name } : { feed, timeout, cell }).find(([, value]) => value);
  const kind = isNamed ? 'a Python function' : 'an agent that is given by name or path';
  if (unused) throw new InputError(`the option ${unused[0]} applies only to ${kind}`);
  const score = (agent: Agent, file?: string) =>
    stamped(file, () => use(agent, { ...rest, onProgress: reporter() } as Options & object, file));
  const { rules, seed } = options;
  return isNamed ? withAgent(subject, { feed, rules, seed, timeout, cell }, score) : score(agentOf(subject, name));
}

export async function mastery(job: Job<masteries.MasteryOptions>) {
  const result = await scored(job, async (agent, options) => {
    const found = await masteries.mastery(agent, job.options.family, options);
    return Object(job.subjects[0]).network ? (await import('./network.js')).confirmed(found) : found;
  });
  return shown(result, masteryLines);
}

export async function prove(job: Job<masteries.MasteryOptions> & Tabulated) {
  const { proveTabulated } = await import('./tabulated.js');
  const result = await scored(job, (code, options) => proveTabulated(job, code, job.options.family, options));
  return shown({ ...result, producedBy: provenance(job.tables && job.out) }, masteryLines);
}

export async function accuracy(job: Job<accuracies.AccuracyOptions>) {
  const result = await scored(job, (agent, options) => accuracies.accuracy(agent, job.options.family, options));
  return shown(result, accuracies.accuracyLines);
}

/** A name of null leaves the agent its own. */
export async function compare({ options, subjects, names }: Job<CompareOptions> & { names: (string | null)[] }) {
  const { compare } = await import('../experiments/compare/compare.js');
  const { closingLines, terminalTable } = await import('../experiments/compare/terminal.js');
  const agents = subjects.map((subject, i) => {
    const [name, agent] = [names[i], typeof subject === 'string' ? subject : agentOf(subject, names[i])];
    return name === null ? agent : { name, agent };
  });
  let outline!: Outline;
  const result = await compare({ ...options, agents, onStart: (given) => (outline = given), onProgress: reporter() });
  const { caption, head, cells } = terminalTable(outline);
  const table = [head, ...result.agents.map(cells)].map((row) => row.map((cell) => cell.replace(/\s+/g, ' ')));
  return shown(result, ({ agents }) => [caption, '', ...columns(table), '', ...closingLines(agents, options.out)]);
}

/** In place of a subject, `caller` is a function that Python calls itself, so that its calls can overlap. */
export async function grade(job: Job<GradeOptions> & { caller?: { name: string; inWords: boolean } }) {
  const { grade, gradeWith } = await import('../experiments/grade/grade.js');
  const { options, subjects, caller } = job;
  const asker: Asker = (boards, rules, record) => {
    const questions = caller?.inWords ? boards.map((board) => promptOf(board, rules)) : boards;
    for (const [i] of questions.entries())
      record(...(ask({ value: i === 0 ? questions : [] }).value as [number, Answer]));
  };
  const { name, ...unnamed } = options;
  const result = await (subjects.length > 0
    ? scored({ ...job, options: unnamed }, (agent, { seed: _, ...rest }, file) => grade(agent, { ...rest, name, file }))
    : stamped(undefined, () =>
        gradeWith(caller ?? { inWords: false }, { ...options, onProgress: reporter() }, () => (caller ? asker : null)),
      ));
  return shown(result, gradeLines);
}
