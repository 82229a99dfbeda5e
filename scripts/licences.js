import { readdirSync, readFileSync } from 'node:fs';

/** The licences of the packages that a bundle's input files came from, as one text to ship beside it. */
export function licencesOf(inputs) {
  const folders = new Set(inputs.flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license, author } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const texts = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
    const heading = `${name} ${version} (${license ?? 'see below'})${author ? `, by ${author.name ?? author}` : ''}`;
    return [heading, ...texts.map((file) => readFileSync(`${folder}/${file}`, 'utf8').trim())].join('\n\n');
  });
  return `${notices.join('\n\n---\n\n')}\n`;
}
