import { InputError, quote } from '../../../../src/support/errors.js';
import { bidderAgent, bidderController } from '../../../../src/tokens/bidder.js';
import { machineBidder } from '../../../../src/tokens/machine.js';
import type { LoadOptions, Source } from '../../../source.js';
import { loadOps } from '../../tensor/backend.js';
import type { Cell } from '../../tensor/ops.js';
import type { StoredModel } from '../../trainer.js';
import { digestOf } from '../../user-code.js';
import { describeModel } from './about.js';
import { builtInCell, importCell } from './code.js';
import type { RecurrentConfig } from './config.js';
import { networkAgent, networkBidder } from './player.js';
import { weightShapes } from './weights.js';

type Model = StoredModel<RecurrentConfig>;

/** How a recurrent model plays: from its integer tables if it was rounded, and else from its weights. */
export async function recurrentSource(
  model: Model,
  name: string,
  options: LoadOptions,
): Promise<Omit<Source, 'learned'>> {
  const { config, weights, machine } = model;
  const feed = options.feed ?? config.feed;
  const facts = { about: describeModel(model), trainedHeaps: model.outcome.heaps };
  if (machine) {
    const bidder = machineBidder(machine, name);
    return { ...facts, agent: () => bidderAgent(bidder, feed), controller: () => bidderController(bidder) };
  }
  const cell = builtInCell(config.cell) ?? (await customCell(model, name, options.cell));
  const edited = config.cellDigest && options.cell && digestOf(options.cell) !== config.cellDigest;
  const assumes = edited ? [`${options.cell} is the cell that it was trained with, although the file has changed`] : [];
  // A model plays on the default backend wherever it was trained, so its moves depend on the file alone.
  const network = { ops: await loadOps(), config, cell, weights };
  return {
    ...facts,
    agent: () => ({ ...networkAgent(network, name, feed), assumes }),
    controller: () => bidderController(networkBidder(network, name)),
  };
}

/** The path in the model is only ever shown. The code that runs is the one that the user names now. */
async function customCell({ config, weights }: Model, name: string, path: string | undefined): Promise<Cell> {
  if (path === undefined) {
    const trained = `${name} was trained with the cell ${quote(config.cell)}`;
    throw new InputError(`${trained}, and a model file never runs code; name that module again with --cell`);
  }
  const cell = await importCell(path);
  for (const [weight, shape] of Object.entries(weightShapes(config, cell))) {
    if (weights[weight]?.shape.join() === shape.join()) continue;
    throw new InputError(
      `the cell in ${path} does not fit ${name}, which has no weight ${weight} of shape ${shape.join(' × ')}`,
    );
  }
  return cell;
}
