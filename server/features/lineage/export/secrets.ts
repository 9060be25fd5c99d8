// Turns each masked secret into a read of a variable of the environment.
import { TELLING } from '../../../base/masking/judging.ts';
import { MASK } from '../../../protocol/secrets.ts';
import type { DataSecret } from './data-secrets.ts';
import type { Dialect } from './dialect.ts';

/** The name that the secret was given, as in `api_key = "…"` or `"TOKEN": "…"`. */
const NAME_BEFORE = /([A-Za-z]\w*)["'\]]*\s*(?:[:=]|<-)\s*(?:[rbuf]*["'`]+)?(?:(?:Bearer|token) )?$/i;

/** What each mask stands for, by its place in the masked text. */
function hiddenIn(masked: string, original = ''): Map<number, string> {
  const hidden = new Map<number, string>();
  const [first = '', ...rest] = masked.split(MASK);
  let [at, from] = [first.length, first.length];
  for (const [index, after] of original.startsWith(first) ? rest.entries() : []) {
    const end =
      index === rest.length - 1 ? original.length - after.length : original.indexOf(after, from + 1);
    if (end > from && original.slice(from, end) !== MASK) hidden.set(at, original.slice(from, end));
    at += MASK.length + after.length;
    from = end + after.length;
  }
  return hidden;
}

export class Secrets {
  /** Each variable, with the run that used it. */
  readonly variables = new Map<string, number>();

  /** Their values, where the run is still in memory. Only a verification gets them. */
  readonly values: Record<string, string> = {};

  private readonly inData = new Map<string, string>();

  constructor(private readonly dialect: Dialect) {}

  unmask(code: string, run: number, original?: string): string {
    if (!code.includes(MASK)) return code;
    const hidden = hiddenIn(code, original);
    return code.replace(this.dialect.literals, (whole: string, literal: string | undefined, at: number) => {
      let text = whole;
      for (const { index } of literal?.matchAll(new RegExp(MASK, 'g')) ?? []) {
        const variable = this.variableFor(code.slice(Math.max(0, at + index - 100), at + index), run);
        const value = hidden.get(at + index);
        if (value) this.values[variable] = value;
        text = this.dialect.unmasked(text, variable);
      }
      return text;
    });
  }

  /** What stands in for each secret in data. The export's `_unmasked` puts the variable's value there. */
  marksFor(found: DataSecret[], run: number): [secret: string, mark: string][] {
    return found.map(({ value, before, around }) => {
      const variable = this.inData.get(value) ?? this.variableFor(before, run);
      this.inData.set(value, variable);
      this.values[variable] = value;
      return [around.join(value), around.join(`\${masked.${variable}}`)];
    });
  }

  /** Two secrets of one name may differ, so each gets a variable of its own. */
  private variableFor(before: string, run: number): string {
    const given = NAME_BEFORE.exec(before)?.[1] ?? 'secret';
    const words = given.replace(/([a-z])([A-Z])/g, '$1_$2').toUpperCase();
    // Under a name such as PATH or USER, the script would read the system's own variable.
    const stem = TELLING.test(words) && !/^(PWD|.*PATH)$/.test(words) ? words : `${words}_SECRET`;
    let name = stem;
    for (let count = 2; this.variables.has(name); count++) name = `${stem}_${count}`;
    this.variables.set(name, run);
    return name;
  }
}
