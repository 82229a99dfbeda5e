import type { Options } from 'yargs';
import type { Settings } from '../../agents/learned/methods.js';
import type { StoredModel } from '../../agents/learned/trainer.js';
import { type RulesRecord, rulesName } from '../../src/game/rules.js';
import { provenance } from '../../src/io/provenance.js';
import type { Score } from '../../src/mastery/result.js';
import { counted, grouped } from '../../src/support/errors.js';
import { familyFlags, optionalFamily } from '../family-flags.js';
import { defineCommand, forceFlag, jsonFlag, numberFlag, textFlag } from '../flags.js';
import { plainText, printJson } from '../print.js';

const kebab = (key: string) => key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

/** One flag for each described setting of any method. Its help names the methods that have it, and their defaults. */
async function makeSettingFlags(): Promise<Record<string, Options>> {
  const { z } = await import('zod');
  const { METHODS } = await import('../../agents/learned/methods.js');
  const uses = Object.entries(METHODS).flatMap(([method, { settings }]) =>
    Object.entries(z.toJSONSchema(settings).properties ?? {}).map(([key, setting]) => ({
      ...Object(setting),
      key,
      method,
    })),
  );
  const flags: Record<string, Options> = {};
  for (const { key, type, description } of uses) {
    if (!description || flags[key]) continue;
    const own = uses.filter((use) => use.key === key);
    const notes = [...new Set(own.map((use) => use.default))].map((value) => {
      const methods = own.filter((use) => use.default === value).map((use) => use.method);
      const who = methods.length < Object.keys(METHODS).length ? methods.join(', ') : 'default';
      return value === undefined ? who : `${who}: ${value}`;
    });
    const describe = `${description} [${notes.join('; ')}]`;
    const flag = type === 'integer' || type === 'number' ? numberFlag : textFlag;
    flags[key] = type === 'boolean' ? { type, describe } : flag(kebab(key), describe);
  }
  flags.method = { ...textFlag('method', Object.keys(METHODS).join(', ')), demandOption: true };
  return flags;
}

let settingFlags: Record<string, Options>;

export const command = defineCommand({
  command: 'train',
  describe: 'Train one network; the same command again resumes it',
  async builder(cli) {
    settingFlags = await makeSettingFlags();
    for (const [key, flag] of Object.entries(settingFlags)) cli.option(kebab(key), flag);
    const out = { ...textFlag('out', "The run's folder"), demandOption: true } as const;
    const { board, boards, header } = familyFlags;
    return cli.options({ board, boards, header, out, ...forceFlag, ...jsonFlag });
  },
  async handler(flags) {
    const [{ train }, { proveModel }, { runFiles }, { resolveAgent }, { withProgress }] = await Promise.all([
      import('../../agents/learned/train.js'),
      import('../../agents/learned/source.js'),
      import('../../agents/learned/files/run-folder.js'),
      import('../../agents/load.js'),
      import('../progress.js'),
    ]);
    // The MLP draws the barrier boards itself. Methods that play take them as their starts.
    const barrier = /^restoration$/i.test(String(flags.method).trim())
      ? undefined
      : (flags.barrier as number | undefined);
    const starts = await optionalFamily({ board: flags.board, boards: flags.boards, header: flags.header, barrier });
    const given = Object.keys(settingFlags).map((key) => [key, flags[key]]);
    const settings: Settings = {
      ...Object.fromEntries(given),
      ...(barrier !== undefined && { barrier: undefined }),
      board: starts && 'boards' in starts ? starts.boards : undefined,
    };
    const { model, strong } = await withProgress(async ({ onProgress }) => {
      const model = await train(settings, { out: flags.out, force: flags.force, onProgress });
      return { model, strong: await proveModel(model, onProgress) };
    });
    const { config, outcome } = model;
    const path = runFiles(flags.out).model;
    if (flags.json)
      return printJson({
        model: path,
        config,
        outcome,
        metrics: model.metrics.at(-1),
        strong,
        producedBy: provenance(path),
      });
    const { about } = await resolveAgent(path, { cell: settings.cell as string | undefined });
    const costs = `${grouped(outcome.steps)} steps, ${grouped(outcome.tokens)} tokens, ${grouped(outcome.parameters)} parameters`;
    for (const line of [`Saved ${path} (${costs}).`, about, ...(await verdictLines(strong, model))])
      console.log(plainText(line));
  },
});

async function verdictLines(strong: Score | null, { config, outcome }: StoredModel): Promise<string[]> {
  const game = config.rules ? ` under the rules ${rulesName(config.rules as RulesRecord)}` : '';
  const claim = `strong mastery${game} on any number of heaps of ${config.network === 'bitwise' ? 'any size' : counted(config.bits, 'bit')}`;
  if (!strong) return ['Not proved: it was neither rounded nor stabilised. "nimgym mastery" scores it.'];
  if (strong.verdict === 'proved')
    return [`Proved: the ${outcome.stabiliseSteps ? 'network, as it is,' : 'rounded network'} has ${claim}.`];
  if (!strong.witness) return [`Not proved: ${claim} is undecided (${strong.reason}). The model is kept.`];
  const { witnessLines } = await import('../../src/mastery/text.js');
  return [
    `Not proved: ${claim} is refuted. The model is kept.`,
    ...witnessLines(strong.witness).map((line) => `  ${line}`),
  ];
}
