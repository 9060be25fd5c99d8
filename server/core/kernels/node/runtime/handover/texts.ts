// Finds the texts in a value, for the hub to judge, and replaces the secret ones.
import type { AnswerOf, ArgumentsOf } from '../../../contract.ts';
import type { Scope } from '../scope.ts';

const PAGE_CHARS = 100_000;
/** A shorter secret is replaced only where it is a whole text. */
export const SHORTEST_PART = 6;

let pages: [string, string][][] = [];

/** A copy with each text changed. An export has this function's source, so it uses nothing from outside itself. */
export function withTexts(whole: unknown, change: (text: string, name: string) => string): unknown {
  const copies = new Map<unknown, unknown>();
  const copy = (value: unknown, name: unknown): unknown => {
    if (typeof value === 'string') return change(value, typeof name === 'string' ? name : '');
    if (typeof value !== 'object' || value === null) return value;
    if (copies.has(value)) return copies.get(value);
    if (value instanceof Uint8Array) {
      const text = Buffer.from(value).toString();
      const changed = /[\0\ufffd]/.test(text) ? text : (copy(text, name) as string);
      if (changed === text) return value;
      return Buffer.isBuffer(value) ? Buffer.from(changed) : new TextEncoder().encode(changed);
    }
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    if (!['Object', 'Array', 'Map', 'Set'].includes(kind)) return value;
    const made = { Object: {}, Array: [], Map: new Map(), Set: new Set() }[kind];
    copies.set(value, made);
    if (Array.isArray(made)) made.length = (value as []).length;
    if (made instanceof Map)
      for (const [key, each] of value as typeof made) made.set(copy(key, ''), copy(each, key));
    else if (made instanceof Set) for (const each of value as typeof made) made.add(copy(each, name));
    else
      for (const [key, each] of Object.entries(value))
        Object.defineProperty(made, kind === 'Array' ? key : change(key, ''), {
          value: copy(each, kind === 'Array' ? name : key),
          enumerable: true,
          writable: true,
          configurable: true,
        });
    return made;
  };
  return copy(whole, '');
}

export function nextTexts(
  { bindings, modules }: Scope,
  { name, is_first }: ArgumentsOf<'handover.texts'>,
): AnswerOf<'handover.texts'> {
  if (is_first) {
    const value = bindings.all().get(name);
    const seen = new Set<string>();
    let room = 0;
    pages = [];
    const note = (text: string, label: string): string => {
      if (seen.has(`${label}\0${text}`)) return text;
      seen.add(`${label}\0${text}`);
      if (room <= 0) [pages[pages.length], room] = [[], PAGE_CHARS];
      pages.at(-1)?.push([label, text]);
      room -= text.length + 20;
      return text;
    };
    if (!modules.originOf(value)) withTexts({ [name]: value }, note);
  }
  return pages.shift() ?? [];
}

/** A copy with each secret replaced by its mark. Undefined if the value holds no secret. */
export function maskedCopy(value: unknown, marks: [secret: string, mark: string][]): unknown {
  if (marks.length === 0) return undefined;
  const markOf = new Map(marks);
  const forms = [...markOf.keys()]
    .sort((one, other) => other.length - one.length)
    .map((each) => {
      const source = each.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
      return each.length < SHORTEST_PART ? `^${source}$` : source;
    });
  const pattern = new RegExp(forms.join('|'), 'g');
  let hasSecret = false;
  const copy = withTexts(value, (text) =>
    text.replace(pattern, (secret) => {
      hasSecret = true;
      return markOf.get(secret) as string;
    }),
  );
  return hasSecret ? copy : undefined;
}

export function refuseSecretsIn(data: Buffer, marks: [secret: string, mark: string][]): void {
  const holds = (secret: string): boolean => data.includes(secret) || data.includes(secret, 0, 'utf16le');
  const isInMark = (secret: string): boolean => marks.some(([, mark]) => mark.includes(secret));
  if (marks.some(([secret]) => secret.length >= SHORTEST_PART && !isInMark(secret) && holds(secret)))
    throw new Error('it holds a secret in a form that cannot be masked');
}
