// A project folder as it was last seen, with its files' contents kept, so that any change in it can be told and
// taken back, whatever program made it.
import { readdir } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { FolderWatch } from '../../base/platform/folder-watch.ts';
import { type FileChange, type FileState, isSameState } from '../../protocol/files.ts';
import type { Contents } from './contents.ts';
import { isKept, type Ledger, type Remembered } from './ledger.ts';
import { isLargeOutput, isNoise, outputFolderOf, WHY_SKIPPED, whySkipped } from './places.ts';
import { forEachOf, stateOf } from './states.ts';

export const MOST_FILES = 50_000;
/** A touched file up to this size is read again, since two writes in one tick of the clock leave one stamp. */
const ALWAYS_READ_BYTES = 1 << 20;

export interface ProjectServices {
  contents: Contents;
  ledger: Ledger;
  dataFolder: string;
  /** The most that one project's files may take. */
  maxBytes(): number;
}

export class Project {
  isTooLarge = false;
  hasBeenRead = false;
  readonly watch: FolderWatch;
  /** The build folders that are too large to follow. */
  readonly largeOutputs = new Set<string>();
  private readonly states = new Map<string, FileState>();
  private keptBytes = 0;
  private isClosed = false;

  constructor(
    readonly root: string,
    private readonly services: ProjectServices,
  ) {
    this.watch = new FolderWatch(root, (path) => this.isIgnored(path));
    this.watch.touch(root);
  }

  stateOf(path: string): FileState | undefined {
    return this.states.get(path);
  }

  /** What was last seen at the paths that have been touched since. */
  touchedStates(): FileChange[] {
    return this.hasBeenRead
      ? [...this.watch.touched].map((path) => ({ path, before: this.states.get(path) }))
      : [];
  }

  /** Also cuts short a look that is in progress. */
  close(): void {
    this.isClosed = true;
    this.watch.close();
  }

  /** Looks at what has been touched, and returns what differs. One call at a time. */
  async refresh(): Promise<FileChange[]> {
    const touched = this.watch.take();
    if (this.isClosed || touched.size === 0) return [];
    // A build folder is looked at whole, since it may have grown too large.
    const found = await this.look(
      new Set([...touched].map((path) => outputFolderOf(path, this.root) ?? path)),
    );
    if (this.isTooLarge || this.isClosed) {
      this.close();
      this.states.clear();
      return [];
    }
    const remembered = this.hasBeenRead ? undefined : this.services.ledger.filesOf(this.root);
    for (const path of remembered?.keys() ?? []) if (!found.has(path)) found.set(path, undefined);
    const updated = await this.keep(found, touched, remembered);
    const changes: FileChange[] = [];
    // What is found in a folder that was not followed may have been there all along.
    const opened = [...found.keys()].filter(
      (path) => this.states.get(path)?.kind === 'folder' && this.states.get(path)?.not_kept,
    );
    for (const [path, after] of found) {
      const before = this.states.get(path);
      if (after?.not_kept === WHY_SKIPPED.largeOutput) this.largeOutputs.add(path);
      else this.largeOutputs.delete(path);
      if (after && !this.isInSkipped(path, found)) this.states.set(path, after);
      else this.states.delete(path);
      if (before?.kind === 'folder' && after?.kind !== 'folder') this.watch.leave(path);
      // That a dependency folder has appeared is no news, but its loss is.
      const isSkipped = after?.kind === 'folder' && after.not_kept && before?.kind !== 'file';
      const wasUnseen = opened.some((folder) => path.startsWith(folder + sep));
      if (this.hasBeenRead && !isSkipped && !wasUnseen && !isSameState(before, after))
        changes.push({ path, before, after });
    }
    this.hasBeenRead = true;
    // Nothing watches for its return.
    if (!this.states.has(this.root)) this.watch.touch(this.root);
    this.services.ledger.updateProject(this.root, updated);
    return changes;
  }

  private isLeftOut(path: string): boolean {
    return path === this.services.dataFolder || isNoise(path.slice(this.root.length));
  }

