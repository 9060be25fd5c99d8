// Collects one run's changes to files, from what it announces and from what is observed in its project.
import { lstatSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { realPath } from '../../base/platform/confinement.ts';
import { type FileAnnouncement, type FileChange, type FileState, isSameState } from '../../protocol/files.ts';
import { formatBytes } from '../../protocol/format.ts';
import type { Run } from '../runs/run.ts';
import type { Contents } from './contents.ts';
import { isKept } from './ledger.ts';
import { isInCache, isInVersionControl, isNoise, isVersionControl, WHY_SKIPPED } from './places.ts';
import { forEachOf, hashedStateOf, stateOf } from './states.ts';

/** Of the folders that one run deletes or moves. */
const MOST_ENTRIES = 50_000;

export interface RunScope {
  /** What the paths in its reply are relative to. */
  folder: string;
  /** Undefined for a private run, which keeps nothing. */
  contents?: Contents;
  /** The most that it may keep. */
  maxBytes: number;
  /** False outside its sandbox, and in ReplDeck's own folder. */
  covers(path: string): boolean;
  /** The file as the project last saw it. */
  lastSeen(path: string): FileState | undefined;
}

/** The path as the disk spells it, and the file that writing to it would change if it is a link. */
function realPathsOf(path: string): string[] {
  try {
    const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? [join(realPath(dirname(path)), basename(path)), realPath(path)] : [realPath(path)];
  } catch {
    return [];
  }
}

export class RunFiles {
  startedAt = Date.now();
  endedAt?: number;
  /** It began while earlier events were waiting for the project's first reading to end. */
  isAheadOfEvents = false;
  /** The other runs that could have made what was observed. */
  readonly rivals = new Set<number>();
  /** Paths announced since the project was last looked at. Their changes are this run's alone. */
  readonly claims = new Set<string>();
  private readonly announced = new Map<string, FileState | undefined>();
  private readonly trees = new Set<string>();
  private readonly observed = new Map<string, FileChange>();
  private keptBytes = 0;

  constructor(
    readonly run: Run,
    readonly scope: RunScope,
  ) {}

  get isEmpty(): boolean {
    return this.announced.size + this.observed.size === 0;
  }

  /** All that it may yet need in order to be taken back. */
  get earlierStates(): FileChange[] {
    const announced = [...this.announced].map(([path, before]) => ({ path, before }));
    return [...announced, ...this.observed.values()];
  }

  observe(change: FileChange): void {
    const { before } = this.observed.get(change.path) ?? change;
    if (this.scope.covers(change.path)) this.observed.set(change.path, { ...change, before });
  }

  /** Keeps what is at the paths now. */
  async announce({ paths: given, is_tree, is_new }: FileAnnouncement): Promise<void> {
    const paths = given.flatMap((path) => realPathsOf(path).slice(0, is_tree ? 1 : 2));
    if (is_tree) for (const path of paths) this.trees.add(path);
    await forEachOf(paths, async (path) => {
      if (!this.isOfInterest(path)) return;
      this.claims.add(path);
      const state = is_new ? undefined : await stateOf(path);
      if (is_tree && state?.kind === 'folder') paths.push(...(await this.childrenOf(path, state)));
      if (this.announced.has(path)) return;
      // Inside a folder that was announced whole, it is this run that has put it there.
      const isOwn = !is_tree && this.isInTree(path);
      this.announced.set(path, state && !isOwn ? await this.keep(path, state) : undefined);
    });
  }

  /** What differs now from what was there first. */
  async changes(): Promise<FileChange[]> {
    const { announced, observed, scope } = this;
    const changes = new Map<string, FileChange>();
    for (const [path, change] of observed) changes.set(path, { ...change, is_observed: true });
    const paths = [...announced.keys()];
    await forEachOf(paths, async (path) => {
      const after = await this.stateNow(path);
      if (after?.kind === 'folder' && (this.trees.has(path) || this.isInTree(path)))
        for (const child of await this.childrenOf(path, after)) {
          if (announced.has(child) || !this.isOfInterest(child)) continue;
          announced.set(child, undefined);
          paths.push(child);
        }
      // A program may have changed it first, unannounced.
      const seen = observed.get(path);
      const isSeenBetter = seen && !(seen.before?.not_kept && isSameState(seen.before, announced.get(path)));
      changes.set(path, { path, before: isSeenBetter ? seen.before : announced.get(path), after });
    });
    return [...changes.values()]
      .filter(({ path, before, after }) => !isSameState(before, after) && (before || !isInCache(path)))
      .filter(({ path }) => scope.covers(path))
      .sort((one, other) => (one.path < other.path ? -1 : 1));
  }

  private isOfInterest(path: string): boolean {
    return this.scope.covers(path) && !isNoise(path) && !isInVersionControl(path);
  }

  private isInTree(path: string): boolean {
    const folder = dirname(path);
    return folder !== path && (this.trees.has(folder) || this.isInTree(folder));
  }

  /** Marks a folder that it does not look into. */
  private async childrenOf(path: string, state: FileState): Promise<string[]> {
    const names = isVersionControl(path) ? [] : await readdir(path).catch(() => []);
    if (isVersionControl(path)) state.not_kept = WHY_SKIPPED.versionControl;
    else if (this.claims.size + names.length > MOST_ENTRIES) state.not_kept = 'too many files at once';
    return state.not_kept ? [] : names.map((name) => join(path, name));
  }

  private knownAs(path: string, state: FileState | undefined): FileState | undefined {
    const known = this.scope.lastSeen(path);
    return isKept(known) && known.stamp === state?.stamp && known.changed_at === state.changed_at
      ? known
      : undefined;
  }

  private async stateNow(path: string): Promise<FileState | undefined> {
    const known = this.knownAs(path, await stateOf(path));
    return known ?? hashedStateOf(path, this.scope.contents?.maxBytes ?? 0);
  }

  private async keep(path: string, state: FileState): Promise<FileState> {
    const { contents, maxBytes } = this.scope;
    if (state.kind !== 'file') return state;
    if (!contents) return { ...state, not_kept: 'a private session keeps no copies' };
    const known = this.knownAs(path, state);
    if (known) return known;
    if (state.size <= contents.maxBytes) {
      if (this.keptBytes + state.size > maxBytes)
        return { ...state, not_kept: `one run keeps at most ${formatBytes(maxBytes)}` };
      this.keptBytes += state.size;
    }
    return contents.keep(path, state);
  }
}
