import type { Statement } from 'better-sqlite3';
import { KnownSecrets } from '../../base/masking/known-secrets.ts';
import { maskSecrets } from '../../base/masking/mask.ts';
import type { Log } from '../../base/platform/log.ts';
import type { Database } from '../../base/store/database.ts';
import type { StateStore } from '../../base/store/state.ts';
import { isDiskFull } from '../../base/store/trouble.ts';
import { writeFirst } from '../../base/store/write-priority.ts';
import { messageOf } from '../../protocol/errors.ts';
import { EventBus } from '../../protocol/events.ts';
import type { RunInfo } from '../../protocol/runs.ts';
import { EffectsStore } from './effects-store.ts';

/** Ids are claimed this many at a time, so that none is reused after a crash, at one write per block. */
const ID_BLOCK = 100;

const CUT_OFF_NOTE = 'ReplDeck stopped while this was running. It was not run again.';
const DISK_FULL_NOTE =
  'The disk is full, so this run is not in history, and a crash could lose its variables. Free some space.';

const SECRETS = 'known_secrets';

interface StoredSecrets {
  fingerprints?: string[];
  since?: number;
}

export type RunRow = Record<string, string | number | null>;

export function runFromRow({ id, notes, timed_out, undone, effects: _, ...columns }: RunRow): RunInfo {
  const info: Partial<RunInfo> & Record<string, unknown> = { run: id as number };
  for (const name in columns) if (columns[name] !== null) info[name] = columns[name];
  if (timed_out) info.timed_out = true;
  if (undone) info.undone = true;
  info.notes = notes ? JSON.parse(notes as string) : [];
  return info as RunInfo;
}

/** The records of runs, with secrets masked. A write that fails costs history, never the run. */
export class RunStore {
  readonly secrets: KnownSecrets;
  /** The secrets of runs before this time are not among them. */
  readonly secretsSince: number;
  readonly saved = new EventBus<number>();
  readonly effects: EffectsStore;
  /** Runs with a higher id were made by this hub. */
  readonly lastIdAtStart: number;
  /** The runs that the last hub left unfinished. */
  cutOff: number[] = [];
  lastId: number;
  private lastClaimed: number;
  private readonly upsert: Statement;
  /** A run is saved as it starts and as it ends, and its reply waits for the second. */
  private masked = { run: 0, from: '', to: '' };

  constructor(
    private readonly db: Database,
    private readonly state: StateStore,
    private readonly log: Log,
  ) {
    const { fingerprints = [], since = Date.now() } = state.get<StoredSecrets>(SECRETS) ?? {};
    const store = (all: string[]): unknown =>
      this.attempt(() => state.set(SECRETS, { fingerprints: all, since }));
    this.secrets = new KnownSecrets(fingerprints, store);
    this.secretsSince = since;
    const highest = db.prepare<[], number | null>('SELECT max(id) FROM runs').pluck().get() ?? 0;
    this.lastId = this.lastClaimed = Math.max(highest, state.get<number>('last_run_id') ?? 0);
    this.lastIdAtStart = this.lastId;
    this.effects = new EffectsStore(db, log, this.secrets, this.lastId);
    this.upsert = db.prepare(`
      INSERT INTO runs (id, kind, status, author, code, session, parent, cwd, created_at, duration_ms, exit_code, signal, timed_out, notes)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
      ON CONFLICT (id) DO UPDATE SET status = excluded.status, duration_ms = excluded.duration_ms,
        exit_code = excluded.exit_code, signal = excluded.signal, timed_out = excluded.timed_out, notes = excluded.notes`);
    this.attempt(() => {
      this.cutOff = db
        .prepare<[string], number>(
          `UPDATE runs SET status = 'crashed', duration_ms = NULL, notes = ? WHERE status IN ('queued', 'running', 'input', 'approval') RETURNING id`,
        )
        .pluck()
        .all(JSON.stringify([CUT_OFF_NOTE]));
    });
  }

  nextId(): number {
    if (++this.lastId > this.lastClaimed) this.claimUpTo(this.lastId + ID_BLOCK - 1);
    return this.lastId;
  }

  /** Returns a note for the run if it could not be written. */
  save(info: RunInfo): string | undefined {
    const { run, kind, status, author, session, parent, cwd, created_at, duration_ms, exit_code, signal } =
      info;
    if (run !== this.masked.run || info.code !== this.masked.from)
      this.masked = { run, from: info.code, to: maskSecrets(info.code, this.secrets.add) };
    const code = this.masked.to;
    const notes = info.notes.length ? JSON.stringify(info.notes.map((note) => maskSecrets(note))) : null;
    const outcome = [duration_ms, exit_code, signal, info.timed_out ? 1 : null, notes];
    const failure = this.attempt(() =>
      this.upsert.run(run, kind, status, author, code, session, parent, cwd, created_at, outcome),
    );
    this.effects.onRunStored(run);
    this.saved.emit(run);
    if (failure === undefined) return undefined;
    return isDiskFull(failure) ? DISK_FULL_NOTE : `This run is not in history: ${messageOf(failure)}.`;
  }

  setUndone(id: number, isUndone: boolean): void {
    this.attempt(() =>
      this.db.prepare('UPDATE runs SET undone = ? WHERE id = ?').run(isUndone ? 1 : null, id),
    );
  }

  /** Drops an unfinished run's record, so that it can be saved as something else. */
  discard(id: number): void {
    this.attempt(() => this.db.prepare('DELETE FROM runs WHERE id = ?').run(id));
  }

  find(id: number): RunInfo | undefined {
    const row = this.db.prepare<[number], RunRow>('SELECT * FROM runs WHERE id = ?').get(id);
    return row && runFromRow(row);
  }

  /** A session's latest runs since a time and before an id, oldest first. */
  ofSession(session: string, since: number, before: number, limit: number): RunInfo[] {
    return this.db
      .prepare<[string, number, number], RunRow>(
        'SELECT * FROM runs WHERE session = ? AND id < ? ORDER BY id DESC LIMIT ?',
      )
      .all(session, before, limit)
      .map(runFromRow)
      .filter((run) => run.created_at >= since)
      .reverse();
  }

  /** Gives back the unused ids. */
  close(): void {
    this.effects.flush();
    this.claimUpTo(this.lastId);
  }

  private claimUpTo(id: number): void {
    this.lastClaimed = id;
    this.attempt(() => this.state.set('last_run_id', id));
  }

  /** Returns what the write threw. */
  private attempt(write: () => void): unknown {
    try {
      writeFirst(write);
      return undefined;
    } catch (error) {
      this.log('Could not write history', error);
      return error;
    }
  }
}
