// PyTorch modules that Python read as data. The engine plays its own copy, and the modules are held against it.
import { writeNetwork } from '../agents/learned/files/model-file.js';
import type { Bid } from '../src/agent/agent.js';
import { decideAll } from '../src/agent/decide.js';
import type { Board } from '../src/game/board.js';
import { makeMove } from '../src/game/notation.js';
import { checkWritable } from '../src/io/files.js';
import { MASTERIES, type MasteryResult } from '../src/mastery/result.js';
import { withRules } from '../src/model/kind.js';
import { modelBidder } from '../src/model/model.js';
import { NETWORK_FORMAT, type Network } from '../src/model/recurrent/network.js';
import type { Message } from './frames.js';
import type { Job } from './jobs.js';
import { pythonAgent } from './python-agent.js';

/** The keys that a network's data lacks, and the `to`, `rest` and score that each heap of `boards` bids. */
export function checkNetwork({
  network,
  boards,
  options,
}: Job<object> & { network: Network; boards: Board[] }): Message {
  const head = { ...NETWORK_FORMAT, about: 'PyTorch modules, read by nimgym.network.' };
  const model = withRules({ ...network, ...head }, options.rules);
  const bidder = modelBidder(model, 'the network');
  const bids = boards.flatMap((board) => {
    const state = board.reduce((before, size) => bidder.step(before, size), bidder.start);
    return board.map((size) => bidder.bid(state, size) as Bid).flatMap(({ to, rest = 0, score }) => [to, rest, score]);
  });
  return { value: { ...head, rules: model.rules }, arrays: [Float64Array.from(bids)] };
}

/** Replays each witness on the modules. A proof covers their rounding too, but a witness may hang on it. */
export async function confirmed(result: MasteryResult): Promise<MasteryResult> {
  const assumes = [...result.assumes];
  for (const name of MASTERIES) {
    const witness = result[name]?.witness;
    if (!witness) continue;
    const [played] = await decideAll(pythonAgent({ name: result.agent, frames: 1 }), [witness.history]);
    if (!played || (witness.move && makeMove(played) === makeMove(witness.move))) continue;
    assumes.push(`nimgym's rounding: on the witness against ${name} mastery, PyTorch's plays ${makeMove(played)}`);
  }
  return { ...result, assumes };
}

export function saveNetwork({ network, path }: { network: Network; path: string }): Message {
  checkWritable(path);
  writeNetwork(path, network);
  return {};
}
