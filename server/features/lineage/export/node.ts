import { builtinModules } from 'node:module';
import { isAbsolute } from 'node:path';
import type * as Ast from 'acorn';
import MagicString from 'magic-string';
import { withTexts } from '../../../core/kernels/node/runtime/handover/texts.ts';
import { parseCell } from '../../../core/kernels/node/runtime/parse.ts';
import { MASK } from '../../../protocol/secrets.ts';
import { type CellUse, commented, type Dialect, helpersFor, PUT_BACK_ALL } from './dialect.ts';

const json = JSON.stringify;

const HELPERS: Record<string, string> = {
  _import: `function _import(name, options) {
  const file = name.startsWith('file:') || _module.isBuiltin(name) ? undefined : _resolve(name);
  return import(file ? require('node:url').pathToFileURL(file).href : name, options);
}

function _resolve(name) {
  try {
    return require.resolve(name);
  } catch {
    return undefined;
  }
}`,

  _load: `function _load(name) {
  const data = require('node:fs').readFileSync(require('node:path').join(_DATA, name));
  return name.endsWith('.json') ? JSON.parse(data) : require('node:v8').deserialize(data);
}`,

  _secret: `function _secret(name) {
  if (process.env[name] === undefined) throw new Error('Set the environment variable ' + name + '.');
  return process.env[name];
}`,

  _unmasked: `/** Puts back the secrets, from the environment. */
function _unmasked(value) {
  return (${withTexts})(value, (text) => text.replace(/\\$\\{masked\\.(\\w+)\\}/g, (_, name) => _secret(name)));
}`,

  display: 'var display = (value) => console.log(value);',

  _command: `function _command([program, ...args], cwd, env, input) {
  const options = { cwd, env: { ...process.env, ...env }, input, stdio: ['pipe', 'inherit', 'inherit'] };
  require('node:child_process').execFileSync(program, args, options);
}`,

  _spare: `/**
 * Keeps the files that are there before the steps run. At the end, one that they deleted goes back, or is set aside
 * if its folder is in use, where it might be taken for a part of the new results.
 */
function _spare(trees, folders) {
  const [fs, path] = [require('node:fs'), require('node:path')];
  const shelf = fs.mkdtempSync(path.join(require('node:os').tmpdir(), 'spared-'));
  const copy = (from, to) => fs.cpSync(from, to, { preserveTimestamps: true, verbatimSymlinks: true });
  const tried = (work) => {
    try {
      return work() ?? true;
    } catch {}
  };
  const stat = (file) => tried(() => fs.lstatSync(file));
  const kept = [];
  const keep = (file, root, depth) => {
    const now = stat(file);
    if (now?.isDirectory() && depth)
      for (const name of tried(() => fs.readdirSync(file)) ?? []) keep(path.join(file, name), root, depth - 1);
    if (!now?.isSymbolicLink() && !(now?.isFile() && tried(() => fs.accessSync(file, fs.constants.R_OK)))) return;
    const spare = path.join(shelf, String(kept.length));
    if (now.size <= 1e6 || !tried(() => fs.linkSync(file, spare))) copy(file, spare);
    kept.push([file, root, spare]);
  };
  for (const root of [...trees, ...folders]) keep(root, root, trees.includes(root) ? -1 : 1);
  process.on('SIGINT', () => process.exit(130));
  process.on('exit', () => {
    const inUse = process.env.${PUT_BACK_ALL} ? [] : [...trees, ...folders].filter(stat);
    let aside;
    for (const [file, root, spare] of kept) {
      if (stat(file)) continue;
      if (inUse.includes(root) && !aside) {
        fs.mkdirSync(_DATA, { recursive: true });
        aside = fs.mkdtempSync(path.join(_DATA, 'set-aside-'));
        console.error('Set aside:', aside);
      }
      copy(spare, inUse.includes(root) ? path.join(aside, path.relative(path.dirname(root), file)) : file);
    }
    fs.rmSync(shelf, { recursive: true });
  });
}`,

  _startFrom: `/** Makes a file as the session found it. What is there now is set aside, never deleted. */
function _startFrom(file, kept, borrow) {
  const [fs, path] = [require('node:fs'), require('node:path')];
  const stored = kept && fs.readFileSync(path.join(_DATA, kept));
  const wanted = kept?.endsWith('.masked') ? _unmasked(stored) : stored;
  const now = fs.lstatSync(file, { throwIfNoEntry: false });
  if (wanted && now?.isFile() && fs.readFileSync(file).equals(wanted)) return;
  const move = (from, to) => {
    fs.cpSync(from, to, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
    fs.rmSync(from, { recursive: true });
  };
  fs.mkdirSync(_DATA, { recursive: true });
  const aside = now && path.join(fs.mkdtempSync(path.join(_DATA, 'set-aside-')), path.basename(file));
  if (aside) move(file, aside);
  if (wanted) fs.cpSync(path.join(_DATA, kept), file);
  if (wanted !== stored) fs.writeFileSync(file, wanted);
  if (!borrow) return aside && console.error('Set aside:', aside);
  process.prependListener('exit', () => {
    fs.rmSync(file, { force: true });
    if (aside) move(aside, file);
    if (aside) fs.rmdirSync(path.dirname(aside));
  });
}`,
};

