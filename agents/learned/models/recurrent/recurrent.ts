// `--network recurrent`: its settings, the model that methods train, and how a finished one plays.
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { bidderController, type Predictor } from '../../../../src/agent/bidder.js';
import { PURE } from '../../../../src/agent/guard.js';
import type { History } from '../../../../src/game/board.js';
import type { Ruleset } from '../../../../src/game/rules.js';
import { InputError, quote } from '../../../../src/support/errors.js';
import { choice } from '../../../../src/support/schema.js';
import { loadOps } from '../../tensor/backend.js';
import type { Cell } from '../../tensor/ops.js';
import { rulesOf, type StoredModel, shapesOf, under } from '../../trainer.js';
import { digestOf, importCell, isModulePath } from '../../user-code.js';
import type { KnownCell } from '../cells/cell.js';
import { stability } from '../cells/stability.js';
import type { Head, Model, Network, Reading, Recipe } from '../model.js';
import { predictions } from '../predictions.js';
import { networkOf } from './data.js';
import {
  assemble,
  type Blueprint,
  firstState,
  firstWeights,
  head,
  passFrom,
  type RecurrentConfig,
  scan,
  scanBoards,
  scanGames,
} from './network.js';
import { modelPlayer, networkAgent, networkBidder, run } from './player.js';
import { roundNetwork } from './rounding.js';

const TUNE = 500;
/** A heap has a logit for each pair of sizes, which is 1,056 at this width. */
const MAX_SPLIT_BITS = 6;

/** Parities solve every game in which the last mover wins. Misère must also count its large heaps up to 2. */
const cellFor = (rules: Ruleset) => (rules.endValue > 0 ? 'switch2' : 'product');

const settingsFor = (names: readonly string[]) => ({
  cell: z
    .preprocess(
      (name) => (typeof name === 'string' && !isModulePath(name) ? name.trim().toLowerCase() : name),
      z.string(),
    )
    .refine(
      (name) => names.includes(name) || isModulePath(name),
      `must be ${names.join(', ')} or the path of a .js module`,
    )
    .optional()
    .meta({ description: `${names.join(', ')}, or a module`, default: 'gru if supervised, else one that rounds' }),
  // A setting without a description has no flag.
  cellDigest: z.string().optional(),
  units: z.int().min(1).max(512).optional().meta({ description: 'Units in the cell', default: '32 or more' }),
  readout: choice(['latch', 'stream'])
    .default('latch')
    .describe('latch holds the state during the replay; stream keeps updating it'),
  encoding: choice(['bits', 'table'])
    .optional()
    .meta({ description: 'How a size is given: bits or table', default: 'table where heaps split' }),
  gates: choice(['signed', 'positive', 'frozen'])
    .default('signed')
    .describe('For a cell that rounds: signed, or the controls positive (no flips) and frozen (never trained)'),
});

/** The recurrent network, with these built-in cells. */
export function recurrent(cells: readonly KnownCell[]): Network<RecurrentConfig> {
  const builtIn = (name: string) => cells.find((cell) => cell.name === name);
  return {
    settings: settingsFor(cells.map((cell) => cell.name)),
    heads: ['value', 'summary', 'diff', 'wins'],
    splits: true,
    complete(config, refuse, heads) {
      // Values are found without labels, which takes a cell with a prior.
      const cell = config.cell ?? (heads.includes('value') ? cellFor(rulesOf(config)) : 'gru');
      const [gates, { splits }] = [builtIn(cell)?.gates, rulesOf(config)];
      if (splits && config.bits > MAX_SPLIT_BITS)
        refuse('bits', `a network for a game that splits heaps has a limit of ${MAX_SPLIT_BITS} bits`);
      if (gates?.forgets === false) {
        if (config.readout === 'stream') refuse('readout', `the ${cell} cell has the latch readout only`);
        if (config.feed) refuse('memory', `the ${cell} cell cannot forget a board, so it cannot keep its state`);
      }
      if (!gates && config.gates !== 'signed') refuse('gates', 'only a cell that rounds has this setting');
      const rounds = canRound(config, builtIn(cell));
      if (!rounds && config.tune !== undefined) refuse('tune', 'this network cannot be rounded');
      return {
        cell,
        encoding: splits ? 'table' : undefined,
        cellDigest: isModulePath(cell) ? (config.cellDigest ?? digestOf(cell)) : undefined,
        units: 16 + 16 * Math.max(1, config.bits - 3),
        noise: 0.25,
        ...(splits && heads.includes('value') && { heaps: 6, learningRate: 0.01 }),
        // Other games reach states that play alone does not train.
        tune: config.rules ? TUNE : undefined,
        ...gates?.defaults(config.bits),
        ...(!rounds && { tune: undefined }),
      };
    },
    stabilises: ({ cell, readout, feed }) => builtIn(cell)?.bounds !== undefined && readout === 'latch' && !feed,
    shapes: (config, heads) => shapesOf(firstWeights(config, heads, builtIn(config.cell))),
    async model(ops, config, heads) {
      const cell = builtIn(config.cell) ?? (await importCell(config.cell, config.cellDigest));
      return recurrentModel({ ops, config, cell, heads });
    },
    describe({ config }) {
      const { title = `A custom cell (${basename(config.cell)})`, gates } = builtIn(config.cell) ?? {};
      const priors = [
        !config.feed && 'the state starts afresh at each decision',
        config.readout === 'latch' && 'the state is held while the heaps are read again',
        'each heap bids for its own move',
        config.encoding === 'table' &&
          `each size has weights of its own${gates ? ', and an empty heap starts by changing nothing' : ''}`,
        gates?.prior,
      ];
      const control = { frozen: 'Its gates were never trained.', positive: gates?.positive }[config.gates];
      return {
        name: `${title} of ${config.units} units`,
        priors: priors.filter((prior) => typeof prior === 'string'),
        notes: control ? [control] : [],
      };
    },
    /** It plays from its integer tables if it was rounded, and else from its weights. */
    async player(stored, heads, name, options) {
      const { config, weights, machine } = stored;
      const feed = options.feed ?? config.feed;
      if (machine) {
        const predictor = roundedPredictor(stored, heads, builtIn(config.cell));
        return modelPlayer(machine, name, { feed, predictorAt: () => predictor });
      }
      const cell = builtIn(config.cell) ?? (await customCell(stored, heads, name, options.cell));
      const edited = config.cellDigest && options.cell && digestOf(options.cell) !== config.cellDigest;
      const changed = edited
        ? [`${options.cell} is the cell that it was trained with, although the file has changed`]
        : [];
      // A model plays on the default backend wherever it was trained, so its moves depend on the file alone.
      const network = { ops: await loadOps(), config, cell, heads, weights };
      const predict = async (histories: readonly History[]) =>
        predictions({ model: recurrentModel(network), weights }, histories, config);
      const data = networkOf(network, weights);
      if (data) return modelPlayer(data, name, { feed, predictorAt: () => predict });
      const assumes = config.cellDigest ? [...changed, PURE] : [];
      return {
        agent: () => ({ ...networkAgent(network, name, feed), assumes, ...(!config.feed && { predict }) }),
        controller: () => bidderController(networkBidder(network, name)),
      };
    },
  };
}

