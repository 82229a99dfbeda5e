// How a finished bitwise network plays: from its machine if it was rounded, and else from its weights.
import type { Agent, Policy, Reply } from '../../../../src/agent/agent.js';
import { trust } from '../../../../src/agent/guard.js';
import { type Board, bitsFor, type History } from '../../../../src/game/board.js';
import { InputError } from '../../../../src/support/errors.js';
import type { LoadOptions } from '../../../source.js';
import { loadOps } from '../../tensor/backend.js';
import type { Ops } from '../../tensor/ops.js';
import { rulesOf, type StoredModel } from '../../trainer.js';
import { argmax, type Head, type Player, read, withTensors } from '../model.js';
import { inBatches, softmax } from '../predictions.js';
import { modelPlayer } from '../recurrent/player.js';
import { roundCells, roundedColumns } from './automata.js';
import { bitwiseNetworkOf } from './data.js';
import { type BitwiseConfig, likeliestSize, packBoards, readColumns, readHeaps, valueLogits } from './forward.js';

/** The most bits of heaps in one pass, unless one board has more. They bound its memory. */
const MAX_PASS = 2 ** 16;
/** A policy over more actions than `LISTED` leaves out those below `UNLIKELY`, and may not list over `MAX_LISTED`. */
const [LISTED, UNLIKELY, MAX_LISTED] = [2 ** 12, 1e-8, 2 ** 18];
const MAX_LEFT_OUT = 5e-4;

type Answer = (histories: readonly History[], width: number | undefined, predicting: boolean) => Reply[];

export async function bitwisePlayer(
  stored: StoredModel<BitwiseConfig>,
  _heads: readonly Head[],
  name: string,
  { feed }: LoadOptions,
): Promise<Player> {
  // Only its policy and values need TensorFlow.js.
  let answer: Promise<Answer> | undefined;
  const predictorAt = (width?: number) => async (histories: readonly History[]) => {
    answer ??= loadOps().then((ops) => answering(ops, stored));
    return (await answer)(histories, width, true);
  };
  if (stored.bitwise) return modelPlayer(stored.bitwise, name, { feed, predictorAt });
  if (stored.config.cell === 'gru')
    return modelPlayer(bitwiseNetworkOf(stored.config, stored.weights), name, { feed, predictorAt });
  const play = answering(await loadOps(), stored);
  const atWidth = (width?: number): Agent => ({
    name,
    rules: rulesOf(stored.config),
    frames: 1,
    opaque: 'there are no bounds for its cell',
    move: (history) => play([history], width, false)[0],
    moveBatch: (histories) => play(histories, width, false),
    predict: predictorAt(width),
  });
  return { agent: () => ({ ...atWidth(), atWidth: (bits) => trust(atWidth(bits)) }) };
}

/** Without a width, it reads each board at the least that fits. */
function answering(ops: Ops, { config, weights: stored, bitwise }: StoredModel<BitwiseConfig>): Answer {
  const automata = bitwise && roundCells(ops, config, stored);
  const columnsOf = automata ? roundedColumns(automata) : readColumns;

  function pass(given: readonly Board[], bits: number, predicting: boolean): Reply[] {
    const { scores, newBits, values } = withTensors(ops, stored, (weights) => {
      const [net, boards] = [{ ops, config, weights }, packBoards(given, bits)];
      const columns = columnsOf(net, boards);
      const bids = readHeaps(net, columns, boards);
      const values = predicting && stored.value && read(valueLogits(net, columns, given.length));
      return { scores: read(bids.scores), newBits: read(bids.newBits), values };
    });
    return given.map(({ length: heaps }, i) => {
      const heap = argmax(scores, i * heaps, (i + 1) * heaps);
      const move = { heap, to: likeliestSize(newBits, i * heaps + heap, bits) };
      if (!predicting) return move;
      const bitLogit = (heap: number, b: number) => newBits[b * scores.length + i * heaps + heap];
      const policy = listPolicy(scores.subarray(i * heaps, (i + 1) * heaps), bitLogit, bits);
      return { ...move, policy, ...(values && { value: Math.tanh(values[i] / 2) }) };
    });
  }

  return (histories, width, predicting) => {
    const boards = histories.map((history) => history[history.length - 1]);
    const bitsOf = (board: Board) => width ?? bitsFor(board);
    return inBatches(
      boards,
      (board) => `${board.length} ${bitsOf(board)}`,
      (board) => MAX_PASS / (board.length * bitsOf(board)),
      (batch) => pass(batch, bitsOf(batch[0]), predicting),
    );
  };
}

/** A softmax over the heaps, times one Bernoulli for each bit of the new size. */
function listPolicy(scores: Float32Array, bitLogit: (heap: number, bit: number) => number, bits: number): Policy {
  const least = scores.length * 2 ** bits > LISTED ? UNLIKELY : 0;
  const policy: [number, number, number][] = [];
  let leftOut = 0;
  function extend(heap: number, bit: number, to: number, chance: number): void {
    if (chance <= least || policy.length >= MAX_LISTED || leftOut > MAX_LEFT_OUT) {
      leftOut += chance;
      return;
    }
    if (bit === bits) return void policy.push([heap, to, chance]);
    const logit = bitLogit(heap, bit);
    extend(heap, bit + 1, to, chance / (1 + Math.exp(logit)));
    extend(heap, bit + 1, to | (1 << bit), chance / (1 + Math.exp(-logit)));
  }
  for (const [heap, chance] of softmax(scores).entries()) extend(heap, 0, 0, chance);
  if (leftOut <= MAX_LEFT_OUT) return policy;
  throw new InputError(
    `its policy on ${scores.length} heaps of ${bits} bits has too many moves to list; use fewer bits`,
  );
}
