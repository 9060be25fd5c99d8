// What happens to a session between cells: old checkpoints are dropped, and in time it may go to sleep.

const QUIET_MS = 10_000;
/** A session that is never quiet is pruned anyway, so that its journal stays quick to read. */
const MAX_CELLS = 1000;
const MAX_MS = 120_000;

export interface UpkeepTasks {
  isIdle(): boolean;
  prune(): Promise<void>;
  sleepIfNothingIsLost(): Promise<void>;
  /** Zero for never. */
  sleepAfterMs(): number;
  onError(error: unknown): void;
}

export class Upkeep {
  /** Work in progress that cells must wait for. It never rejects. */
  pending?: Promise<void>;
  private cells = 0;
  private firstCellAt = 0;
  private quietTimer?: NodeJS.Timeout;
  private sleepTimer?: NodeJS.Timeout;
  private sleepAfterMs = 0;

  constructor(private readonly tasks: UpkeepTasks) {}

  afterCell(): void {
    if (this.cells++ === 0) this.firstCellAt = Date.now();
    if (this.cells >= MAX_CELLS || Date.now() - this.firstCellAt > MAX_MS) this.prune();
    this.quietTimer =
      this.quietTimer?.refresh() ?? setTimeout(() => this.tasks.isIdle() && this.prune(), QUIET_MS);
    const sleepAfter = this.tasks.sleepAfterMs();
    if (sleepAfter === this.sleepAfterMs) {
      this.sleepTimer?.refresh();
      return;
    }
    clearTimeout(this.sleepTimer);
    this.sleepAfterMs = sleepAfter;
    const sleep = (): unknown => this.tasks.isIdle() && this.hold(this.tasks.sleepIfNothingIsLost);
    this.sleepTimer = sleepAfter ? setTimeout(sleep, sleepAfter) : undefined;
  }

  /** Does some work that no cell may overlap, after any other such work. */
  exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = (this.pending ?? Promise.resolve()).then(work);
    const done = (): void => {
      if (this.pending === pending) this.pending = undefined;
    };
    const pending = result.then(done, done);
    this.pending = pending;
    return result;
  }

  close(): void {
    clearTimeout(this.quietTimer);
    clearTimeout(this.sleepTimer);
  }

  private prune(): void {
    this.cells = 0;
    this.hold(this.tasks.prune);
  }

  private hold(work: () => Promise<void>): void {
    this.exclusively(work).catch(this.tasks.onError);
  }
}
