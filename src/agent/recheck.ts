import { randomStream } from '../support/random.js';

const KEPT = 500;
/** A small sample is asked several times over, so that a coin-tossing agent passes with a chance below 2^-40. */
const LEAST_ASKED = 40;
/** Bounds the memory and the time that a sample of very long questions takes. */
const MAX_WEIGHT = 20_000_000;

export function recheck<Question>(label: string) {
  const random = randomStream(0, 'recheck');
  const kept: { question: Question; answer: string; weight: number }[] = [];
  let [seen, total] = [0, 0];
  return {
    /** `weight` is about the size of the question. `record` is called only if the question is kept. */
    note(weight: number, record: () => [question: Question, answer: string]): void {
      // Reservoir sampling: short of the weight limit, every question so far is as likely to be kept as any other.
      const place = seen++ < KEPT ? kept.length : Math.floor(random.next() * seen);
      if (place >= KEPT) return;
      const at = Math.min(place, kept.length);
      const after = total + weight - (kept[at]?.weight ?? 0);
      if (after > MAX_WEIGHT && kept.length > 0) return;
      total = after;
      const [question, answer] = record();
      kept[at] = { question, answer, weight };
    },
    /** Asks a shuffled sample of the noted questions again, and throws if an answer has changed. */
    async run(ask: (questions: Question[]) => Promise<string[]>, show: (question: Question) => string, most?: number) {
      if (kept.length === 0) return;
      const rounds = Math.ceil(Math.min(LEAST_ASKED / kept.length, MAX_WEIGHT / total));
      const sample = random.shuffle(Array.from({ length: rounds }, () => kept).flat()).slice(0, most);
      const answers = await ask(sample.map(({ question }) => question));
      const changed = sample.findIndex(({ answer }, i) => answers[i] !== answer);
      if (changed < 0) return;
      const { question, answer } = sample[changed];
      const [was, now] = [answer, answers[changed]].map((text) =>
        text.length > 100 ? `${text.slice(0, 100)}…` : text,
      );
      throw new Error(
        `${label} is not deterministic: it answered ${show(question)} with ${was}, and later with ${now}. ` +
          'Mastery is defined for deterministic agents: take the best move rather than a sampled one, turn dropout off, ' +
          'and keep no state between requests. To score a player that samples its moves, use grade.',
      );
    },
  };
}

const bare = new WeakMap<object, object>();

/** Notes that `agent` remembers answers, and that `direct` is the same agent asked afresh every time. */
export function setDirect<T extends object>(agent: T, direct: T): T {
  bare.set(agent, direct);
  return agent;
}

export function directOf<T extends object>(agent: T): T {
  return (bare.get(agent) as T) ?? agent;
}
