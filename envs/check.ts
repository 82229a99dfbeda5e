import { checkInteger, checkOptions } from '../src/support/errors.js';
import { type Random, randomStream, type Seed } from '../src/support/random.js';
import { type Checkable, type Frame, insist, type Probe, probesOf } from './probe.js';

export interface CheckEnvOptions {
  /** Default 8. */
  readonly episodes?: number;
  /** Default 0. */
  readonly seed?: number;
  /** Checks `resetAsync` and `stepAsync` instead, as an asynchronous opponent needs. */
  readonly async?: boolean;
}

/** An episode is followed this far. Its mask is tried at this many decisions, with this many actions at each. */
const MAX_STEPS = 2000;
const DECISIONS = 3;
const ACTIONS = 48;
const UNSEEDED = 'a reset without a seed ignores the seeded stream';

type Episode = Awaited<ReturnType<typeof play>>;

/**
 * Plays a new environment, and rejects with an error that names the first breach of its contract: results of the wrong
 * shape or outside their spaces, a kept observation that changes, an ignored seed, a wrong mask, or a step out of order.
 */
export async function checkEnv(env: Checkable, options: CheckEnvOptions = {}): Promise<void> {
  checkOptions('checkEnv', options, { episodes: 1, seed: 1, async: 1 });
  const { episodes = 8, seed = 0 } = options;
  checkInteger('episodes', episodes, 2);
  checkInteger('seed', seed, 0);
  const probes = probesOf(env, options.async ?? false);
  insist(await throws(probes[0].step(0)), 'step before reset did not throw (the checker needs a new environment)');
  for (const probe of probes) {
    for (let each = seed; each < seed + episodes; each++) {
      const [first, next] = await playTwo(probe, each, each);
      const [firstAgain, nextAgain] = await playTwo(probe, each, each);
      checkKept(first);
      insist(
        same(first, firstAgain),
        `the seed is ignored: seed ${each} and the same actions gave two different episodes`,
      );
      insist(same(next, nextAgain), `${UNSEEDED}: after seed ${each} it gave two different episodes`);
      await checkMasks(probe, first);
    }
    await checkSeedsMatter(probe, seed, episodes);
  }
}

const isOver = (frame: Frame) => frame.terminated === true || frame.truncated === true;
const same = (one: Episode, other: Episode) => one.texts.join() === other.texts.join();

/** An episode's wall-clock time, which a wrapper may record, is no part of what a seed fixes. */
function textOf(frame: Frame): string {
  return JSON.stringify(frame, (key, value) =>
    key === 'episode' ? undefined : ArrayBuffer.isView(value) ? String(value) : value,
  );
}

const throws = (call: Promise<unknown>) => call.then(() => false).catch(() => true);

function entries(mask: ArrayLike<number>, where: (action: number) => boolean): number[] {
  return Array.from(mask, (_, action) => action).filter(where);
}

/** One episode of random legal actions, which depend on `policy` and on what the environment shows. */
async function play(probe: Probe, seed: Seed | undefined, policy: Seed) {
  const random = randomStream(policy, 'check-env');
  // `texts` has each frame as it was when it was returned.
  const episode = { seed, actions: [] as number[], frames: [] as Frame[], texts: [] as string[] };
  for (let frame = await probe.reset(seed); ; ) {
    checkFrame(probe, frame, `step ${episode.actions.length} after seed ${seed}`);
    episode.frames.push(frame);
    episode.texts.push(textOf(frame));
    if (isOver(frame) || episode.actions.length === MAX_STEPS) break;
    const { actionMask: mask, deciding = true } = frame.info;
    const action =
      mask && deciding ? random.pick(entries(mask, (a) => mask[a] === 1)) : random.below(probe.actionSpace.n);
    episode.actions.push(action);
    frame = await probe.step(action);
    insist(!(mask && frame.info?.illegal), `the mask is wrong: it allows action ${action}, which is illegal`);
  }
  if (!probe.autoreset && isOver(episode.frames[episode.actions.length])) {
    insist(await throws(probe.step(0)), 'step after the end of an episode did not throw');
  }
  return episode;
}

