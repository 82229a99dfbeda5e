// Lists, and words made of them.

export const distinct = <T>(values: readonly T[]): T[] => [...new Set(values)];

/** The items that share a key, in the order in which the keys first appear. */
export function groupsOf<T>(items: readonly T[], key: (item: T) => unknown): T[][] {
  const groups = new Map<unknown, T[]>();
  for (const item of items) {
    const own = key(item);
    if (!groups.get(own)?.push(item)) groups.set(own, [item]);
  }
  return [...groups.values()];
}

export const capitalised = (text: string): string => `${text[0].toUpperCase()}${text.slice(1)}`;

export const listed = (items: readonly string[]): string => new Intl.ListFormat('en-GB').format(items);

/** The sentences that apply, as one text. */
export const prose = (...sentences: unknown[]): string => sentences.filter(Boolean).join(' ');

/** Lines of about that many letters. */
export const wrapped = (text: string, letters: number): string[] =>
  text.match(new RegExp(`\\S.{0,${Math.floor(letters)}}(?= |$)|\\S+`, 'g')) ?? [];
