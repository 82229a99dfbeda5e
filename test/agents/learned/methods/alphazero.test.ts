import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadAgent, train } from '../../../../agents/index.js';
import { parseConfig } from '../../../../agents/learned/methods.js';
import { predict } from '../../../../agents/learned/models/predictions.js';
import { unary } from '../../../../agents/learned/models/unary.js';
import { loadOps } from '../../../../agents/learned/tensor/backend.js';
import { accuracy, mastery } from '../../../../src/index.js';
import { nimgymJson, scratch } from '../../../helpers.js';

const small = { method: 'alphazero', board: [1, 2, 3], games: 8, simulations: 8, batch: 16, units: 8 };

test.each([
  ['the unary LSTM', { updates: 7, window: 3 }],
  ['a product cell under misère, rounded on the way', { cell: 'product', units: 4, rules: 'misere', tune: 15 }],
  ['the bitwise network on drawn starts', { network: 'bitwise', units: 2, board: undefined, heaps: 2, bits: 2 }],
])('%s: a run that is stopped resumes to the same bits', async (_, own) => {
  const settings = { ...small, steps: 262, ...own };
  const out = scratch();
  const stop = ({ done }) => {
    if (done > 250) throw new Error('stopped');
  };
  const whole = await train(settings, { out: scratch() });
  await expect(train(settings, { out, onProgress: stop })).rejects.toThrow('stopped');
  expect(existsSync(join(out, 'checkpoint.safetensors'))).toBe(true);
  expect(await train(settings, { out })).toEqual(whole);
  expect(whole.outcome.evaluations).toBe(whole.metrics.at(-1).searched + 262 * 16);
  expect((await loadAgent(out)).name).toBe(out);
});

test('it learns to win its start, and logs the accuracy that the evaluator finds', async () => {
  const out = scratch();
  const flags = '--board 2,3 --steps 300 --updates 10 --units 16 --games 32 --simulations 30 --batch 32 --no-cuts';
  const { config, metrics } = await nimgymJson(['train', '--method', 'alphazero', ...flags.split(' '), '--out', out]);
  expect(config).toMatchObject({ network: 'unary', board: [[2, 3]], heaps: 2, bits: 2 });
  const [agent, family] = [await loadAgent(out), { boards: config.board }];
  expect((await mastery(agent, family, { role: 'first' })).weak.verdict).toBe('proved');
  expect((await accuracy(agent, family)).move).toBe(metrics.legalAccuracy);
  await expect(mastery(agent, { boards: [[3, 2]] })).rejects.toThrow(/only boards at or below \(2,3\)/);
});

test('from drawn starts it learns boards of an odd and of an even number of heaps', async () => {
  const out = scratch();
  const own = { board: undefined, cell: 'product', heaps: 4, bits: 2, games: 32, simulations: 20, batch: 32 };
  await train({ ...small, ...own, steps: 400, updates: 10, cuts: false, tune: 50 }, { out });
  const agent = await loadAgent(out);
  for (const heaps of [3, 4, 5, 6]) expect((await accuracy(agent, { heaps, bits: 2 })).move).toBeGreaterThan(0.9);
});

test('lookahead self-play trains the unary LSTM from a listed start too', async () => {
  const out = scratch();
  await train(
    { method: 'self-play', network: 'unary', board: '1,2', units: 8, batch: 16, steps: 200, learningRate: 0.03 },
    { out },
  );
  expect((await mastery(await loadAgent(out), { boards: [[1, 2]] })).strong.verdict).toBe('proved');
});

test('the unary network equals an LSTM written out by hand', async () => {
  const room = [1, 3, 0, 6];
  const config = parseConfig({ ...small, board: room, units: 3 });
  const model = await unary.model(await loadOps(), config, ['value']);
  const weights = model.init();
  const affine = (x, weight, bias) =>
    Array.from(weights[bias].values, (b, j) =>
      x.reduce((sum, xi, i) => sum + xi * weights[weight].values[i * weights[bias].values.length + j], b),
    );
  const sigmoid = (x) => 1 / (1 + Math.exp(-x));
  const boards = [room, [0, 3, 0, 2], [1, 3, 0, 0], [0, 1, 0, 5], room];
  const logits = predict({ model, weights }, boards, 3, { splits: false }).flatMap((own) => [...own.logits]);
  const agent = await (await unary.player({ config, weights }, ['value'], 'unary', {})).agent();
  const replies = await agent.predict(boards.map((board) => [board]));
  for (const [i, board] of boards.entries()) {
    const rows = board.map((size, heap) => [-1, ...Array(room[heap] - size).fill(0), ...Array(size).fill(1)]);
    let [hidden, memory] = [Array(3).fill(0), Array(3).fill(0)];
    for (const x of rows.flat().slice(1)) {
      const fromState = affine(hidden, 'cell.stateWeight', 'cell.stateBias');
      const gates = affine([x], 'cell.inputWeight', 'cell.inputBias').map((gate, j) => gate + fromState[j]);
      memory = memory.map((kept, u) => sigmoid(gates[3 + u]) * kept + sigmoid(gates[u]) * Math.tanh(gates[6 + u]));
      hidden = memory.map((kept, u) => sigmoid(gates[9 + u]) * Math.tanh(kept));
    }
    // As Zhou and Riis's, its value is the tanh of the head's whole output.
    expect(replies[i].value).toBeCloseTo(Math.tanh(affine(hidden, 'value', 'valueBias')[0]), 5);
    const amounts = affine(hidden, 'policy', 'policyBias');
    const expected = Array(32).fill(-1e4);
    for (const [heap, most] of room.entries()) {
      for (let take = 1; take <= most; take++) expected[heap * 8 + ((board[heap] - take) & 7)] = amounts.shift();
    }
    expect(logits.slice(i * 32, (i + 1) * 32)).toEqual(expected.map((logit) => expect.closeTo(logit, 5)));
  }
});

test('starts are read as people write them, and a stored config reads back as itself', () => {
  const parse = (own) => parseConfig({ method: 'alphazero', ...own });
  expect(parse({})).toMatchObject({ board: [[1, 3, 5, 7]], network: 'unary', units: 128 });
  for (const own of [{ board: ['1 3', [2], '(1, 3)'] }, { board: ['1,3', '2'], network: 'bitwise' }]) {
    expect(parse(own)).toMatchObject({
      board: ['1,3', '2,0'].map((text) => text.split(',').map(Number)),
      heaps: 2,
      bits: 2,
    });
    expect(parseConfig(parse(own))).toEqual(parse(own));
  }
  for (const [own, message] of [
    [{ board: [1, 3], heaps: 3 }, /not both/],
    [{ board: [9], bits: 2 }, /needs 4/],
    [{ board: [256] }, /limit of 8 bits/],
    [{ board: [1, -3] }, /negative/],
    [{ board: [[1, 1], [3]], rules: 'subtract:2,3' }, /\(1,1\) is over/],
    [{ heaps: 50, bits: 4 }, /limit of 512 stones/],
    [{ games: 4096, simulations: 100_000 }, /too large/],
  ]) {
    expect(() => parse(own)).toThrow(message);
  }
});
