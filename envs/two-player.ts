import type { Board } from '../src/game/board.js';
import { checkOptions, InputError, quote } from '../src/support/errors.js';
import type { Seed } from '../src/support/random.js';
import { type Action, ResetNeeded } from './engine.js';
import type { Env, Own, StepResult } from './env.js';
import type { Match } from './match.js';
import { actionMask, SideView, writeView } from './observation.js';
import { nimEnv } from './single.js';
import { allocate, box, type Cells, type Dict, type Discrete, dict } from './spaces.js';

const PLAYERS = Object.freeze(['player_0', 'player_1'] as const);
export type PlayerId = (typeof PLAYERS)[number];
type ByPlayer<T> = Readonly<Partial<Record<PlayerId, T>>>;

export interface TurnObservation {
  readonly observation: Cells;
  /** All zeros for a player who is not to move. */
  readonly actionMask: Uint8Array;
}

/** Its reward is what the selected player has earned since it last acted. */
export interface Turn<Observation = TurnObservation> extends Omit<StepResult<Observation>, 'info'> {
  /** Whether this player lost by an illegal action. */
  readonly info: { readonly illegal: boolean };
}

/** A turn-based game with the names and meanings of PettingZoo's AEC interface. `player_0` moves first. */
export interface TwoPlayerEnv extends Pick<Env, 'id' | 'bits' | 'state' | 'setFamily' | 'render' | 'close'> {
  readonly possibleAgents: readonly PlayerId[];
  /** Those still in the game. After its end, each leaves by `step(null)`. */
  readonly agents: readonly PlayerId[];
  readonly agentSelection: PlayerId;
  /** What the latest step gave. */
  readonly rewards: ByPlayer<number>;
  readonly terminations: ByPlayer<boolean>;
  readonly truncations: ByPlayer<boolean>;
  readonly infos: ByPlayer<Turn['info']>;
  observationSpace(agent: PlayerId): Dict<keyof TurnObservation>;
  actionSpace(agent: PlayerId): Discrete;
  reset(request?: { readonly seed?: Seed; readonly options?: { readonly board?: Board } }): void;
  step(action: Action): void;
  observe(agent: PlayerId): TurnObservation;
  last(observe?: true): Turn;
  last(observe: false): Turn<null>;
  agentIter(maxIter?: number): Iterable<PlayerId>;
}

/** `match` has the role `first`, and only draws the starts: both sides' moves go straight to its engine. */
export function twoPlayerEnv(id: string, match: Match): TwoPlayerEnv & Own {
  const { engine, setup } = match;
  const seats = PLAYERS.map(() => nimEnv(id, match));
  const [{ layout, bits, state, setFamily, render, close }] = seats;
  const observationSpaces = seats.map(({ observationSpace, actionSpace }) =>
    dict({ observation: observationSpace, actionMask: box(0, 1, [actionSpace.n], 'uint8') }),
  );

  let agents: readonly PlayerId[] = [];
  let selected = 0;
  /** Counts steps and resets, so that `agentIter` can tell that its caller made neither. */
  let calls = 0;

  function started(): void {
    if (calls === 0) throw new ResetNeeded('call reset before using the environment');
  }
  function sideOf(agent: PlayerId): number {
    const side = PLAYERS.indexOf(agent);
    if (side < 0) throw new InputError(`unknown player ${quote(String(agent))}; use ${PLAYERS.join(', ')}`);
    return side;
  }
  const infoOf = (side: number) => ({ illegal: engine.forfeited && side === engine.mover });
  const byPlayer = <T>(value: (side: number) => T): ByPlayer<T> =>
    Object.fromEntries(agents.map((agent) => [agent, value(sideOf(agent))]));

  function observe(agent: PlayerId): TurnObservation {
    started();
    const view = new SideView(engine, sideOf(agent));
    return {
      observation: writeView(allocate(seats[0].observationSpace), layout, view),
      actionMask: actionMask(layout, view.toMove && !engine.over ? view.board : []),
    };
  }

  function last(withObservation = true): Turn<TurnObservation | null> {
    started();
    const observation = withObservation ? observe(PLAYERS[selected]) : null;
    const reward = engine.reward(selected);
    return { observation, reward, terminated: engine.over, truncated: false, info: infoOf(selected) };
  }

  return {
    ...{ id, layout, bits, state, setFamily, render, close, observe, possibleAgents: PLAYERS },
    get agents() {
      return agents;
    },
    get agentSelection() {
      started();
      return PLAYERS[selected];
    },
    get rewards() {
      return byPlayer((side) => (agents.length === 2 ? engine.reward(side) : 0));
    },
    get terminations() {
      return byPlayer(() => engine.over);
    },
    get truncations() {
      return byPlayer(() => false);
    },
    get infos() {
      return byPlayer(infoOf);
    },
    observationSpace: (agent) => observationSpaces[sideOf(agent)],
    actionSpace: (agent) => seats[sideOf(agent)].actionSpace,
    reset(request = {}) {
      checkOptions('reset({options})', request?.options ?? {}, { board: 1 });
      match.reset(request);
      [agents, selected] = [PLAYERS, 0];
      calls++;
    },
    step(action) {
      started();
      if (agents.length === 0) throw new ResetNeeded('the game is over; call reset');
      if (!engine.over) engine.act(action, bits, setup.illegal);
      else if (action === null) agents = Object.freeze(agents.filter((agent) => agent !== PLAYERS[selected]));
      else throw new InputError(`the game is over, so the only action for ${PLAYERS[selected]} is null`);
      if (agents.length > 0) selected = 1 - selected;
      calls++;
    },
    last: last as TwoPlayerEnv['last'],
    *agentIter(maxIter = Number.POSITIVE_INFINITY) {
      started();
      for (let i = 0, before = 0; i < maxIter && agents.length > 0; i++) {
        if (calls === before) throw new Error('call step or reset in each turn of a loop over agentIter');
        before = calls;
        yield PLAYERS[selected];
      }
    },
    save: () => [match.save(), agents, selected, calls],
    load([saved, ...turn]: [never, PlayerId[], number, number]) {
      match.load(saved);
      [agents, selected, calls] = turn;
    },
  };
}
