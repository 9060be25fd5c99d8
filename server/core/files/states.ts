// What is at a path, without its contents.
import { createHash } from 'node:crypto';
import { createReadStream, lstatSync, readlinkSync, type Stats } from 'node:fs';
import { lstat, readlink } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import type { FileState } from '../../protocol/files.ts';

/** Leaves threads of Node's pool free for other work. */
const AT_ONCE = 16;

/** Undefined where there is nothing, or only a pipe, a socket or a device. */
export async function stateOf(path: string): Promise<FileState | undefined> {
  const stats = await lstat(path).catch(() => undefined);
  const target = stats?.isSymbolicLink() && (await readlink(path).catch(() => undefined));
  return stats && stateFrom(stats, target);
}

/** The same, for a caller that cannot wait. */
export function stateAtOnce(path: string): FileState | undefined {
  try {
    const stats = lstatSync(path);
    return stateFrom(stats, stats.isSymbolicLink() && readlinkSync(path));
  } catch {
    return undefined;
  }
}

function stateFrom(stats: Stats, target?: string | false): FileState | undefined {
  const { size, mtimeMs, ino, ctimeMs: changed_at } = stats;
  const mode = stats.mode & 0o7777;
  if (stats.isFile()) return { kind: 'file', mode, size, stamp: `${size}:${mtimeMs}:${ino}`, changed_at };
  if (stats.isDirectory()) return { kind: 'folder', mode, size: 0, changed_at };
  return target ? { kind: 'link', mode, size: 0, target, changed_at } : undefined;
}

export async function hashOf(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path, { highWaterMark: 1 << 20 }), hash);
  return hash.digest('hex');
}

/** With its hash, if it is a file of at most that size. */
export async function hashedStateOf(path: string, maxBytes: number): Promise<FileState | undefined> {
  const state = await stateOf(path);
  if (state?.kind !== 'file' || state.size > maxBytes) return state;
  return { ...state, hash: await hashOf(path).catch(() => undefined) };
}

/** An array may grow while this goes through it. */
export async function forEachOf<Item>(items: Item[], work: (item: Item) => Promise<void>): Promise<void> {
  let next = 0;
  const drain = async (): Promise<void> => {
    while (next < items.length) await work(items[next++] as Item);
  };
  while (next < items.length)
    await Promise.all(Array.from({ length: Math.min(AT_ONCE, items.length - next) }, drain));
}