  private isIgnored(path: string): boolean {
    if (this.isLeftOut(path)) return true;
    for (let folder = dirname(path); folder.length > this.root.length; folder = dirname(folder))
      if (folder === this.services.dataFolder || whySkipped(folder) || this.states.get(folder)?.not_kept)
        return true;
    return false;
  }

  /** The state of each touched path, and of all that is or was under it. */
  private async look(touched: Set<string>): Promise<Map<string, FileState | undefined>> {
    const isUnderTouched = (path: string): boolean =>
      path !== this.root && (touched.has(dirname(path)) || isUnderTouched(dirname(path)));
    const paths = [...touched].filter((path) => !isUnderTouched(path));
    const hadFolders = paths.some((path) => this.states.get(path)?.kind === 'folder');
    const found = new Map<string, FileState | undefined>();
    let count = this.states.size;
    await forEachOf(paths, async (path) => {
      if (this.isTooLarge || this.isClosed) return;
      const state = await stateOf(path);
      found.set(path, state);
      if (state?.kind !== 'folder') return;
      const skipped = (children?: string[]): string | undefined =>
        path === this.root ? undefined : whySkipped(path, children);
      if (!skipped()) this.watch.enter(path);
      const children = skipped() ? [] : await readdir(path).catch(() => []);
      state.not_kept = skipped(children);
      if (!state.not_kept && outputFolderOf(path, this.root) === path && (await isLargeOutput(path)))
        state.not_kept = WHY_SKIPPED.largeOutput;
      for (const child of state.not_kept ? [] : children.map((name) => join(path, name))) {
        if (this.isLeftOut(child)) continue;
        paths.push(child);
        if (!this.states.has(child)) this.isTooLarge ||= ++count > MOST_FILES;
      }
    });
    for (const path of hadFolders ? [...this.states.keys()] : []) {
      if (found.has(path) || !isUnderTouched(path)) continue;
      // Its folder may only have turned into one that is skipped.
      const [known, now] = [this.states.get(path), await stateOf(path)];
      if (now && this.isInSkipped(path, found) && (now.kind !== 'file' || now.stamp === known?.stamp)) {
        if (isKept(known)) this.keptBytes -= known.size;
        this.states.delete(path);
      } else found.set(path, this.isInSkipped(path, found) ? now : undefined);
    }
    return found;
  }

  private isInSkipped(path: string, found: Map<string, FileState | undefined>): boolean {
    const folder = dirname(path);
    return (
      folder.startsWith(this.root + sep) && (!!found.get(folder)?.not_kept || this.isInSkipped(folder, found))
    );
  }

  /** Gives the files their hashes, smallest first while there is room. Returns those that the ledger lacks. */
  private async keep(
    found: Map<string, FileState | undefined>,
    touched: Set<string>,
    remembered?: Map<string, Remembered>,
  ): Promise<[string, FileState | undefined][]> {
    const { contents, maxBytes } = this.services;
    const unread: [string, FileState][] = [];
    const updated: string[] = [];
    for (const [path, state] of found) {
      const known = this.states.get(path);
      if (isKept(known)) this.keptBytes -= known.size;
      const last = isKept(known) ? known : remembered?.get(path);
      const isAsItWas = last && last.stamp === state?.stamp && last.changed_at === state.changed_at;
      if (isAsItWas && !(touched.has(path) && last.size <= ALWAYS_READ_BYTES)) {
        state.hash = last.hash;
        this.keptBytes += state.size;
      } else if (state?.kind === 'file' || last) {
        updated.push(path);
        if (state?.kind === 'file') unread.push([path, state]);
      }
    }
    unread.sort(([, one], [, other]) => one.size - other.size);
    await forEachOf(unread, async ([path, state]) => {
      if (this.isClosed) return;
      if (state.size <= contents.maxBytes && this.keptBytes + state.size > maxBytes()) {
        state.not_kept = 'the project is too large to keep whole';
        return;
      }
      const reserved = state.size <= contents.maxBytes ? state.size : 0;
      this.keptBytes += reserved;
      Object.assign(state, await contents.keep(path, state));
      if (state.not_kept) this.keptBytes -= reserved;
    });
    return updated.map((path) => [path, found.get(path)]);
  }
}
