import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { asInput, readJson } from '../../src/io/files.js';
import { InputError, messageOf } from '../../src/support/errors.js';
import { checkFormat, type Format } from '../../src/support/format.js';

/** Refuses to write over the results in `path`, or beside whatever else is there, if `conflict` names a cause. */
export function checkReplaceable(
  path: string,
  format: Format,
  conflict: (held: object | null) => string | false,
): void {
  try {
    const held = existsSync(path) ? (readJson(path) as object) : undefined;
    if (held !== undefined) checkFormat(held, format, path);
    const cause = asInput(`cannot use the folder of ${path}`, () => conflict(held ?? null));
    if (cause) throw new InputError(cause);
  } catch (error) {
    throw new InputError(`${messageOf(error)}; choose another folder, or replace it with --force`);
  }
}

/** The files in `folder` of the tables or figures whose names match the pattern `names`. */
export function publishedIn(folder: string, kind: 'table' | 'figure', names: string): string[] {
  const own = new RegExp(`^(${names})\\.(${kind === 'table' ? 'tex|md|csv' : 'pdf|svg|png|csv|json'})$`);
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((file) => (own.test(file) ? join(folder, file) : []));
}