const sourceName = (node: Ast.Identifier | Ast.Literal): string =>
  'name' in node ? node.name : json(node.value);

function importText({ source, specifiers, attributes }: Ast.ImportDeclaration): string {
  const given = Object.fromEntries(attributes.map(({ key, value }) => [sourceName(key), value.value]));
  const loaded = `await _import(${json(source.value)}${attributes.length ? `, ${json({ with: given })}` : ''})`;
  const named = specifiers.flatMap((each) => {
    if (each.type === 'ImportNamespaceSpecifier') return [];
    const name = each.type === 'ImportSpecifier' ? sourceName(each.imported) : 'default';
    return name === each.local.name ? name : `${name}: ${each.local.name}`;
  });
  const whole = specifiers.find(({ type }) => type === 'ImportNamespaceSpecifier');
  // Node cannot list every export of a CommonJS module, but its default export has them all.
  const hasMembers =
    specifiers.some(({ type }) => type === 'ImportSpecifier') && !String(source.value).startsWith('node:');
  const members = hasMembers ? `${loaded}.then((all) => ({ ...all.default, ...all }))` : loaded;
  const lines = [
    whole && `var ${whole.local.name} = ${loaded};`,
    named.length > 0 && `var { ${named.join(', ')} } = ${members};`,
  ];
  return lines.filter(Boolean).join(' ') || `${loaded};`;
}

