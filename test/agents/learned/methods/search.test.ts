import { expect, test } from 'vitest';
import { dirichlet, playGames } from '../../../../agents/learned/methods/alphazero/episodes.js';
import { answer, createSearch } from '../../../../agents/learned/methods/alphazero/search.js';
import { legalMoves } from '../../../../src/game/board.js';
import { checkRules } from '../../../../src/game/rules.js';
import { randomStream } from '../../../../src/support/random.js';
import { GAMES, movesIn } from '../../../envs/arbitraries.js';

/** Whether the mover wins, from the game tree alone. */
function solver(game) {
  const known = new Map();
  return function wins(board) {
    const key = String(board);
    if (!known.has(key)) {
      const moves = movesIn(game, board);
      known.set(
        key,
        moves.length === 0 ? game.misere === true : moves.some(({ heap, to }) => !wins(board.with(heap, to))),
      );
    }
    return known.get(key);
  };
}

const below = (start) =>
  start.reduce(
    (heads, size) => heads.flatMap((head) => Array.from({ length: size + 1 }, (_, to) => [...head, to])),
    [[]],
  );
const uniform =
  (game, value = () => 0) =>
  (boards) =>
    boards.map((board) => ({ priors: movesIn(game, board).map((_, __, all) => 1 / all.length), value: value(board) }));

/** The winning boards at or below `start` on which the search's move does not win. */
function mistakes(game, start, simulations, { exact = false, back = undefined } = {}) {
  const wins = solver(game);
  const boards = below(start).filter((board) => wins(board) && movesIn(game, board).length > 0);
  const evaluate = uniform(game, exact ? (board) => (wins(board) ? 1 : -1) : undefined);
  const found = answer(createSearch(checkRules(game.rules), back)(boards, simulations), evaluate);
  return boards.filter((board, i) => {
    const { heap, to } = movesIn(game, board)[found[i].best];
    return wins(board.with(heap, to));
  });
}

test.each(Object.entries(GAMES))('%s: with exact values and a uniform policy it plays perfectly', (_, game) => {
  expect(mistakes(game, [1, 3, 5, 7], 32, { exact: true })).toEqual([]);
});

test.each(Object.entries(GAMES))('%s: knowing nothing, it solves small boards given enough simulations', (_, game) => {
  expect(mistakes(game, [2, 2, 3], 1500)).toEqual([]);
  expect(mistakes(game, [2, 3, 4], 1)).not.toEqual([]);
});

test.each([
  ['never changes', () => 1],
  ['is the wrong way round', (height) => -((-1) ** height)],
  ['changes only once', (height) => (height === 0 ? 1 : -1)],
])('those checks catch a backup whose sign %s', (_, sign) => {
  function back(path, value) {
    for (const [depth, node] of path.entries()) {
      node.visits++;
      node.sum += value * sign(path.length - 1 - depth);
    }
  }
  expect(mistakes(GAMES.nim, [1, 3, 5, 7], 32, { exact: true, back })).not.toEqual([]);
  expect(mistakes(GAMES.misere, [2, 3, 4], 300, { back }).length).toBeGreaterThan(10);
});

/** PUCT as it is usually written: one tree, by recursion, with no cache. */
function plainVisits(board, simulations, evaluate) {
  function visit(node) {
    const moves = legalMoves(node.board);
    let value = -1;
    if (moves.length > 0 && node.n === 0) ({ priors: node.priors, value } = evaluate([node.board])[0]);
    else if (moves.length > 0) {
      node.children ??= moves.map(({ heap, to }) => ({ board: node.board.with(heap, to), n: 0, w: 0 }));
      const c = (1.25 + Math.log((node.n + 19653) / 19652)) * Math.sqrt(node.n);
      const scores = node.children.map(({ n, w }, i) => (n ? -w / n : 0) + (c * node.priors[i]) / (n + 1));
      value = -visit(node.children[scores.indexOf(Math.max(...scores))]);
    }
    [node.n, node.w] = [node.n + 1, node.w + value];
    return value;
  }
  const root = { board, n: 0, w: 0 };
  for (let i = 0; i <= simulations; i++) visit(root);
  return root.children.map(({ n }) => n);
}

test('many trees with one cache visit what each would alone, and ask about a board once, in few batches', () => {
  const arbitrary = (boards) =>
    boards.map((board) => {
      const random = randomStream(String(board), 'network');
      return { priors: dirichlet(legalMoves(board).length, 1, random), value: 2 * random.next() - 1 };
    });
  const boards = below([2, 3, 4, 5]).slice(-40);
  const batches = [];
  const found = answer(
    createSearch(checkRules())(boards, 40),
    (asked) => batches.push(asked.map(String)) && arbitrary(asked),
  );
  expect(found.map(({ visits }) => visits)).toEqual(boards.map((board) => plainVisits(board, 40, arbitrary)));
  expect(new Set(batches.flat()).size).toBe(batches.flat().length);
  expect(batches.length).toBeLessThan(batches.flat().length / 5);
});

test("root noise has the Dirichlet distribution's mean and variance", () => {
  const random = randomStream(0, 'test');
  const firsts = Array.from({ length: 20_000 }, () => dirichlet(4, 0.35, random)[0]);
  const mean = (values) => values.reduce((a, b) => a + b) / values.length;
  expect(mean(firsts)).toBeCloseTo(1 / 4, 2);
  expect(mean(firsts.map((x) => (x - 1 / 4) ** 2))).toBeCloseTo(3 / 16 / (4 * 0.35 + 1), 2);
});

test.each([
  ['nim', [1, -1, 1]],
  ['misere', [-1, 1, -1]],
])('%s: each position of a game is labelled with the outcome for its own mover', (name, outcomes) => {
  const game = GAMES[name];
  const examples = answer(playGames([[1, 1, 1]], checkRules(game.rules), 9, randomStream(0, 'test')), uniform(game));
  expect(examples.map(({ outcome }) => outcome)).toEqual(outcomes);
  expect(examples.map(({ visits }) => [visits.length, visits.reduce((a, b) => a + b)])).toEqual(
    [3, 2, 1].map((n) => [n, 9]),
  );
});
