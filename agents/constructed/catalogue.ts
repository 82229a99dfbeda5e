import type { Agent, Feed } from '../../src/agent/agent.js';
import { bidderAgent, bidderController } from '../../src/agent/bidder.js';
import { type Controller, controllerAgent } from '../../src/agent/controller.js';
import type { Ruleset } from '../../src/game/rules.js';
import { modelAgent, modelBidder } from '../../src/model/model.js';
import type { Seed } from '../../src/support/random.js';
import { BOUTON } from './bitwise.js';
import { boardStorageController } from './board-storage.js';
import { boardStorageNet } from './board-storage-net.js';
import { netAgent } from './net.js';
import { optimalAgent, optimalBidder } from './optimal.js';
import { pairing } from './pairing.js';
import { randomAgent } from './random.js';
import { replayBidder, replayController } from './replay.js';
import { replayNet } from './replay-net.js';
import { rollout } from './rollout.js';
import { rolloutNet } from './rollout-net.js';
import { summaryController } from './summary.js';
import { twoFrame } from './two-frame.js';
import { twoFrameNet } from './two-frame-net.js';

export interface Constructed {
  /** What it does, for a reader who has not seen the paper. */
  readonly about: string;
  agent(options: { readonly feed: Feed; readonly seed: Seed; readonly rules?: Ruleset }): Agent;
  /** Present for those that read tokens. A controller that is built for one shape is built for this one. */
  controller?(shape: { readonly heaps: number; readonly bits: number }, rules?: Ruleset): Controller;
}

/** The constructed agents by name. */
export const CONSTRUCTED: Readonly<Record<string, Constructed>> = {
  summary: {
    about: 'Reports the nim-sum of each board and never moves.',
    agent: ({ feed }) => controllerAgent(summaryController, feed),
    controller: () => summaryController,
  },
  replay: {
    about: 'Reads the heaps twice: once to XOR them, once to find a heap that cancels the result.',
    agent: ({ feed }) => bidderAgent(replayBidder, feed),
    controller: () => replayController,
  },
  bitwise: {
    about: "Bouton's rule as two automata of two states: the parity of each column, and each heap's bid from those.",
    agent: ({ feed }) => modelAgent(BOUTON, 'bitwise', { feed }),
    controller: ({ bits }) => bidderController(modelBidder(BOUTON, 'bitwise', bits)),
  },
  'board-storage': {
    about: 'Reads the heaps once, stores them all, and cancels their XOR.',
    agent: ({ feed }) => controllerAgent(boardStorageController, feed),
    controller: () => boardStorageController,
  },
  'two-frame': {
    about: "Compares the last two boards and undoes the opponent's change; it never computes the nim-sum.",
    agent: () => twoFrame,
  },
  'replay-net': {
    about:
      'The replay controller, wired by rule as a shallow network of threshold gates that runs once for each token.',
    agent: ({ feed }) => netAgent('replay-net', replayNet, feed),
    controller: replayNet,
  },
  'board-storage-net': {
    about: 'The board-storage controller, wired by rule as a shallow network of threshold gates.',
    agent: ({ feed }) => netAgent('board-storage-net', boardStorageNet, feed),
    controller: boardStorageNet,
  },
  'two-frame-net': {
    about: 'The two-frame rule, wired as a shallow network of threshold gates that runs once for each move.',
    agent: () => twoFrameNet,
  },
  rollout: {
    about: 'Plays the game out with one simple strategy for each bit, and rebuilds the nim-sum from who wins.',
    agent: () => rollout,
  },
  'rollout-net': {
    about: 'The rollout agent, wired as a shallow network of threshold gates that runs once for each simulated move.',
    agent: () => rolloutNet,
  },
  pairing: {
    about: 'Keeps neighbouring heaps equal in pairs, and has no move when they already are.',
    agent: () => pairing,
  },
  optimal: {
    about: 'Plays any rules perfectly, from their solution.',
    agent: ({ feed, rules }) => optimalAgent(feed, rules),
    controller: (_, rules) => bidderController(optimalBidder(rules)),
  },
  random: {
    about: 'Plays one fixed, uniformly drawn legal move on each board.',
    agent: ({ seed, rules }) => randomAgent(seed, rules),
  },
};
