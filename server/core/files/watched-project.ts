// Gives each change that is observed in a project to the runs that could have made it.
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { WATCH_LAG_MS } from '../../base/platform/folder-watch.ts';
import type { Log } from '../../base/platform/log.ts';
import type { FileChange } from '../../protocol/files.ts';
import { Project, type ProjectServices } from './project.ts';
import type { RunFiles } from './run-files.ts';

/** A run this old, such as a server, is not suspected while a newer one is at work. */
const LONG_RUN_MS = 30_000;
/** A file system's clock ticks less finely than the hub's. */
const CLOCK_SLACK_MS = 20;

/** Whether one run was started by the other's code. */
function isWithin(inner: RunFiles, outer: RunFiles): boolean {
  const { parentRun, blockedRuns = [] } = inner.run.caller ?? {};
  return inner === outer || parentRun === outer.run.id || blockedRuns.includes(outer.run.id);
}

/** The loop must look for events once more, which it has not yet done by the first immediate. */
export const queuedEvents = (): Promise<unknown> =>
  new Promise((resolve) => setImmediate(setImmediate, resolve));

export class WatchedProject extends Project {
  readonly runs = new Set<RunFiles>();
  usedAt = Date.now();
  /** Each session, with a folder that it has been told is too large. */
  readonly told = new Set<string>();
  private looking?: Promise<void>;

  constructor(
    root: string,
    private readonly needs: ProjectServices & { log: Log },
  ) {
    super(root, needs);
  }

  /** Undefined if nothing has happened, so that a cell which touches no file waits for nothing. */
  catchUp(mustLook = false): Promise<void> | undefined {
    if (mustLook && this.watch.isBlind) this.watch.touch(this.root);
    if (!this.watch.hasNews) return this.looking;
    const looking: Promise<void> = (this.looking ?? Promise.resolve())
      .then(() => this.needs.contents.holding(() => this.share()))
      .catch((error) => this.needs.log(`Could not look at ${this.root}`, error))
      .finally(() => {
        if (this.looking === looking) this.looking = undefined;
      });
    this.looking = looking;
    return looking;
  }

  /** Waits until the events of what has happened so far are in. */
  settle(): Promise<unknown> {
    return WATCH_LAG_MS ? sleep(WATCH_LAG_MS) : queuedEvents();
  }

  private async share(): Promise<void> {
    const present = [...this.runs].map((files) => ({ files, claims: new Set(files.claims) }));
    for (const { files } of present) files.claims.clear();
    for (const change of await this.refresh()) {
      const claimers = present.filter(({ claims }) => claims.has(change.path)).map(({ files }) => files);
      const owners = this.ownersOf(
        change,
        present.map(({ files }) => files),
        claimers,
      );
      for (const owner of owners) {
        owner.observe(change);
        for (const other of owners)
          if (!isWithin(owner, other) && !isWithin(other, owner)) owner.rivals.add(other.run.id);
      }
    }
  }

  /** A file keeps its own time when its folder is moved. */
  private timeOf({ path, after }: FileChange): number | undefined {
    let time = after?.changed_at;
    for (let folder = dirname(path); time && folder.length > this.root.length; folder = dirname(folder))
      time = Math.max(time, this.stateOf(folder)?.changed_at ?? 0);
    return time;
  }

  private ownersOf(change: FileChange, present: RunFiles[], claimers: RunFiles[]): RunFiles[] {
    // Where events come late, a file's time tells which runs were going.
    const time = this.timeOf(change);
    const going = present.filter(
      ({ startedAt, endedAt = Infinity, isAheadOfEvents }) =>
        time === undefined ||
        !(WATCH_LAG_MS || isAheadOfEvents) ||
        (time > startedAt - CLOCK_SLACK_MS && time < endedAt + CLOCK_SLACK_MS),
    );
    const recent = going.filter(({ startedAt }) => Date.now() - startedAt < LONG_RUN_MS);
    const doers = [claimers, recent, going].find((each) => each.length) ?? [];
    return present.filter((each) => doers.some((doer) => isWithin(doer, each)));
  }
}