/** A table learns each size by itself, from the smaller ones, so the curriculum adds them one at a time. */
const BY_SIZE: Partial<Recipe> = {
  follow: 0.1,
  stages({ heaps, bits, largest: top = 2 ** bits - 1 }, curriculum) {
    const sizes = Array.from({ length: curriculum ? top : 0 }, (_, i) => i + 1);
    const early = sizes.flatMap((largest) =>
      [2, 4].filter((count) => count < heaps - 1).map((count) => ({ heaps: count, bits, largest })),
    );
    return [...early, { heaps: heaps - 1, bits }, { heaps, bits }];
  },
};

const canRound = ({ readout, feed, largest }: RecurrentConfig, cell?: KnownCell) =>
  cell?.gates !== undefined && readout === 'latch' && !feed && !largest;

function recurrentModel(blueprint: Blueprint): Model {
  const { ops, config, cell, heads } = blueprint;
  const gates = canRound(config, cell) ? cell.gates : undefined;
  return {
    ops,
    recipe: { ...gates?.recipe, ...(config.encoding === 'table' && BY_SIZE) },
    init: () => firstWeights(config, heads, cell),
    frozen: (name) => config.gates === 'frozen' && name.startsWith('cell.'),
    forward(weights, boards, { noise, games }) {
      const net = assemble(blueprint, weights, noise);
      return passFrom(net, games ? scanGames(net, games) : scanBoards(net, boards), boards);
    },
    valued: /^(cell|value)/,
    values: (weights, sizes, count) =>
      run({ ...blueprint, weights }, (net) => head(net, 'value', scan(net, sizes, firstState(net, count)))),
    stability(weights, pressure, random) {
      const reader = { cell, weights: under('cell.', weights), table: assemble(blueprint, weights).table };
      return stability(ops, reader, { tokens: 2 ** config.bits, count: 10, length: 8 }, pressure, random);
    },
    data: (weights) => networkOf(blueprint, weights),
    round: gates && ((weights) => roundNetwork(blueprint, gates, weights)),
  };
}

/** The policies and values of the network behind a machine; none unless the stored weights give that very machine. */
function roundedPredictor(stored: StoredModel<RecurrentConfig>, heads: readonly Head[], cell?: KnownCell): Predictor {
  const { config, weights, machine, signs } = stored;
  async function rebuild(): Promise<Reading | null> {
    if (!cell?.gates) return null;
    const made = roundNetwork({ ops: await loadOps(), config, cell, heads }, cell.gates, weights, signs);
    return 'tabulate' in made && isDeepStrictEqual(made.tabulate(weights, rulesOf(config)).machine, machine)
      ? made
      : null;
  }
  let rebuilt: Promise<Reading | null> | undefined;
  return async (histories) => {
    rebuilt ??= rebuild();
    const model = await rebuilt;
    return model ? predictions({ model, weights }, histories, config) : histories.map(() => ({}));
  };
}

/** The path in the model is only ever shown. The code that runs is the one that the user names now. */
async function customCell(
  { config, weights }: StoredModel<RecurrentConfig>,
  heads: readonly Head[],
  name: string,
  path: string | undefined,
): Promise<Cell> {
  if (path === undefined) {
    const trained = `${name} was trained with the cell ${quote(config.cell)}`;
    throw new InputError(`${trained}, and a model file never runs code; name that module again with --cell`);
  }
  const cell = await importCell(path);
  for (const [weight, shape] of Object.entries(shapesOf(firstWeights(config, heads, cell)))) {
    if (weights[weight]?.shape.join() === shape.join()) continue;
    throw new InputError(
      `the cell in ${path} does not fit ${name}, which has no weight ${weight} of shape ${shape.join(' × ')}`,
    );
  }
  return cell;
}
