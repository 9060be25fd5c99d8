// Values that stand under a telling column name, in a printed table or an HTML one.
import { isSecret, looksRandom, proofFor, TELLING } from './judging.ts';
import type { Span } from './named.ts';

interface Cell {
  text: string;
  start: number;
  end: number;
}

/** Gives the secrets in a line under a header, or nothing if the table has ended. */
type RowReader = (line: string) => Cell[] | undefined;

const LONGEST_HEADER = 20_000;
/** Each matches one cell. */
const DELIMITED: [delimiter: RegExp, cell: RegExp][] = ['│┆┃', '|', '\t', ',', ';'].map((marks) => [
  new RegExp(`[${marks}]`),
  new RegExp(`(?<=^|[${marks}])(?:"(?:[^"]|"")*"(?=[${marks}]|$)|[^${marks}]*)`, 'g'),
]);
const COLUMN_NAME = /^[\p{L}\d_ .#%()/-]*$/u;
const RULE = /^[\s|:+=.─-╿-]+$/;
/** A missing value, a gap, or the type that polars and DuckDB put under a name. */
const NO_VALUE =
  /^(?:NaN|NaT|NA|&lt;NA&gt;|…|⋮|·|&hellip;|varchar|boolean|bool|(?:[iuf]|int|float)(?:32|64))$/;
const HTML_ROW = /<tr\b[^<>]*>[\s\S]*?(?=<\/?tr\b|$)|<\/table>/g;
const HTML_CELL = /<t([hd])\b[^<>]*>([\s\S]*?)(?=<\/?t[hd]\b|$)/dg;
const QUERY_COLUMNS = /^(?:[\d,]+ rows?\. )?Columns: (.*)/;
/** A column as a list under its name, as in a dict of lists. */
const LISTED = /(?<![\w-])(\w{2,60})["']?: [[{]([^[\]{}]{1,20000})/dg;
/** A row of a table that has been turned on its side. */
const TURNED = /^(\w{2,60})(?= {2,}\S)(.*)/dgm;
/** A pandas Series has its name below it. */
const SERIES_END = /^Name: ([^,]{1,100}), (?:Length: \d+, )?dtype: /;

function cellAt(whole: string, at: number): Cell {
  const trimmed = whole.trim();
  const quote = /^(["']|&quot;).*\1$/s.exec(trimmed)?.[1]?.length ?? 0;
  const text = trimmed.slice(quote, trimmed.length - quote);
  const start = at + whole.indexOf(trimmed) + quote;
  return { text, start, end: start + text.length };
}

const cellsOf = (line: string, pattern: RegExp): Cell[] =>
  [...line.matchAll(pattern)].map((match) => cellAt(match[0], match.index));

/** How to tell a secret under a name. A `key` holds ids, and a `token` mostly words. */
function judgeFor(name: string): ((value: string) => boolean) | undefined {
  const isName = TELLING.test(name) && COLUMN_NAME.test(name) && name.split(' ').length <= 3;
  const proof = isName ? proofFor(name.replaceAll(' ', '_')) : undefined;
  if (proof === 'any') return (value) => !NO_VALUE.test(value) && isSecret(value, 'any');
  if (proof !== 'mixed' && proof !== 'long') return undefined;
  return (value) => looksRandom(value) && isSecret(value, 'random');
}

/** The rows of a query's reply have no header but its list of columns. */
function queryReader(header: string): RowReader | undefined {
  const judges = QUERY_COLUMNS.exec(header)?.[1]
    ?.split(/(?<=\)), /)
    .map((each) => judgeFor(each.replace(/ \(.*/, '')));
  if (!judges?.some(Boolean)) return undefined;
  return (line) => {
    const cells = cellsOf(line, /(?<=^|\t)[^\t]*/g);
    const isRow = cells.length > 1 || judges.length === 1;
    return isRow ? cells.filter(({ text }, column) => judges[column]?.(text)) : [];
  };
}

function delimitedReader(header: string): RowReader | undefined {
  const [, pattern] = DELIMITED.find(([delimiter]) => delimiter.test(header)) ?? [];
  if (!pattern) return undefined;
  const judges = cellsOf(header, pattern).map(({ text }) => judgeFor(text));
  if (!judges.some(Boolean)) return undefined;
  return (line) => {
    const cells = cellsOf(line, pattern);
    if (cells.length < 2) return undefined;
    return cells.filter(({ text }, column) => judges[column]?.(text));
  };
}

/** Columns that are padded with spaces, to either side. */
function alignedReader(header: string): RowReader | undefined {
  const names = cellsOf(header, /\S+/g);
  const columns = names.flatMap((name, at) => {
    const before = names[at - 1];
    const judge =
      (before?.end === name.start - 1 && /^(key|token)$/i.test(name.text)
        ? judgeFor(`${before.text} ${name.text}`)
        : undefined) ?? judgeFor(name.text);
    return judge ? { name, at, judge } : [];
  });
  if (columns.length === 0) return undefined;
  const edgesOf = (cells: Cell[]): Set<number> => new Set(cells.flatMap(({ start, end }) => [start, -end]));
  let isTable = false;
  return (line) => {
    const words = [...line.matchAll(/\S+/g)].map(({ 0: text, index }) => ({
      text,
      start: index,
      end: index + text.length,
    }));
    const edges = edgesOf(words);
    const aligned = names.filter(({ start, end }) => edges.has(start) || edges.has(-end));
    // A lone word at the margin may as well be one of a list.
    const isAligned = aligned.length > names.length / 2 && (names.length > 1 || header.startsWith(' '));
    isTable ||= isAligned;
    const extra = words.length - names.length;
    // The name of an index has a line to itself.
    if (!isTable && extra !== 0) return extra < 0 && !/\S {1,2}\S/.test(line) ? [] : undefined;
    return columns.flatMap(({ name, at, judge }) => {
      if (!isAligned || !aligned.includes(name)) {
        const word = extra === 0 || extra === 1 ? words[at + extra] : undefined;
        return word && judge(word.text) && isSecret(word.text, 'mixed') ? word : [];
      }
      const [from, to] = edges.has(-name.end)
        ? [names[at - 1]?.end ?? (/^\S+ {2}/.exec(line)?.[0].length || 0), name.end]
        : [name.start, names[at + 1]?.start ?? line.length];
      const inside = words.filter(({ start, end }) => end > from && start < to);
      const start = inside.find((word) => word.start >= from || word.end > name.start)?.start ?? to;
      const cell = cellAt(line.slice(start, inside.at(-1)?.end ?? start), start);
      return judge(cell.text) ? cell : [];
    });
  };
}

function* inText(text: string): Generator<Span> {
  let reader: RowReader | undefined;
  let above: [line: string, at: number][] = [];
  for (const { 0: whole, index } of text.matchAll(/[^\n]*\n?/g)) {
    const line = whole.replace(/\r?\n$/, '');
    if (RULE.test(line) && line.trim()) continue;
    const judge = judgeFor(SERIES_END.exec(line)?.[1] ?? '');
    for (const [row, at] of judge ? above : []) {
      const value = /\S {3,}(\S.*)/s.exec(row)?.[1];
      if (value && judge?.(value)) yield [at + row.length - value.length, at + row.length];
    }
    if (/\S {3}|^\S+$/.test(line)) above.push([line, index]);
    else above = [];
    const found = line.trim() ? reader?.(line) : undefined;
    const next =
      line.length < LONGEST_HEADER && TELLING.test(line)
        ? (queryReader(line) ?? delimitedReader(line) ?? alignedReader(line))
        : undefined;
    for (const { start, end } of found ?? []) yield [index + start, index + end];
    if (!found?.length) reader = next ?? (found && reader);
  }
}

function* inHtml(html: string): Generator<Span> {
  let judges: ReturnType<typeof judgeFor>[] = [];
  for (const { 0: row, index } of html.matchAll(HTML_ROW)) {
    // From the right, since an index on the left may span rows.
    const matches = [...row.matchAll(HTML_CELL)].reverse();
    const cells = matches.map((match) => cellAt(match[2] ?? '', index + (match.indices?.[2]?.[0] ?? 0)));
    if (row === '</table>') judges = [];
    else if (matches.every(([, kind]) => kind === 'h'))
      judges = cells.map(({ text }, column) => judgeFor(text) ?? judges[column]);
    else {
      const byRow = matches.at(-1)?.[1] === 'h' ? judgeFor(cells.pop()?.text ?? '') : undefined;
      for (const [column, { text, start, end }] of cells.entries())
        if ((judges[column] ?? byRow)?.(text)) yield [start, end];
    }
  }
}

/** Words beside a name may be other names or a summary, so a plain word does not count. */
function* besideNames(text: string): Generator<Span> {
  for (const [pattern, member] of [
    [LISTED, /'[^'\n]*'|"[^"\n]*"/g],
    [TURNED, /\S+/g],
  ] as const)
    for (const { 1: name = '', 2: values = '', indices } of text.matchAll(pattern)) {
      const [judge, at] = [judgeFor(name), indices?.[2]?.[0] ?? 0];
      for (const { text, start, end } of judge ? cellsOf(values, member) : [])
        if (judge?.(text) && isSecret(text, 'mixed')) yield [at + start, at + end];
    }
}

export function underColumns(text: string): Span[] {
  return TELLING.test(text) ? [...inText(text), ...inHtml(text), ...besideNames(text)] : [];
}