/** Cells may declare a name again, which in one program only `var` allows. */
async function cell(code: string, { givesResult, step }: CellUse): Promise<string> {
  const { source, program } = await parseCell(code, `cell-${step.id}`);
  const text = new MagicString(source.replace(/^#!/, '//'));
  const hoisted: string[] = [];
  for (const outer of program.body) {
    const node =
      outer.type === 'ExportNamedDeclaration' || outer.type === 'ExportDefaultDeclaration'
        ? outer.declaration
        : outer;
    if (node !== outer) text.remove(outer.start, node?.start ?? outer.end);
    if (node?.type === 'ImportDeclaration') {
      hoisted.unshift(importText(node));
      text.remove(node.start, node.end);
    } else if (node?.type === 'VariableDeclaration' && ['let', 'const'].includes(node.kind)) {
      text.update(node.start, node.start + node.kind.length, 'var');
      for (const { init, end } of node.declarations) if (!init) text.appendLeft(end, ' = undefined');
    } else if (node?.type === 'ClassDeclaration' && node.id) {
      text.prependRight(node.start, `var ${node.id.name} = `).appendLeft(node.end, ';');
    } else if (node?.type === 'FunctionDeclaration' && node.id) {
      // Left as it is, it would be hoisted above the earlier cells. Without its name, it calls itself as they would.
      const { id, start, end } = node;
      hoisted.push(`var ${id.name} = ${source.slice(start, id.start)}${source.slice(id.end, end)};`);
      text.remove(start, end).appendLeft(start, ';');
    }
  }
  const last = program.body.at(-1);
  if (last?.type === 'ExpressionStatement') {
    const isAwaited =
      last.expression.type === 'CallExpression' &&
      !/^(console\.|display\(|fs\.\w+Sync\()|\.(push|set|add|sort)\([^()]*\);?$/.test(
        source.slice(last.start, last.end),
      );
    text.prependRight(last.start, `${givesResult ? 'var _ = ' : ''}${isAwaited ? 'await ' : ''}`);
  }
  const imports = hoisted
    .filter((line) => line.includes('await _import(') && !/^var \S+ = (async )?function/.test(line))
    .reverse();
  const body = text
    .toString()
    .replace(/^[\s;]+/, '')
    .trimEnd();
  const lines = [
    ...imports,
    ...hoisted.filter((line) => !imports.includes(line)),
    /^[[(`+\-/]/.test(body) ? `;${body}` : body,
  ];
  return lines.filter(Boolean).join('\n');
}

export const node: Dialect = {
  comment: (text) => commented(text, '//'),
  cell,
  tolerating: async (code, use) => `try {\n${await cell(code, use)}\n} catch {}`,
  given: (values, argv) =>
    [
      ...Object.entries(values).map(([name, value]) => `var ${name} = ${json(value)};`),
      ...(argv ? [`process.argv = [process.execPath, ...${json(argv)}];`] : []),
    ].join('\n'),
  command: ({ argv, cwd, env, stdin }) =>
    `_command(${[argv, cwd, env, stdin].map((each) => json(each)).join(', ')});`,
  enter: (folder) => `process.chdir(${json(folder)});`,
  setUp: ({ path, kept, isFolder, isBorrowed }) =>
    isFolder
      ? `require('node:fs').mkdirSync(${json(path)}, { recursive: true });`
      : `_startFrom(${json(path)}, ${json(kept ?? null)}${isBorrowed ? ', true' : ''});`,
  literals:
    /\/\/[^\n]*|\/\*[\s\S]*?\*\/|("(?:\\[\s\S]|[^"\\\n])*"|'(?:\\[\s\S]|[^'\\\n])*'|`(?:\\[\s\S]|[^`\\])*`)/g,
  unmasked: (text, variable) =>
    text.slice(1, -1) === MASK
      ? `_secret(${json(variable)})`
      : `${text}.replace(${json(MASK)}, () => _secret(${json(variable)}))`,

  frame(body, { folder, dataFolder, isNotebook, packages, version, env, packageFolder, names, endangered }) {
    const sparing = endangered ? [`_spare(${json(endangered.trees)}, ${json(endangered.folders)});`] : [];
    const helpers = helpersFor(
      [body, ...sparing, json(env).includes(MASK) ? '_secret()' : ''].join('\n'),
      HELPERS,
    );
    const mentions = (name: string): boolean =>
      new RegExp(`(?<![\\w$'"/:]|[^.]\\.)${name}(\\.\\w|\\(|;?$)`, 'm').test(body);
    const provided = builtinModules.filter(
      (name) =>
        /^[a-z]\w*$/.test(name) &&
        !['process', 'console', 'module'].includes(name) &&
        mentions(name) &&
        !(name in globalThis),
    );
    const assigned = names.filter(
      (name) =>
        !new RegExp(`(\\bvar |\\bglobal(This)?\\.)${name.replaceAll('$', '\\$')}(?![\\w$])`).test(body),
    );
    const here = isNotebook
      ? 'process.cwd()'
      : "process.getBuiltinModule('node:path').dirname(process.argv[1])";
    const lines = [
      `var _HERE = ${here};`,
      [body, ...helpers].join().includes('_DATA') && `var _DATA = _HERE + ${json(`/${dataFolder}`)};`,
      `process.chdir(${isAbsolute(folder) ? json(folder) : `_HERE + ${json(`/${folder}`)}`});`,
      "var _module = process.getBuiltinModule('node:module');",
      packageFolder &&
        packages.length > 0 &&
        `process.env.NODE_PATH = ${json(`${packageFolder}/node_modules`)};\n_module._initPaths();`,
      "var require = _module.createRequire(process.cwd() + '/');",
      body.includes('__dirname') && 'var __dirname = process.cwd();',
      ...provided.map((name) => `var ${name} = require('node:${name}');`),
      assigned.length > 0 && `var ${assigned.join(', ')};`,
      ...Object.entries(env).map(([name, value]) => `process.env[${json(name)}] = ${json(value)};`),
    ];
    const needs = [
      `It needs Node 22.7 or later${version ? `, and was made with ${version}` : ''}.`,
      ...(packages.length ? [`npm install ${packages.join(' ')}`] : []),
    ];
    return {
      header: commented(needs.join('\n'), '//'),
      prologue: [lines.filter(Boolean).join('\n'), ...helpers, ...sparing].join('\n\n'),
      epilogue: '',
    };
  },
};
