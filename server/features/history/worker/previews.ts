import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { maskOutput } from '../../../base/masking/mask.ts';
import { OutputFolder } from '../../../core/runs/output/output-folder.ts';
import { decodeSegment, textOf } from '../../../core/runs/output/segment.ts';
import { safeCut } from '../../../protocol/format.ts';
import type { OutputChunk, Stream } from '../../../protocol/runs.ts';
import { plainText } from '../../../protocol/terminal-text.ts';

const PREVIEW_CHARS = 500;
/** Masked before the cut, which could otherwise leave half a secret unrecognised. */
const MASKED_CHARS = 10_000;
const HEAD_CHARS = 2000;

export interface Previews {
  stdout: string;
  stderr: string;
}

export const NO_PREVIEWS: Previews = { stdout: '', stderr: '' };

export function outputFolderIn(home: string): OutputFolder {
  return new OutputFolder(join(home, 'output'), () => false);
}

export function maskedPlainText(text: string, secrets: string[]): string {
  return maskOutput(plainText(text), secrets);
}

export function previewOf(text: string, secrets: string[]): string {
  const masked = maskedPlainText(text.slice(0, MASKED_CHARS), secrets);
  return masked.slice(0, safeCut(masked, PREVIEW_CHARS));
}

/** The start of a text, and the end of a long one, which is where a command says why it failed. */
function endsOf(first: string, last: string, secrets: string[]): string {
  if (!last && first.length <= PREVIEW_CHARS) return previewOf(first, secrets);
  const tail = (last || first).slice(-MASKED_CHARS);
  // The last rows of a long table need its header.
  const isCut =
    tail !== first && tail.length === MASKED_CHARS && tail.slice(0, -2 * PREVIEW_CHARS).includes('\n');
  const head = first.slice(0, first.lastIndexOf('\n', HEAD_CHARS) + 1);
  const ending = maskedPlainText(isCut ? head + tail.slice(tail.indexOf('\n') + 1) : tail, secrets);
  if (!last && first.length <= MASKED_CHARS && ending.length <= 2 * PREVIEW_CHARS) return ending;
  return `${previewOf(first, secrets)}\n…\n${ending.slice(safeCut(ending, Math.max(0, ending.length - PREVIEW_CHARS)))}`;
}

/** The last two of a log's later files, since the very last may hold only a few characters. */
function lastFiles(folder: string, run: number): string[] {
  const offsetOf = (name: string): number => Number(name.split('.')[1]);
  return readdirSync(folder)
    .filter((name) => name.startsWith(`${run}.`) && name.endsWith('.log'))
    .sort((a, b) => offsetOf(a) - offsetOf(b))
    .slice(-2);
}

/** From the two ends of a run's log. What was typed into the run is left out. */
export function readPreviews(folder: OutputFolder, run: number, secrets: string[]): Previews {
  const place = folder.folderOf(run);
  const read = (name: string): OutputChunk[] =>
    existsSync(join(place, name)) ? decodeSegment(readFileSync(join(place, name), 'utf8')) : [];
  const first = read(`${run}.0.1.log`);
  if (first.length === 0) return NO_PREVIEWS;
  const later = textOf(first).length > MASKED_CHARS ? lastFiles(place, run).flatMap(read) : [];
  const text = (chunks: OutputChunk[], ...streams: Stream[]): string =>
    textOf(chunks.filter(({ stream }) => streams.includes(stream)));
  const ends = (...streams: Stream[]): string => {
    const [start, end] = [text(first, ...streams), text(later, ...streams)];
    return start && end !== start ? endsOf(start, end, secrets) : endsOf(start || end, '', secrets);
  };
  // A traceback says what went wrong at its end.
  const traceback = maskedPlainText(text(later, 'traceback') || text(first, 'traceback'), secrets);
  return {
    stdout: ends('stdout', 'result', 'display'),
    stderr:
      traceback.slice(safeCut(traceback, Math.max(0, traceback.length - PREVIEW_CHARS))) || ends('stderr'),
  };
}
