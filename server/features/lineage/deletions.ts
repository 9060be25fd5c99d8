// What steps delete. Run again, they would delete whatever is there by then.
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { expandHome, isInside } from '../../base/platform/paths.ts';
import { type FileChange, isSameState } from '../../protocol/files.ts';
import type { Step } from './steps.ts';

/** A deletion that found nothing left no record, so only its words tell. */
export const DELETING_CODE =
  /\b(rmtree|unlink(Sync)?|rm(Sync)?|rimraf|emptyDir(Sync)?|removeSync|os\.remove)\(|(^\s*!|["'`])rm["' ]/m;
const DELETING_COMMAND = /(?<![\w.-])(rm|rmdir|rd|del|unlink|rimraf|Remove-Item)\s|\s--?delete\b/i;

export interface Endangered {
  /** With all that is under them. */
  trees: string[];
  /** Only the files that are directly in them. */
  folders: string[];
}

const changesOf = ({ effects }: Step): FileChange[] => effects.files?.changed ?? [];

const deletingLines = ({ info, effects }: Step): string[] =>
  (effects.names?.code ?? info.code)
    .split('\n')
    .filter((line) => DELETING_CODE.test(line) || (info.kind === 'shell' && DELETING_COMMAND.test(line)));

export const mayDelete = (step: Step): boolean =>
  changesOf(step).some(({ after }) => !after) || deletingLines(step).length > 0;

/** Whether all its changes to files have been put back. */
export function isTakenBack(step: Step, all: Step[]): boolean {
  if (changesOf(step).length === 0) return false;
  const restorings = all.filter(
    ({ id, info }) => id > step.id && info.kind === 'tool' && /^(restore_files|undo|redo)\b/.test(info.code),
  );
  const left = new Map(restorings.flatMap(changesOf).map(({ path, after }) => [path, after]));
  return changesOf(step).every(({ path, before }) => left.has(path) && isSameState(left.get(path), before));
}

/** All that it did to files was to delete some that no earlier step had written. */
export function onlyDeletesOthers(step: Step, all: Step[]): boolean {
  const changes = changesOf(step);
  if (changes.length === 0 || changes.some(({ after }) => after)) return false;
  const paths = new Set(changes.map(({ path }) => path));
  return !all.some(
    (other) =>
      other.id < step.id &&
      other.info.kind !== 'tool' &&
      changesOf(other).some(({ path, after }) => after && paths.has(path)),
  );
}

/** Any word on a deleting line that may be a path, or the folder in which it is a pattern. */
function namedBy(step: Step, folder: string): string[] {
  return deletingLines(step).flatMap((line) => {
    const quoted = [...line.matchAll(/(["'`])(.+?)\1/g)].map(([, , text = '']) => text);
    const isCommand = step.info.kind === 'shell' || /^\s*!/.test(line);
    const words = (isCommand ? [line] : quoted).flatMap((text) => text.split(/[\s;&|<>"'`]+/));
    return [...quoted, ...words]
      .filter((word) => word && !/^-|[$\0]/.test(word) && !DELETING_COMMAND.test(`${word} `))
      .map((word) => resolve(step.info.cwd ?? folder, expandHome(word.replace(/[^\\/]*[*?{].*/, ''))));
  });
}

/** Where the steps may delete something. A path that is worked out is mostly one that they also write to. */
export function endangeredBy(steps: Step[], folder: string): Endangered | undefined {
  if (!steps.some(mayDelete)) return undefined;
  const changes = steps.flatMap(changesOf);
  const isFolder = ({ before, after }: FileChange): boolean => (before ?? after)?.kind === 'folder';
  const whole = new Set([
    ...changes.filter(isFolder).map(({ path }) => path),
    ...steps.flatMap((step) => namedBy(step, folder)),
  ]);
  const tooWide = [...whole].filter((path) => isInside(folder, path) || isInside(homedir(), path));
  for (const path of tooWide) whole.delete(path);
  const isCovered = (path: string): boolean =>
    whole.has(path) || (dirname(path) !== path && isCovered(dirname(path)));
  const parents = changes.filter((change) => !isCovered(change.path)).map(({ path }) => dirname(path));
  return {
    trees: [...whole].filter((path) => !isCovered(dirname(path))),
    folders: [...new Set([...tooWide, ...parents])],
  };
}
