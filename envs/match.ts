import { type Awaitable, hasMemory } from '../src/agent/agent.js';
import { type Player, takeSeat } from '../src/agent/decide.js';
import { type Random, randomStream, resumeStream } from '../src/support/random.js';
import { type Action, DRAWS, Engine, nextStart, noStart, ResetNeeded } from './engine.js';
import type { Info, ResetRequest } from './env.js';
import { actionMask, padded, SideView } from './observation.js';
import { readReset, type Setup, type Start } from './setup.js';
import { checkSeed, freshSeed } from './spaces.js';

/** Games of an agent against an opponent, from the agent's side. Only with `wait` may its calls return promises. */
export class Match extends SideView {
  private phase: 'idle' | 'playing' | 'waiting' = 'idle';
  /** Null for a built-in opponent. */
  private player: Player | null = null;
  private starts!: Random;
  private replies!: Random;

  constructor(
    readonly setup: Setup,
    keepsHistory = true,
  ) {
    super(new Engine(setup.layout.rules, keepsHistory ? [] : null), 0);
  }

  reset(request: ResetRequest, wait = false): Awaitable<void> {
    if (this.phase === 'waiting') throw this.misuse();
    const options = readReset(this.setup, request);
    const seed = checkSeed(request.seed) ?? (this.starts ? undefined : freshSeed());
    if (seed !== undefined)
      [this.starts, this.replies] = [randomStream(seed, 'starts'), randomStream(seed, 'opponent')];
    return this.open(options, 0, wait);
  }

  /** Tries starts, from the numbered attempt on, until one leaves the agent a move. */
  open(options: Start, first = 0, wait = false): Awaitable<void> {
    const { family, opponent, solution } = this.setup;
    const { role, board } = options;
    const random = this.starts;
    for (let attempt = first; ; attempt++) {
      this.phase = 'idle';
      const start = board ? attempt < DRAWS && board : nextStart(family, attempt, random);
      if (!start) {
        const tried = board ? ({ kind: 'list', boards: [board], bits: family.bits } as const) : family;
        throw noStart(tried, `left the agent a move in role ${role}`);
      }
      if (role === 'winning') this.side = solution().isWinning(start) ? 0 : 1;
      else this.side = role === 'second' || (role === 'both' && attempt < DRAWS && random.next() >= 0.5) ? 1 : 0;
      this.engine.start(padded(this.setup.layout, start));
      this.player = typeof opponent === 'string' ? null : takeSeat(opponent);
      const pending = this.advance(wait);
      if (pending) return pending.then(() => (this.engine.over ? this.open(options, attempt + 1, wait) : undefined));
      if (!this.engine.over) return;
    }
  }

  step(action: Action, wait = false): Awaitable<void> {
    if (this.phase !== 'playing') throw this.misuse();
    this.engine.act(action, this.setup.layout.bits, this.setup.illegal);
    // Until the turn comes back the game counts as ended, so an opponent that throws leaves nothing half done.
    this.phase = 'idle';
    return this.advance(wait);
  }

  /** Plays on until the agent is to move or the game is over. */
  private advance(wait: boolean): Awaitable<void> {
    const { engine, player } = this;
    if (!engine.over && !this.toMove) {
      if (player) return this.ask(player, wait);
      this.reply();
    }
    if (engine.over) return;
    player?.watch(engine.state());
    this.phase = 'playing';
  }

  private reply(): void {
    const { engine, setup, replies } = this;
    const atRandom = setup.opponent === 'random' || (setup.epsilon > 0 && replies.next() < setup.epsilon);
    const best = atRandom ? null : setup.solution().optimalMove(engine.board);
    if (best) engine.make(best);
    else engine.playAt(replies.below(engine.moveCount));
  }

  private ask(player: Player, wait: boolean): Awaitable<void> {
    const receive = (move: unknown) => (this.engine.play(move) ? this.advance(wait) : undefined);
    const reply = player.move(this.engine.state());
    if (!(reply instanceof Promise)) return receive(reply);
    if (!wait) {
      reply.catch(() => {});
      throw new Error('the opponent answers asynchronously; use resetAsync and stepAsync');
    }
    this.phase = 'waiting';
    return reply.finally(() => (this.phase = 'idle')).then(receive);
  }

  private misuse(): Error {
    if (this.phase === 'waiting') return new Error('the opponent is still answering; await the earlier call');
    return new ResetNeeded(
      this.board.length === 0 ? 'call reset before the first step' : 'the episode is over; call reset',
    );
  }

  save() {
    const { engine, side, phase, starts, replies } = this;
    return { engine: engine.save(), side, phase, streams: starts ? [starts.save(), replies.save()] : [] };
  }

  load({ engine, side, phase, streams }: ReturnType<Match['save']>): void {
    const { opponent } = this.setup;
    this.engine.load(engine);
    [this.side, this.phase] = [side, phase];
    [this.starts, this.replies] = streams.map(resumeStream);
    if (typeof opponent === 'string' || phase !== 'playing') return;
    // Only an agent with memory needs to know which boards it moved on. No other is asked again.
    this.player = takeSeat(opponent);
    for (const [ply, board] of this.engine.history().entries()) {
      this.player[ply % 2 !== side && hasMemory(opponent) ? 'move' : 'watch'](board);
    }
  }

  info(mask = actionMask(this.setup.layout, this.engine.over ? [] : this.board)): Info {
    const { over, forfeited } = this.engine;
    return {
      actionMask: mask,
      deciding: !over,
      role: this.side === 0 ? 'first' : 'second',
      illegal: forfeited && this.toMove,
      opponentIllegal: forfeited && !this.toMove,
    };
  }
}
