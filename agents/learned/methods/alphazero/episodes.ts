// Games in which search plays both sides.
import { Engine } from '../../../../envs/engine.js';
import type { Board } from '../../../../src/game/board.js';
import type { Ruleset } from '../../../../src/game/rules.js';
import type { Random } from '../../../../src/support/random.js';
import { type Asking, createSearch } from './search.js';

/** Zhou and Riis's root noise: the parameter of its Dirichlet distribution, and its weight beside the priors. */
const [ALPHA, NOISE_WEIGHT] = [0.35, 0.25];
/** This many moves of a game are drawn in proportion to their visits. Later ones are the most visited. */
const SAMPLED_MOVES = 3;

/** One position of a finished game. */
export interface Example {
  readonly board: Board;
  /** The simulations that went through each legal move. */
  readonly visits: readonly number[];
  /** 1 if its mover went on to win, and −1 if not. */
  readonly outcome: number;
}

/** Plays a game from each start, all in step so that their leaves are evaluated together. */
export function* playGames(
  starts: readonly Board[],
  rules: Ruleset,
  simulations: number,
  random: Random,
): Asking<Example[]> {
  const search = createSearch(rules);
  const games = starts.map((board) => ({
    engine: new Engine(rules).start(board),
    seen: [] as Omit<Example, 'outcome'>[],
  }));
  function disturb(priors: ArrayLike<number>): number[] {
    return dirichlet(priors.length, ALPHA, random).map((noise, i) => priors[i] + NOISE_WEIGHT * (noise - priors[i]));
  }
  for (let open = games; open.length > 0; open = open.filter(({ engine }) => !engine.over)) {
    const boards = open.map(({ engine }) => engine.state());
    for (const [i, { visits, best }] of (yield* search(boards, simulations, disturb)).entries()) {
      const { engine, seen } = open[i];
      seen.push({ board: boards[i], visits });
      engine.playAt(engine.plies < SAMPLED_MOVES ? holderOf(random.below(simulations), visits) : best);
    }
  }
  return games.flatMap(({ engine, seen }) => seen.map((step, ply) => ({ ...step, outcome: engine.reward(ply % 2) })));
}

/** The move that the numbered simulation went through, with all of them in the order of the moves. */
function holderOf(simulation: number, visits: readonly number[]): number {
  let move = 0;
  for (let before = visits[0]; before <= simulation; before += visits[move]) move++;
  return move;
}

/** A draw from the symmetric Dirichlet distribution. */
export function dirichlet(size: number, alpha: number, random: Random): number[] {
  const draws = Array.from({ length: size }, () => gamma(alpha + 1, random) * (1 - random.next()) ** (1 / alpha));
  const sum = draws.reduce((a, b) => a + b);
  return draws.map((draw) => draw / sum);
}

/** Marsaglia and Tsang's method, for a shape of at least 1. */
function gamma(shape: number, random: Random): number {
  const d = shape - 1 / 3;
  for (;;) {
    const x = random.normal();
    const v = (1 + x / Math.sqrt(9 * d)) ** 3;
    if (v > 0 && Math.log(1 - random.next()) < (x * x) / 2 + d - d * v + d * Math.log(v)) return d * v;
  }
}
