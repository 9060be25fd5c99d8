// Replaces tokens, keys and passwords in text.
import { MASK } from '../../protocol/secrets.ts';
import { bareKeys } from './bare-keys.ts';
import { underColumns } from './columns.ts';
import { fingerprintOf, matching } from './fingerprints.ts';
import { inKnownFormats } from './formats.ts';
import { isSecret, looksRandom, proofFor, TELLING } from './judging.ts';
import { afterNames, type Span } from './named.ts';
import { inPlaces } from './placed.ts';

/** A line that is one word with both cases and a digit, as when a key is printed. A hash has one case. */
const LONE_WORD = /^["']?((?=\S*[a-z])(?=\S*[A-Z])(?=\S*\d)[\w+/=-]{20,200})["']?\r?$/dgm;

function spansIn(text: string): Span[] {
  const formatted = inKnownFormats(text).map(fingerprintOf);
  return [
    ...matching(text, formatted),
    ...inPlaces(text),
    ...bareKeys(text),
    ...(TELLING.test(text) ? afterNames(text) : []),
  ];
}

/** In order, with those that overlap made one. */
function joined(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else result.push([start, end]);
  }
  return result;
}

function masked(text: string, spans: Span[]): string {
  let [result, copied] = ['', 0];
  for (const [start, end] of joined(spans)) {
    result += text.slice(copied, start) + MASK;
    copied = end;
  }
  return result + text.slice(copied);
}

/** Where the secrets are, those known by their fingerprints too. */
export const secretSpans = (text: string, known: string[]): Span[] =>
  joined([...spansIn(text), ...underColumns(text), ...matching(text, known)]);

/** Gives each secret to `onFound`. */
export function maskSecrets(text: string, onFound?: (secret: string) => void): string {
  const spans = spansIn(text);
  if (onFound) for (const span of spans) onFound(text.slice(...span));
  return masked(text, spans);
}

/** For a value that stands under a name, as in JSON. */
export function maskField(name: string, value: string, onFound?: (secret: string) => void): string {
  const proof = proofFor(name);
  if (!proof || !isSecret(value, proof)) return maskSecrets(value, onFound);
  onFound?.(value);
  return MASK;
}

/** For what is never run again. It also masks known secrets, by their fingerprints, wherever they stand. */
export function maskOutput(text: string, known: string[]): string {
  const lone = [...text.matchAll(LONE_WORD)].filter(([, word = '']) => looksRandom(word));
  return masked(text, [
    ...spansIn(text),
    ...underColumns(text),
    ...matching(text, known),
    ...lone.map(({ indices }) => indices?.[1] as Span),
  ]);
}
