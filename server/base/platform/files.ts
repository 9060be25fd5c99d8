import { randomUUID } from 'node:crypto';
import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { systemCodeOf } from '../../protocol/errors.ts';

export const PRIVATE_FILE = 0o600;

export function makePrivateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

const RENAME_PAUSES_MS = [10, 20, 40, 80, 160];

/** Windows refuses for as long as a virus scanner or an indexer has either file open. */
export function renameOver(from: string, to: string): void {
  for (const pause of process.platform === 'win32' ? RENAME_PAUSES_MS : []) {
    try {
      renameSync(from, to);
      return;
    } catch (error) {
      if (!['EPERM', 'EACCES', 'EBUSY'].includes(systemCodeOf(error) ?? '')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  renameSync(from, to);
}

const partialPath = (path: string): string => `${path}.${randomUUID().slice(0, 8)}.part`;

/** `write` makes a new file, which takes the path only if `write` succeeds. It may be async. */
export function replaceWhenWhole<Result>(path: string, write: (partial: string) => Result): Result {
  const partial = partialPath(path);
  const discard = (error: unknown): never => {
    rmSync(partial, { force: true });
    throw error;
  };
  const commit = <Value>(value: Value): Value => {
    renameOver(partial, path);
    return value;
  };
  try {
    const result = write(partial);
    return result instanceof Promise ? (result.then(commit).catch(discard) as Result) : commit(result);
  } catch (error) {
    return discard(error);
  }
}

/** Puts a new file at the path itself, even where that is a link. */
export function replaceFile(path: string, content: string | Uint8Array, mode: number = PRIVATE_FILE): void {
  replaceWhenWhole(path, (partial) => {
    writeFileSync(partial, content, { flag: 'wx', mode: PRIVATE_FILE, flush: true });
    chmodSync(partial, mode);
  });
}

/** Replaces a file through any symlink, keeping its permissions. A new file is private. */
export function writeFileAtomic(path: string, content: string | Uint8Array): void {
  const exists = existsSync(path);
  const target = exists ? realpathSync(path) : path;
  mkdirSync(dirname(target), { recursive: true });
  replaceFile(target, content, exists ? statSync(target).mode : undefined);
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export function isProgram(path: string): boolean {
  try {
    // The Microsoft Store's aliases are links that only starting them can follow.
    const isAlias = /\\Microsoft\\WindowsApps\\.*\.exe$/i.test(path);
    // Most paths that are tried do not exist, and an error costs far more than the look.
    if (!isAlias && !(existsSync(path) && statSync(path).isFile())) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
