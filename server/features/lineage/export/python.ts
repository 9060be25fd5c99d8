import { isAbsolute } from 'node:path';
import { MASK } from '../../../protocol/secrets.ts';
import { type CellUse, commented, type Dialect, helpersFor } from './dialect.ts';
import { PYTHON_HELPERS } from './python-helpers.ts';

const LITERALS =
  /#[^\n]*|((?:[rbuf]{0,2}(?:"""(?:\\[\s\S]|[^\\])*?"""|'''(?:\\[\s\S]|[^\\])*?'''|"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\[\s\S]|[^'\\\n])*')(?: *(?=[rbuf]{0,2}["']))?)+)/gi;
const IPYTHON_SYNTAX = /^\s*(?:%%?[a-z]|![^=]|\?)|^[\w., ]+=\s*[%!]|^\s*[\w.*]+\?\??\s*$|\bget_ipython\(/m;
/** They set up the notebook, or install what the script's own list of packages covers. */
const NOTEBOOK_LINES = /^(%(matplotlib|config|load_ext autoreload|autoreload|pip|conda)|!pip)\b.*$/gm;
const FUTURE = /^from __future__ import [\w, ]+$/gm;
const DRAWS = /\b(plt|sns|pyplot)\.|\.(plot|hist|boxplot)\b/;

const quoted = (text: string): string => JSON.stringify(text.toWellFormed());

function literal(value: unknown): string {
  if (value === null || value === undefined) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  if (typeof value !== 'object') return typeof value === 'string' ? quoted(value) : String(value);
  return `{${Object.entries(value)
    .map(([key, each]) => `${quoted(key)}: ${literal(each)}`)
    .join(', ')}}`;
}

/** Source as an argument, still readable where it can be. */
const asText = (code: string): string =>
  code.includes('"""') || /[\r\0]/.test(code) ? quoted(code) : `r"""\n${code}\n"""`;

const withoutLiterals = (code: string): string => code.replace(LITERALS, (_all, text) => (text ? '""' : ''));

/** As the kernel does, for a cell that is indented as a whole. */
function dedented(code: string): string {
  const indent = /^\s*?^([ \t]*)\S/m.exec(code.replace(/^[ \t]*#.*$/gm, ''))?.[1] ?? '';
  return indent ? code.replace(new RegExp(`^${indent}`, 'gm'), '') : code;
}

function cell(given: string, { givesResult, isNotebook }: CellUse): string {
  const exits = /(?<![\w.])(sys\.)?(exit|quit)\(|\braise SystemExit/.test(withoutLiterals(given));
  const code = isNotebook ? given : dedented(given).replace(NOTEBOOK_LINES, '# $&').replace(FUTURE, '# $&');
  const bare = withoutLiterals(code);
  let source = code.trimEnd();
  if (!isNotebook && IPYTHON_SYNTAX.test(bare)) source = `_ipython(${asText(source)})`;
  else if (!isNotebook && (givesResult || awaitsAtTop(bare))) source = `_cell(${asText(source)})`;
  if (exits) source = guarded(source, 'SystemExit', isNotebook);
  return !isNotebook && DRAWS.test(bare) ? `${source}\n_close_figures()` : source;
}

function awaitsAtTop(bare: string): boolean {
  const outsideFunctions = bare.replace(/^([ \t]*)async def .*(?:\n(?:\1[ \t)].*)?)*/gm, '');
  return /\bawait\b|\basync\s+(for|with)\b/.test(outsideFunctions);
}

function guarded(source: string, errors: string, isNotebook: boolean): string {
  // Indenting would change a string that spans lines, and a cell magic must come first.
  const canIndent =
    !/^%%/.test(source) && [...source.matchAll(LITERALS)].every(([text]) => !text.includes('\n'));
  const isCall = /^_(cell|ipython)\(r"""/.test(source);
  const run = isNotebook ? `get_ipython().run_cell(${asText(source)})` : `_cell(${asText(source)})`;
  const body = canIndent ? source.replace(/^(?=.)/gm, '    ') : `    ${isCall ? source : run}`;
  return `try:\n${body}${withoutLiterals(source).trim() ? '' : '\n    pass'}\nexcept ${errors}:\n    pass`;
}

export const python: Dialect = {
  comment: (text) => commented(text, '#'),
  cell,
  tolerating: (code, use) =>
    guarded(cell(code, use).replace(/\n_close_figures\(\)$/, ''), '(Exception, SystemExit)', use.isNotebook),
  given: (values, argv) =>
    [
      ...Object.entries(values).map(([name, value]) => `${name} = ${literal(value)}`),
      ...(argv ? [`__import__("sys").argv, __file__ = ${literal(argv)}, ${literal(argv[0])}`] : []),
    ].join('\n'),
  command: ({ argv, cwd, env, stdin }) =>
    `_command(${literal(argv)}, cwd=${quoted(cwd)}, env=${literal(env)}, stdin=${quoted(stdin)})`,
  enter: (folder) => `os.chdir(${quoted(folder)})`,
  setUp: ({ path, kept, isFolder, isBorrowed }) =>
    isFolder
      ? `_make_folder(${quoted(path)})`
      : `_start_from(${[quoted(path), kept && quoted(kept), isBorrowed && 'borrow=True'].filter(Boolean).join(', ')})`,
  literals: LITERALS,
  unmasked: (text, variable) =>
    text.replace(/^[ruf]*["']+|["']+$/gi, '') === MASK
      ? `os.environ[${quoted(variable)}]`
      : `${text}.replace(${quoted(MASK)}, os.environ[${quoted(variable)}], 1)`,

  frame(body, { folder, dataFolder, isNotebook, packages, version, env, usesOwnModules, endangered }) {
    const { display, ...inNotebooksToo } = PYTHON_HELPERS;
    const sparing = endangered
      ? [`_return_spared = _spare(${literal(endangered.trees)}, ${literal(endangered.folders)})`]
      : [];
    const helpers = helpersFor([body, ...sparing].join('\n'), isNotebook ? inNotebooksToo : PYTHON_HELPERS);
    const here = isNotebook ? 'os.getcwd()' : 'os.path.dirname(os.path.abspath(__file__))';
    const futures = isNotebook
      ? []
      : [...body.matchAll(/^# (from __future__ import [\w, ]+)$/gm)].map(([, line]) => line);
    const metadata = [
      '/// script',
      ...(version ? [`requires-python = ">=${version}"`] : []),
      ...(packages.length
        ? ['dependencies = [', ...packages.map((each) => `  ${quoted(each)},`), ']']
        : ['dependencies = []']),
      '///',
    ];
    const setUp = [
      [body, ...helpers].join().includes('_DATA') && `_DATA = os.path.join(${here}, ${quoted(dataFolder)})`,
      `os.chdir(${isAbsolute(folder) ? quoted(folder) : folder === '.' ? here : `os.path.join(${here}, ${quoted(folder)})`})`,
      usesOwnModules && '__import__("sys").path.insert(0, "")',
      ...Object.entries(env).map(([name, value]) => `os.environ[${quoted(name)}] = ${quoted(value)}`),
    ];
    return {
      header: (version?.startsWith('2') ? '# coding: utf-8\n' : '') + commented(metadata.join('\n'), '#'),
      prologue: [
        [...new Set(futures), 'import os', '', ...setUp.filter(Boolean)].join('\n'),
        ...helpers,
        ...sparing,
      ].join('\n\n\n'),
      epilogue: [
        body.includes('borrow=True') && '_put_back()',
        endangered && isNotebook && '_return_spared()',
      ]
        .filter(Boolean)
        .join('\n'),
    };
  },
};
