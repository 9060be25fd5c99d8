// The record of what each run did. It is written just after the reply, so that no reply waits for it.

import type { Statement } from 'better-sqlite3';
import type { KnownSecrets } from '../../base/masking/known-secrets.ts';
import { maskField, maskOutput, maskSecrets } from '../../base/masking/mask.ts';
import type { Log } from '../../base/platform/log.ts';
import type { Database } from '../../base/store/database.ts';
import { writeFirst } from '../../base/store/write-priority.ts';
import type { Effects, Repeat } from '../../protocol/effects.ts';
import { keepingFloats, stringifyExactly } from '../../protocol/payload.ts';

/** These also serve private runs, which are never stored. */
const KEPT_IN_MEMORY = 2000;
const REPEATED_CHARS = 200_000;
/** A number in JSON that parsing would change: a long integer, or a float that is whole. */
const INEXACT = /[:[,]-?(?:\d{16,}|\d+\.0)[,\]}]/;

export class EffectsStore {
  private readonly recent = new Map<number, Effects>();
  private readonly unwritten = new Set<number>();
  /** Runs whose own record was not in the table yet, so that theirs could not be written. */
  private readonly early = new Set<number>();
  private flushing?: NodeJS.Immediate;
  private readonly upsert: Statement;
  private readonly select: Statement<[number], string>;

  constructor(
    db: Database,
    private readonly log: Log,
    private readonly secrets: KnownSecrets,
    /** No later run has a record, so a new run's needs no look in the table. */
    private newest: number,
  ) {
    this.upsert = db.prepare('INSERT OR REPLACE INTO run_effects SELECT id, ? FROM runs WHERE id = ?');
    this.select = db.prepare<[number], string>('SELECT effects FROM run_effects WHERE run = ?').pluck();
  }

  get(run: number): Effects | undefined {
    if (run > this.newest) return undefined;
    return this.recent.get(run) ?? JSON.parse(this.select.get(run) ?? 'null') ?? undefined;
  }

  /** Replaces the given parts of a run's record. */
  update(run: number, parts: Effects): void {
    this.recent.set(run, { ...this.get(run), ...parts });
    this.newest = Math.max(this.newest, run);
    this.writeSoon(run);
  }

  onRunStored(run: number): void {
    if (this.early.delete(run)) this.writeSoon(run);
  }

  /** Records how to do a run again. */
  setRepeat(run: number, repeat: Repeat): void {
    const text = stringifyExactly(repeat.input, keepingFloats);
    const masked = (name: string, value: unknown): unknown =>
      typeof value === 'string' ? maskOutput(maskField(name, value), this.secrets.list()) : value;
    const isTooLarge = text.length > REPEATED_CHARS;
    this.update(run, {
      repeat: isTooLarge
        ? { ...repeat, input: {}, lacks: 'its input, which was too large to record' }
        : {
            ...repeat,
            input: JSON.parse(text, masked),
            ...(INEXACT.test(text) && { lacks: 'its numbers, exactly' }),
          },
    });
  }

  forget(run: number): void {
    this.recent.delete(run);
    this.unwritten.delete(run);
    this.early.delete(run);
  }

  /** Call it before reading the table directly. */
  flush(): void {
    clearImmediate(this.flushing);
    this.flushing = undefined;
    try {
      for (const run of this.unwritten)
        writeFirst(() => this.upsert.run(this.textOf(run), run).changes || this.early.add(run));
    } catch (error) {
      this.log('Could not write what a run did', error);
    }
    this.unwritten.clear();
    // Many at a time, since a Map is slow to walk past its deleted entries.
    if (this.recent.size > KEPT_IN_MEMORY * 1.25)
      for (const run of [...this.recent.keys()].slice(0, -KEPT_IN_MEMORY)) this.forget(run);
  }

  private writeSoon(run: number): void {
    this.unwritten.add(run);
    this.flushing ??= setImmediate(() => this.flush());
  }

  private textOf(run: number): string {
    const effects = this.recent.get(run) as Effects;
    const code = effects.names?.code;
    return JSON.stringify(
      code ? { ...effects, names: { ...effects.names, code: maskSecrets(code) } } : effects,
    );
  }
}
