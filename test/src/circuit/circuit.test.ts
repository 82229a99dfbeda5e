import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { evaluator } from '../../../src/circuit/evaluator.js';
import { and, circuit, depthOf, evaluate, input, not, or, xor } from '../../../src/circuit/formula.js';
import { bitReader, writeBits } from '../../../src/circuit/moves.js';
import { compile, countGates, runNetwork } from '../../../src/circuit/network.js';
import { decrement, equalsConstant, firstFlag, increment, lowers, positionOf } from '../../../src/circuit/words.js';

const INPUTS = 4;
const bitsOf = (value, width) => Array.from({ length: width }, (_, k) => (value >> k) & 1);

/** Each gate reads any earlier formulas, so subformulas are shared and some gates are empty. */
const anyCircuit = fc
  .array(fc.tuple(fc.constantFrom(and, or, not), fc.array(fc.nat(), { maxLength: 4 })), { maxLength: 25 })
  .map((gates) => {
    const all = Array.from({ length: INPUTS }, (_, i) => input(i));
    for (const [op, picks] of gates) {
      const args = picks.map((pick) => all[pick % all.length]);
      all.push(op === not ? not(args[0] ?? all[0]) : op(...args));
    }
    return { inputs: INPUTS, outputs: all.slice(-5) };
  });

describe('the compiler', () => {
  test('keeps the meaning, within 2d + 2 layers', () => {
    fc.assert(
      fc.property(anyCircuit, (source) => {
        const network = compile(source);
        expect(network.layers.length).toBeLessThanOrEqual(2 * depthOf(source.outputs) + 2);
        for (let value = 0; value < 2 ** INPUTS; value++) {
          const bits = bitsOf(value, INPUTS);
          expect(runNetwork(network, bits)).toEqual(evaluate(source, bits));
        }
      }),
    );
  });

  test('gives gates that read only the layer before, each place at most with weight 1', () => {
    const { layers, inputs } = compile({ inputs: 3, outputs: increment([0, 1, 0, 2].map(input)) });
    for (const [i, layer] of layers.entries()) {
      for (const { literals } of layer) {
        const places = literals.map(({ from }) => from);
        expect(new Set(places).size).toBe(places.length);
        expect(Math.max(...places)).toBeLessThan(i === 0 ? inputs : layers[i - 1].length);
      }
    }
  });

  test('spends one layer on OR and NOT, two on AND, and one on the outputs', () => {
    const layers = (op) => compile(circuit((word) => [op(...word(2))])).layers.length;
    expect([or, not, and].map(layers)).toEqual([2, 2, 3]);
  });

  test('compiles a shared subformula once', () => {
    let formula = input(0);
    for (let i = 0; i < 40; i++) formula = xor(formula, input(1));
    expect(countGates(compile({ inputs: 2, outputs: [formula] }))).toBeLessThan(4 * 40 ** 2);
  });
});

test('the quick evaluator equals the plain one on any network, whatever it ran before', () => {
  const anyGate = fc.record({
    literals: fc.array(fc.record({ from: fc.nat(INPUTS - 1), negated: fc.boolean() }), { maxLength: 3 }),
    threshold: fc.constantFrom(1, 1, 1, 0),
  });
  const anyLayers = fc.array(fc.array(anyGate, { minLength: INPUTS, maxLength: INPUTS }), { maxLength: 5 });
  fc.assert(
    fc.property(anyLayers, fc.array(fc.nat(2 ** INPUTS - 1), { minLength: 8 }), (layers, values) => {
      const network = { inputs: INPUTS, layers };
      const inputs = values.map((value) => bitsOf(value, INPUTS));
      expect(inputs.map(evaluator(network))).toEqual(inputs.map((bits) => runNetwork(network, bits)));
    }),
  );
});

test('the shallow pieces agree with arithmetic on all 4-bit words', () => {
  const run = evaluator(
    compile(
      circuit((word) => {
        const [x, d] = [word(4), word(4)];
        return [lowers(x, d), ...increment(x), ...decrement(x), equalsConstant(x, 9), ...positionOf(firstFlag(x), 2)];
      }),
    ),
  );
  const bits = new Uint8Array(8);
  for (let x = 0; x < 16; x++) {
    for (let d = 0; d < 16; d++) {
      writeBits(bits, 0, [x, d], 4);
      const read = bitReader(run(bits));
      const got = [read.flag(), read.number(4), read.number(4), read.flag(), read.number(2)];
      expect(got).toEqual([(x ^ d) < x, (x + 1) % 16, (x + 15) % 16, x === 9, x === 0 ? 0 : Math.log2(x & -x)]);
    }
  }
});
