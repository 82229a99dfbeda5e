import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadAgent, train } from '../../../../agents/index.js';
import { loadOps } from '../../../../agents/learned/tensor/backend.js';
import { scratch } from '../../../helpers.js';
import { differentiate, drawing, expectSameResults } from './cases.js';

const ops = await loadOps();
const { tf } = ops;

/** Every index into `shape`, in row-major order. */
const places = (shape) =>
  shape.reduce((all, size) => all.flatMap((at) => [...Array(size).keys()].map((i) => [...at, i])), [[]]);
const offset = (shape, at) => at.reduce((sum, i, axis) => sum * shape[axis] + i, 0);

test('gather and its gradient follow their definition, on any axis and with any batch dimensions', () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 3 }), { maxLength: 2 });
  const property = fc.property(sizes, sizes, sizes, sizes, fc.nat(), (batch, outer, picked, inner, seed) => {
    const draw = drawing(seed);
    const x = draw.values([...batch, ...outer, 4, ...inner]);
    const shape = [...batch, ...picked];
    const ids = draw.ids(places(shape).length, 4);
    const axis = batch.length + outer.length;
    const run = (_, tensors) => tensors.x.gather(tf.tensor(ids, shape), axis, batch.length);
    const actual = differentiate(ops, { inputs: { x }, run });
    const sources = places([...batch, ...outer, ...picked, ...inner]).map((at) => {
      const id = ids[offset(shape, [...at.slice(0, batch.length), ...at.slice(axis, axis + picked.length)])];
      return offset(x.shape, [...at.slice(0, axis), id, ...at.slice(axis + picked.length)]);
    });
    const gradient = new Float32Array(x.values.length);
    for (const [i, source] of sources.entries()) gradient[source] += actual.probe[i];
    expectSameResults(actual, { value: sources.map((source) => x.values[source]), gradients: { x: gradient } });
  });
  fc.assert(property, { numRuns: 100 });
});

test('einsum and its gradients follow their definition', () => {
  const SIZES = { a: 2, b: 3, c: 4, d: 1 };
  const axes = fc.shuffledSubarray(Object.keys(SIZES));
  const shapeOf = (term) => term.map((axis) => SIZES[axis]);
  const property = fc.property(fc.array(axes, { minLength: 1, maxLength: 3 }), axes, fc.nat(), (terms, some, seed) => {
    const used = [...new Set(terms.flat())];
    const result = some.filter((axis) => used.includes(axis));
    const draw = drawing(seed);
    const inputs = terms.map((term) => draw.values(shapeOf(term)));
    const equation = `${terms.map((term) => term.join(''))} -> ${result.join('')}`;
    const run = (_, tensors) => tf.einsum(equation, ...Object.values(tensors));
    const actual = differentiate(ops, { inputs, run });
    const value = new Float32Array(places(shapeOf(result)).length);
    const gradients = inputs.map(({ values }) => new Float32Array(values.length));
    for (const at of places(shapeOf(used))) {
      const place = (term) =>
        offset(
          shapeOf(term),
          term.map((axis) => at[used.indexOf(axis)]),
        );
      const without = (k) => terms.reduce((all, term, i) => (i === k ? all : all * inputs[i].values[place(term)]), 1);
      value[place(result)] += without(-1);
      for (const [k, term] of terms.entries()) gradients[k][place(term)] += actual.probe[place(result)] * without(k);
    }
    expectSameResults(actual, { value, gradients });
  });
  fc.assert(property, { numRuns: 150 });
});

test.each(['ij,jk', 'ii->i', 'ij->k', 'ij->ii', 'ijk->i', 'ij,jk->ik', '...j->j'])('einsum refuses %s', (equation) => {
  expect(() => tf.tidy(() => tf.einsum(equation, tf.ones([2, 2])))).toThrow(/does not fit \[2,2\]/);
});

describe('a custom cell', () => {
  async function trained(next) {
    const folder = scratch();
    const [cell, out] = [join(folder, 'cell.mjs'), join(folder, 'run')];
    const weight = (rows) =>
      `{ shape: [${rows}, units], values: new Float32Array(${rows} * units).map(() => random.next() - 0.5) }`;
    writeFileSync(
      cell,
      `export default {
        name: 'mine',
        init: ({ inputs, units }, random) => ({ input: ${weight('inputs')}, w: ${weight('units')} }),
        embed: (tf, { input }, tokens) => tokens.matMul(input),
        step: (tf, { w }, state, embedded) => (${next}).add(embedded).tanh(),
      };`,
    );
    const error = await train({ method: 'supervised', cell, units: 2, steps: 2, batch: 4 }, { out }).then(
      () => null,
      (e) => e,
    );
    return { cell, out, error };
  }

  test('may use gather, einsum, chained ops and layers', async () => {
    const next = "tf.layers.leakyReLU().apply(tf.einsum('bi,ij->bj', tf.gather(state, [1, 0], 1), w))";
    const { cell, out, error } = await trained(next);
    expect(error).toBeNull();
    expect(await (await loadAgent(out, { cell })).move([[3, 4, 6]])).toHaveProperty('heap');
  });

  test.each([
    ['tf.stridedSlice(state, [0, 0], state.shape, [1, 1])', /gradient of the op StridedSlice; use slice/],
    ['tf.topk(state, 2).values', /gradient of the op TopK; use max/],
    ['tf.matMul(state.expandDims(1), w).squeeze([1])', /BatchMatMul; reshape/],
    [
      'tf.unsortedSegmentSum(state, tf.range(0, state.shape[0], 1, "int32"), state.shape[0])',
      /no op UnsortedSegmentSum/,
    ],
  ])('that cannot train, with %s, is refused in one line before anything is written', async (next, pattern) => {
    const { out, error } = await trained(next);
    expect(error).toMatchObject({ name: 'InputError', message: expect.stringMatching(pattern) });
    expect(existsSync(join(out, 'checkpoint.safetensors'))).toBe(false);
  });
});
