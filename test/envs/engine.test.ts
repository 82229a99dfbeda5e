import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Engine } from '../../envs/engine.js';
import { make } from '../../envs/index.js';
import { checkRules } from '../../src/game/rules.js';
import { anyBoard } from '../helpers.js';
import { episode, GAMES, movesIn } from './arbitraries.js';

const anyGame = fc.constantFrom(...Object.values(GAMES));

test('the engine ends a game exactly when no move is left, and keeps its history', () => {
  fc.assert(
    fc.property(anyGame, fc.array(anyBoard(4, 3), { minLength: 2, maxLength: 2 }), fc.nat(), (game, starts, pick) => {
      const engine = new Engine(checkRules(game.rules), []);
      for (const start of starts) {
        engine.start(start);
        const history = [start];
        for (let moves = movesIn(game, start); moves.length > 0; moves = movesIn(game, history.at(-1))) {
          expect([engine.over, engine.moveCount, engine.reward(0)]).toEqual([false, moves.length, 0]);
          const move = moves[pick % moves.length];
          expect(engine.play(move)).toBe(true);
          history.push(history.at(-1).with(move.heap, move.to));
        }
        const stuck = (history.length - 1) % 2;
        expect([engine.reward(stuck), engine.reward(1 - stuck)]).toEqual(game.misere ? [1, -1] : [-1, 1]);
        expect(engine.history()).toEqual(history);
      }
    }),
  );
});

test.each(Object.entries(GAMES))('%s: the opponent and the winning role agree with the game tree', (_, game) => {
  const known = new Map();
  function wins(board) {
    const moves = movesIn(game, board);
    if (moves.length === 0) return game.misere === true;
    if (!known.has(String(board)))
      known.set(
        String(board),
        moves.some(({ heap, to }) => !wins(board.with(heap, to))),
      );
    return known.get(String(board));
  }
  const env = make('Nim-v0', { family: { heaps: 3, bits: 3 }, rules: game.rules, role: 'winning' });
  for (let seed = 0; seed < 60; seed++) {
    const [{ info }] = episode(env, seed);
    const history = env.history();
    expect(info.role).toBe(wins(history[0]) ? 'first' : 'second');
    for (let ply = info.role === 'first' ? 1 : 0; ply + 1 < history.length; ply += 2) {
      expect(wins(history[ply]) && wins(history[ply + 1])).toBe(false);
    }
  }
});

test('under misère an illegal action still loses, and so does an opponent with no move', () => {
  const opponent = { name: 'mute', frames: 1, rules: checkRules('misere'), move: () => null };
  const env = make('Nim-v0', { family: { boards: [[2]] }, opponent });
  const reward = (action) => env.reset() && env.step(action).reward;
  expect([3, 1, 0].map(reward)).toEqual([-1, 1, -1]);
});

test.each(['Nim-v0', 'NimTokenStep-v0', 'NimTwoPlayer-v0'])('%s never starts a game that has no move', (id) => {
  const on = (...boards) => make(id, { family: { boards }, rules: 'subtract:2,3' });
  const env = on([1, 1], [1], [2, 1]);
  for (let seed = 0; seed < 9; seed++) {
    env.reset({ seed });
    expect(env.state()).toEqual([2, 1]);
  }
  expect(() => env.reset({ options: { board: [1, 1] } })).toThrow(/over before it starts/);
  expect(() => on([1, 1]).reset()).toThrow(/no game from \(1,1\)/);
  expect(() => make(id, { family: { heaps: 2, bits: 1 }, rules: 'subtract:2' }).reset()).toThrow(/in 1,000 draws/);
  expect(() => make(id, { rules: 'subtract:0' })).toThrow(/an amount/);
});

test('rules too wide to solve can be played, but not against the optimal opponent', () => {
  const options = { family: { boards: [[5000]] }, rules: GAMES.halving.rules };
  expect(() => make('Nim-v0', options)).toThrow(/12 bits/);
  expect(episode(make('Nim-v0', { ...options, opponent: 'random' }), 0).at(-1).terminated).toBe(true);
});
