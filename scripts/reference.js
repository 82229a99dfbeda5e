// Writes docs/library.md from the declarations in dist. With --check it writes nothing, and fails if the page is stale.
import { readFileSync, writeFileSync } from 'node:fs';
import { posix } from 'node:path';
import { execa } from 'execa';
import { parseSync } from 'oxc-parser';

const PAGE = 'docs/library.md';
const HEAD = `# Library reference

\`npm run reference\` writes this page from the source. Every command is a call into one of these entry points. Bad input, an
unknown option included, throws an \`InputError\`. \`nimgym\` needs nothing of Node, so it runs in a browser too.

The package is ESM. A TypeScript program that imports \`nimgym/agents\` or \`nimgym/experiments\` needs \`skipLibCheck\`, because
their types reach those of TensorFlow.js.
`;

/** A declaration file: its statements with their comments, by name; what it takes from others; and what it exports. */
function read(file) {
  const text = readFileSync(file, 'utf8');
  const { program, comments, module } = parseSync(file, text);
  const [declared, borrowed] = [new Map(), new Map()];
  const names = module.staticExports.flatMap(({ entries }) => entries.map(({ exportName }) => exportName.name));
  for (const statement of program.body) {
    for (const { exported, local, imported } of statement.source?.value.startsWith('.') ? statement.specifiers : []) {
      const from = posix.join(posix.dirname(file), statement.source.value).replace(/\.js$/, '.d.ts');
      borrowed.set((exported ?? local).name, [from, (imported ?? local).name]);
    }
    const declaration = statement.declaration ?? statement;
    const comment = comments.find(({ end }) => end === statement.start - 1);
    for (const { id, start, end } of (declaration.declarations ?? [declaration]).filter((part) => part.id)) {
      const code = declaration.declarations ? `const ${text.slice(start, end)};` : text.slice(start, end);
      const lines = [comment && text.slice(comment.start, comment.end), code.replace(/^declare /, '')];
      declared.set(id.name, [...(declared.get(id.name) ?? []), ...lines.filter(Boolean)]);
    }
  }
  return { declared, borrowed, names };
}

/** The declaration that `name` stands for in `file`, if it is one of ours. */
function find(file, name) {
  const { declared, borrowed } = read(file);
  if (declared.has(name)) return { file, name, code: declared.get(name).join('\n') };
  return borrowed.has(name) ? find(...borrowed.get(name)) : undefined;
}

const entries = Object.entries(JSON.parse(readFileSync('package.json', 'utf8')).exports)
  .filter(([, paths]) => paths.types)
  .map(([entry, { types }]) => ({
    title: posix.join('nimgym', entry),
    exported: read(types).names.map((shown) => ({ ...find(types, shown), shown })),
  }));
const listed = new Set(entries.flatMap(({ exported }) => exported.map(({ code }) => code)));

/** The types that others extend or are made of, and whose fields a reader would otherwise not see. */
function basesOf(declarations) {
  const all = [...declarations];
  for (const { file, code } of all) {
    for (const name of /^(?:interface|type) .*/m.exec(code)?.[0].match(/\b[A-Z]\w+/g) ?? []) {
      const base = find(file, name);
      if (base && !listed.has(base.code) && listed.add(base.code)) all.push(base);
    }
  }
  return all.slice(declarations.length);
}

function list(title, declarations) {
  const blocks = declarations.map(({ code, name, shown = name }) =>
    code
      .replace(new RegExp(`(?<=^(function|const|interface|type|class) )${name}\\b`, 'gm'), shown)
      .replace(/import\("[^"]+"\)\.|\b[a-z]+\.(?=Rules\b)/g, '')
      .replace(/^( {4})+/gm, (indent) => indent.slice(indent.length / 2)),
  );
  return blocks.length > 0 ? [`### ${title}\n\n\`\`\`ts\n${blocks.join('\n\n')}\n\`\`\`\n`] : [];
}

const isType = ({ code }) => /^(interface|type) /m.test(code);
const sections = entries.flatMap(({ title, exported }) => [
  `## \`${title}\`\n`,
  ...list(
    'Functions and values',
    exported.filter((declaration) => !isType(declaration)),
  ),
  ...list('Types', exported.filter(isType)),
  ...list('Parts of those types, not exported', basesOf(exported)),
]);
const { stdout: page } = await execa('biome', ['format', `--stdin-file-path=${PAGE}`], {
  input: [HEAD, ...sections].join('\n'),
  preferLocal: true,
  stripFinalNewline: false,
});
if (!process.argv.includes('--check')) writeFileSync(PAGE, page);
else if (readFileSync(PAGE, 'utf8') !== page) {
  console.error(`${PAGE} is stale; run npm run reference`);
  process.exitCode = 1;
}
