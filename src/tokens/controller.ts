import type { Feed, MemoryAgent, Reply } from '../agent/agent.js';
import type { RulesSpec } from '../game/rules.js';
import { boardTokens, isFed, type Protocol, type Token } from './protocol.js';

export interface Output {
  readonly summary?: number;
  /** The XOR of this summary and the one before; null for the first board. */
  readonly diff?: number | null;
  readonly move?: Reply;
}

export interface Stepped<State> {
  readonly state: State;
  readonly output: Output | null;
}

/** A pure step function over tokens. Its state is plain data that `step` never changes. */
export interface Controller<State = unknown> {
  readonly name: string;
  readonly protocol: Protocol;
  /** The game that it was made for. */
  readonly rules?: RulesSpec;
  /** The widest rows it reads. Without this it reads every width. */
  readonly bits?: number;
  /** The most rows that one board may have. */
  readonly maxHeaps?: number;
  readonly start: State;
  step(state: State, token: Token): Stepped<State>;
  /** The size of its state, where that is a finite number of bits. */
  stateBits?(heaps: number, bits: number): number;
  /** The state as a trace shows it, if that is not the state itself. */
  registers?(state: State): Readonly<Record<string, unknown>>;
}

/** The agent that feeds boards to `controller` as tokens, and plays what it outputs at a board's last SEP. */
export function controllerAgent<State>(controller: Controller<State>, feed: Feed = 'decision'): MemoryAgent<State> {
  return {
    name: controller.name,
    rules: controller.rules,
    bits: controller.bits,
    maxHeaps: controller.maxHeaps,
    feed,
    start: controller.step(controller.start, 'RESET').state,
    observe(memory, board, toMove) {
      if (!isFed(feed, toMove)) return { memory, move: null };
      let last: Stepped<State> = { state: memory, output: null };
      for (const token of boardTokens(board, controller.protocol)) last = controller.step(last.state, token);
      return { memory: last.state, move: toMove ? (last.output?.move ?? null) : null };
    },
  };
}
