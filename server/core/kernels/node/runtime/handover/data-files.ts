// Writes values as files that plain Node reads, with the source that reads them.
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import { messageOf } from '../../../../../protocol/errors.ts';
import type { AnswerOf, ArgumentsOf, Digests } from '../../../contract.ts';
import { sourceOf } from '../previews.ts';
import type { Scope } from '../scope.ts';
import { digestsOf } from './digests.ts';
import { maskedCopy, refuseSecretsIn } from './texts.ts';

/** A smaller value goes into the source. */
const LITERAL_CHARS = 4000;

type Marks = ArgumentsOf<'handover.write_values'>['marks'];

function asJson(value: unknown): string | undefined {
  try {
    const text = JSON.stringify(value);
    return isDeepStrictEqual(JSON.parse(text), value) ? text : undefined;
  } catch {
    return undefined;
  }
}

/** Returns the expression that gives the value. */
function write(value: unknown, path: string, isAlone: boolean, marks: Marks, { modules }: Scope): string {
  const origin = modules.originOf(value);
  if (origin) {
    const loaded = `${origin.how === 'import' ? 'await _import' : 'require'}(${JSON.stringify(origin.specifier)})`;
    return origin.member === undefined ? loaded : `(${loaded})[${JSON.stringify(origin.member)}]`;
  }
  if (typeof value === 'function') return sourceOf(value);
  const json = isAlone ? asJson(value) : undefined;
  if (!json && !isDeepStrictEqual(deserialize(serialize(value)), value))
    throw new Error('a data file would lose its class');
  const masked = maskedCopy(value, marks);
  const unmasking = (source: string): string => (masked ? `_unmasked(${source})` : source);
  const text = json && masked ? JSON.stringify(masked) : json;
  if (text && text.length < LITERAL_CHARS && !text.includes('__proto__')) return unmasking(text);
  const data = text ? Buffer.from(text) : serialize(masked ?? value);
  refuseSecretsIn(data, marks);
  const file = `${path}.${json ? 'json' : 'v8'}`;
  writeFileSync(file, data);
  return unmasking(`_load(${JSON.stringify(basename(file))})`);
}

export function writeValues(
  kernel: Scope,
  { names, together, prefix, marks }: ArgumentsOf<'handover.write_values'>,
): AnswerOf<'handover.write_values'> {
  const values = kernel.bindings.all();
  const wanted = names.filter((name) => values.has(name));
  const shared = wanted.filter((name) => together.includes(name) && typeof values.get(name) === 'object');
  const groups = [...wanted.filter((name) => !shared.includes(name)).map((name) => [name]), shared];
  const failed: Record<string, string> = {};
  const lines = groups.flatMap((group, index) => {
    const all = group.map((name) => values.get(name));
    const [target, value] = group.length === 1 ? [group[0], all[0]] : [`[${group.join(', ')}]`, all];
    try {
      return group.length
        ? `var ${target} = ${write(value, `${prefix}-${index + 1}-${group[0]}`, group.length === 1, marks, kernel)};`
        : [];
    } catch (error) {
      for (const name of group) failed[name] = messageOf(error);
      return [];
    }
  });
  return { code: lines.join('\n'), failed };
}

export function digests({ bindings, modules }: Scope, { names }: ArgumentsOf<'handover.digests'>): Digests {
  const values = [...bindings.all()].filter(
    ([name, value]) => names.includes(name) && !modules.originOf(value),
  );
  return digestsOf(values, (text) => createHash('sha256').update(text).digest('hex'));
}