/** A seeded episode, and the unseeded one after it. */
async function playTwo(probe: Probe, seed: Seed, policy: Seed): Promise<Episode[]> {
  return [await play(probe, seed, policy), await play(probe, undefined, policy)];
}

function checkFrame(probe: Probe, frame: Frame, place: string): void {
  const { observation, reward, terminated, truncated, info } = frame;
  insist(probe.observationSpace.contains(observation), `${place}: the observation is outside observationSpace`);
  insist(Number.isFinite(reward), `${place}: reward is not a finite number`);
  insist(
    typeof terminated === 'boolean' && typeof truncated === 'boolean',
    `${place}: terminated and truncated must be booleans`,
  );
  insist(typeof info === 'object' && info !== null, `${place}: info is not an object`);
  if (!info.actionMask) return;
  const mask = Array.from(info.actionMask);
  const shaped = mask.length === probe.actionSpace.n && mask.every((entry) => entry === 0 || entry === 1);
  insist(shaped, `${place}: the mask is wrong: it needs a 0 or a 1 for each of the ${probe.actionSpace.n} actions`);
  insist(
    isOver(frame) || info.deciding === false || mask.includes(1),
    `${place}: the mask is wrong: it allows no action`,
  );
}

function checkKept({ frames, texts, seed }: Episode): void {
  const changed = frames.findIndex((frame, i) => textOf(frame) !== texts[i]);
  insist(changed < 0, `a kept observation or mask changed later: that of step ${changed} after seed ${seed}`);
}

/** Plays one policy after many seeds. Chance must show after all of them or none, and go on into the next episode. */
async function checkSeedsMatter(probe: Probe, seed: number, episodes: number): Promise<void> {
  const [firsts, nexts] = [new Map<string, number>(), new Set<string>()];
  const tries = 8 * Math.max(episodes, 4);
  let changed = 0;
  for (let i = 0; i < tries; i++) {
    const [first, next] = (await playTwo(probe, seed + i, seed)).map(({ texts }) => texts.join());
    firsts.set(first, (firsts.get(first) ?? 0) + 1);
    nexts.add(next);
    if (first !== next) changed++;
    if (firsts.size > 1 && nexts.size > 1 && changed > 0) return;
  }
  // Rare chance may show in one of the two episodes alone, so only common chance is held against the environment.
  insist(
    firsts.size > 1 || changed <= tries / 2,
    'the seed is ignored: all seeds give one episode, although the environment is random',
  );
  insist(
    Math.max(...firsts.values()) > tries * 0.75,
    `${UNSEEDED}: it gives ${changed > 0 ? 'one episode after all seeds' : 'the seeded episode again'}`,
  );
}

/** Returns to some decisions of `episode`, and tries whether the actions are legal exactly where the mask says. */
async function checkMasks(probe: Probe, { seed, actions, frames }: Episode): Promise<void> {
  const random = randomStream(seed ?? 0, 'check-masks');
  const decisions = [...actions.keys()].filter((i) => frames[i].info.actionMask && frames[i].info.deciding !== false);
  for (const at of random.shuffle(decisions).slice(0, DECISIONS)) {
    const mask = frames[at].info.actionMask as ArrayLike<number>;
    for (const action of trials(mask, random)) {
      await probe.reset(seed);
      for (const earlier of actions.slice(0, at)) await probe.step(earlier);
      const legal = await probe.step(action).then(
        (frame) => !frame.info.illegal,
        () => false,
      );
      const claim = legal ? `forbids action ${action}, which is legal` : `allows action ${action}, which is illegal`;
      insist(legal === (mask[action] === 1), `step ${at} after seed ${seed}: the mask is wrong: it ${claim}`);
    }
  }
}

/** All actions if they are few. Otherwise half are taken from the edges of the mask, where faults gather. */
function trials(mask: ArrayLike<number>, random: Random): number[] {
  const edges = entries(mask, (a) => mask[a] !== mask[a - 1] || mask[a] !== mask[a + 1]);
  const others = entries(mask, () => true);
  return [
    ...new Set([...random.shuffle(edges).slice(0, ACTIONS / 2), ...random.shuffle(others).slice(0, ACTIONS)]),
  ].slice(0, ACTIONS);
}
