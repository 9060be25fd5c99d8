// Finds the secrets in what an export would write as data.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isSecret, looksRandom, proofFor, TELLING } from '../../../base/masking/judging.ts';
import { secretSpans } from '../../../base/masking/mask.ts';
import { SHORTEST_PART } from '../../../core/kernels/node/runtime/handover/texts.ts';

/** Nobody would set more variables than this by hand. */
const MOST_SECRETS = 20;
/** A long text is read in stretches, with margins longer than any secret, and the hub works in between. */
const STRETCH_CHARS = 100_000;
const MARGIN_CHARS = 8000;

export interface DataSecret {
  value: string;
  /** The text that comes before it, which may name it. */
  before: string;
  /** What must surround it, to be this secret. */
  around: [string, string];
}

export class DataSecrets {
  private readonly found = new Map<string, DataSecret>();
  /** By name, those that only a name such as "key" or "token" makes suspect. */
  private readonly doubtful = new Map<string, Map<string, DataSecret>>();

  /** `known` are the fingerprints of the secrets that ReplDeck has seen. */
  constructor(private readonly known: string[]) {}

  /** Many values under one weak name are a column of ids or of words. */
  get all(): DataSecret[] {
    const few = [...this.doubtful.values()].filter(({ size }) => size <= MOST_SECRETS);
    return [this.found, ...few].flatMap((each) => [...each.values()]);
  }

  get refusal(): string | undefined {
    return this.all.length > MOST_SECRETS
      ? `it holds over ${MOST_SECRETS} secrets, too many to read from the environment`
      : undefined;
  }

  /** Many short texts are searched at once, and one by one only if that finds something. */
  async readAll(texts: [name: string, text: string][]): Promise<void> {
    const whole = texts.map(([, text]) => text).join('\n');
    const isSuspect = whole.length > 2 * STRETCH_CHARS || secretSpans(whole, this.known).length > 0;
    for (const [name, text] of texts) if (!this.isNamed(name, text) && isSuspect) await this.read(name, text);
  }

  /** True if its name leaves no doubt that the whole text is a secret. */
  private isNamed(name: string, text: string): boolean {
    const proof = TELLING.test(name) && text.length < MARGIN_CHARS && proofFor(name);
    if (proof && isSecret(text, proof)) {
      const isWeak = proof === 'random' || (proof === 'mixed' && !looksRandom(text));
      const among = isWeak ? (this.doubtful.get(name) ?? new Map()) : this.found;
      if (isWeak) this.doubtful.set(name, among);
      if (among.size <= MOST_SECRETS) among.set(text, { value: text, before: `${name}=`, around: ['', ''] });
      return !isWeak;
    }
    return false;
  }

  async read(name: string, text: string): Promise<void> {
    for (let from = 0; from < text.length && this.found.size <= MOST_SECRETS; from += STRETCH_CHARS) {
      if (from) await nextTurn();
      const margin = Math.min(from, MARGIN_CHARS);
      const stretch = text.slice(from - margin, from + STRETCH_CHARS + MARGIN_CHARS);
      for (const [start, end] of secretSpans(stretch, this.known)) {
        if (start < margin || start >= margin + STRETCH_CHARS) continue;
        const value = stretch.slice(start, end);
        // A short secret would match ordinary text, so it is replaced together with its surroundings.
        const reach = value.length < SHORTEST_PART ? SHORTEST_PART : 0;
        const ahead = stretch.slice(Math.max(0, start - 100), start);
        const around: [string, string] = [reach ? ahead.slice(-reach) : '', stretch.slice(end, end + reach)];
        const key = around.join(value);
        if (!this.found.has(key)) this.found.set(key, { value, before: `${name}=${ahead}`, around });
      }
    }
  }
}
