// `mastery` and `accuracy` for Python: the same calls as the commands make, and the same text.
import { resolveAgent } from '../agents/load.js';
import type { LoadOptions } from '../agents/source.js';
import type { Agent } from '../src/agent/agent.js';
import type { FamilySpec } from '../src/game/family.js';
import { provenance } from '../src/io/provenance.js';
import { loadRules } from '../src/io/rules.js';
import { type AccuracyOptions, accuracy, accuracyLines } from '../src/mastery/accuracy/accuracy.js';
import { type MasteryOptions, mastery } from '../src/mastery/mastery.js';
import type { Mastery } from '../src/mastery/result.js';
import { masteryLines } from '../src/mastery/text.js';
import { InputError } from '../src/support/errors.js';
import type { OnProgress } from '../src/support/progress.js';
import { type FamilyArgument, loadFamily } from './arguments.js';
import { KIND, type Message, send } from './frames.js';
import { type PythonTraits, scoredAgent } from './python-agent.js';
import { proveTabulated, type Tabulated } from './tabulated.js';

interface Request {
  readonly command: keyof typeof COMMANDS;
  readonly subject: { readonly named: string } | { readonly traits: PythonTraits } | { readonly tabulated: Tabulated };
  readonly folder: string;
  readonly options: Omit<MasteryOptions, 'only'> &
    LoadOptions & { readonly family: FamilyArgument; readonly name?: string; readonly only?: Mastery | Mastery[] };
}

const COMMANDS = {
  async mastery(agent: Agent, family: FamilySpec, options: MasteryOptions) {
    const result = await mastery(agent, family, options);
    return { result, lines: masteryLines(result) };
  },
  async accuracy(agent: Agent, family: FamilySpec, options: MasteryOptions) {
    const result = await accuracy(agent, family, options as AccuracyOptions);
    return { result, lines: accuracyLines(result) };
  },
};

export async function score(request: unknown): Promise<Message> {
  const { command, subject, folder, options: given } = request as Request;
  process.chdir(folder);
  const { family: starts, name, feed, timeout, cell, only, ...rest } = given;
  const [family, rules] = [await loadFamily(starts), await loadRules(rest.rules)];
  const options = { ...rest, ...(only && { only: [only].flat() }), rules, onProgress: reporter() };
  const unused = Object.entries('named' in subject ? { name } : { feed, timeout, cell }).find(([, value]) => value);
  if (unused) {
    const kind = 'named' in subject ? 'a Python function' : 'an agent that is given by name or path';
    throw new InputError(`the option ${unused[0]} applies only to ${kind}`);
  }
  const reply = ({ result, lines }: { result: object; lines: string[] }, file?: string): Message => ({
    value: { result: { ...result, producedBy: provenance(file) }, lines },
  });

  if ('tabulated' in subject) {
    const { result, file } = await proveTabulated(subject.tabulated, name ?? 'machine', family, options);
    return reply({ result, lines: masteryLines(result) }, file);
  }
  if ('traits' in subject) {
    const agent = scoredAgent({ ...subject.traits, name: String(name ?? subject.traits.name) });
    return reply(await COMMANDS[command](agent, family, options));
  }
  const source = await resolveAgent(subject.named, { feed, rules, seed: rest.seed, timeout, cell });
  const agent = await source.agent();
  try {
    return reply(await COMMANDS[command](agent, family, options), source.file);
  } finally {
    await agent.close?.();
  }
}

function reporter(): OnProgress {
  let due = 0;
  return (progress) => {
    if (performance.now() < due) return;
    due = performance.now() + 100;
    send(KIND.progress, { value: progress });
  };
}
