// Owns all that is kept so that changes to files can be taken back, and holds it to the disk budget.
import { join } from 'node:path';
import { realPath } from '../../base/platform/confinement.ts';
import type { Log } from '../../base/platform/log.ts';
import type { Database } from '../../base/store/database.ts';
import type { Allowance, DiskBudget, DiskUser } from '../../base/store/disk-budget.ts';
import type { SettingsStore } from '../../base/store/settings.ts';
import type { DiskUse } from '../../protocol/disk.ts';
import type { RunRegistry } from '../runs/run-registry.ts';
import { Contents } from './contents.ts';
import { Ledger } from './ledger.ts';
import { isProject } from './places.ts';
import type { RunFiles } from './run-files.ts';
import { WatchedProject } from './watched-project.ts';

const TIDY_AFTER_MS = 20_000;
const UNWATCH_AFTER_MS = 60 * 60_000;
const FORGET_PROJECT_AFTER_MS = 14 * 24 * 60 * 60_000;
/** Of the disk budget. */
const PROJECT_SHARE = 0.25;
const LATEST_RUNS = 3;
/** Of the allowance, so that the next few runs fit without another sweep. */
const SHRUNK_SHARE = 0.9;

export interface FileServices {
  home: string;
  db: Database;
  log: Log;
  settings: SettingsStore;
  runs: RunRegistry;
  disk: DiskBudget;
}

export class FileKeeper implements DiskUser {
  readonly contents: Contents;
  readonly ledger: Ledger;
  readonly dataFolder: string;
  /** The runs in progress. */
  readonly open = new Set<RunFiles>();
  private readonly projects = new Map<string, WatchedProject>();
  private tidying?: NodeJS.Timeout;
  private isClosed = false;

  constructor(readonly services: FileServices) {
    const { home, db, settings, disk } = services;
    this.contents = new Contents(join(home, 'kept-files'), () => settings.current.kept_file_mb * 1e6);
    this.ledger = new Ledger(db);
    this.dataFolder = realPath(home);
    disk.add(() => [this]);
  }

  /** Starts watching it if need be. Undefined for a folder that is no project. */
  projectAt(root: string): WatchedProject | undefined {
    if (!this.projects.has(root) && !this.isClosed && isProject(root, this.dataFolder)) {
      const { contents, ledger, dataFolder } = this;
      const { log, disk } = this.services;
      const maxBytes = (): number => disk.bytes * PROJECT_SHARE;
      this.projects.set(root, new WatchedProject(root, { contents, ledger, dataFolder, log, maxBytes }));
      this.tidySoon();
    }
    return this.projects.get(root);
  }

  tidySoon(): void {
    if (this.isClosed) return;
    this.tidying ??= setTimeout(() => {
      this.tidying = undefined;
      this.tidy().catch((error) => this.services.log('Could not tidy the kept files', error));
    }, TIDY_AFTER_MS).unref();
  }

  /** Erases the contents that no run and no project needs. */
  async sweep(): Promise<void> {
    for (const project of this.projects.values()) await project.catchUp();
    await this.contents.sweep(() => {
      const inProgress = [...this.open].flatMap((each) => each.earlierStates);
      return new Set([...this.ledger.hashes(), ...inProgress.flatMap(({ before }) => before?.hash ?? [])]);
    });
  }

  async measure(): Promise<DiskUse> {
    const bytes = this.ledger.bytes();
    return { kind: 'earlier versions of files', bytes, undo_bytes: bytes };
  }

  async shrink({ bytes, atMost }: Allowance): Promise<void> {
    const { ledger } = this;
    // Counting reads the whole ledger, so it is done only after a change.
    let kept = ledger.bytes();
    const dropProjects = (limit: number, mayUnwatch: boolean): void => {
      for (const { root } of ledger.projects())
        if (kept > limit && (mayUnwatch ? this.unwatch(root) : !this.projects.has(root))) {
          ledger.dropProject(root);
          kept = ledger.bytes();
        }
    };
    const dropRuns = (limit: number, spared: number): void => {
      // A run frees less than its size where it shares contents, so it can take several rounds.
      while (kept > limit) {
        const runs = ledger.runs();
        if (runs.length <= spared) return;
        let excess = kept - limit;
        const last = runs.find((each, index) => {
          excess -= each.bytes;
          return excess <= 0 || index === runs.length - spared - 1;
        });
        ledger.dropRunsUpTo(last?.run ?? 0);
        kept = ledger.bytes();
      }
    };
    dropProjects(bytes, false);
    dropRuns(kept > bytes ? bytes * SHRUNK_SHARE : bytes, LATEST_RUNS);
    dropProjects(atMost, true);
    dropRuns(atMost || -1, 0);
    await this.sweep();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.tidying);
    for (const project of this.projects.values()) project.close();
    await Promise.all([...this.projects.values()].map((project) => project.catchUp()));
  }

  /** False if a run is using it. */
  private unwatch(root: string): boolean {
    const project = this.projects.get(root);
    if (project?.runs.size) return false;
    project?.close();
    this.projects.delete(root);
    return true;
  }

  private async tidy(): Promise<void> {
    for (const [root, { usedAt }] of this.projects)
      if (Date.now() - usedAt > UNWATCH_AFTER_MS) this.unwatch(root);
    for (const { root, used_at } of this.ledger.projects())
      if (Date.now() - used_at > FORGET_PROJECT_AFTER_MS && !this.projects.has(root))
        this.ledger.dropProject(root);
    await this.sweep();
    await this.services.disk.enforce();
  }
}
