// One budget for all that is kept only so that something can be taken back.
import { statfs } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DiskUse } from '../../protocol/disk.ts';
import type { SettingsStore } from './settings.ts';

const GB = 1e9;
/** Of the disk space that is free or already ours. */
const DISK_SHARE = 0.25;
/** A pass measures every session, so it is followed by a rest that many times as long, up to a limit. */
const REST = { times: 10, mostMs: 10_000 };

/** What may be kept of the past. The latest few steps may go over `bytes`, and nothing over `atMost`. */
export interface Allowance {
  bytes: number;
  atMost: number;
}

export interface DiskUser {
  measure(): Promise<DiskUse>;
  /** Gives up its oldest things first. One that is busy may do nothing. */
  shrink(allowance: Allowance): Promise<void>;
}

/** The largest share that lets all fit, where those that need less take only what they need. */
export function fairShare(needs: number[], budget: number): number {
  let left = budget;
  for (const [index, need] of needs.toSorted((a, b) => a - b).entries()) {
    const share = left / (needs.length - index);
    if (need > share) return share;
    left -= need;
  }
  return Infinity;
}

export class DiskBudget {
  private readonly sources: (() => DiskUser[])[] = [];
  private readonly closing = new AbortController();
  private rested: Promise<unknown> = Promise.resolve();
  private nextPass?: Promise<void>;

  constructor(
    private readonly home: string,
    private readonly settings: SettingsStore,
  ) {}

  get bytes(): number {
    return this.settings.current.checkpoint_budget_gb * GB;
  }

  add(users: () => DiskUser[]): void {
    this.sources.push(users);
  }

  usage(): Promise<DiskUse[]> {
    return Promise.all(this.users().map((each) => each.measure()));
  }

  /** All who ask before a pass begins share it. */
  enforce(): Promise<void> {
    if (this.nextPass) return this.nextPass;
    const { signal } = this.closing;
    let started = 0;
    const pass = this.rested.then(() => {
      this.nextPass = undefined;
      started = performance.now();
      return signal.aborted ? undefined : this.shrinkToFit();
    });
    const rest = (): Promise<void> =>
      sleep(Math.min(REST.mostMs, REST.times * (performance.now() - started)), undefined, { signal });
    this.rested = pass.then(rest, rest).catch(() => {});
    this.nextPass = pass;
    return pass;
  }

  close(): void {
    this.closing.abort();
  }

  /** Keeps only what sessions need to wake, and their named checkpoints. */
  async free(session?: string): Promise<void> {
    for (const user of this.users())
      if (session === undefined || (await user.measure()).session === session)
        await user.shrink({ bytes: 0, atMost: 0 });
  }

  private users(): DiskUser[] {
    return this.sources.flatMap((source) => source());
  }

  private async shrinkToFit(): Promise<void> {
    const users = this.users();
    const needs = (await Promise.all(users.map((each) => each.measure()))).map((each) => each.undo_bytes);
    const disk = await statfs(this.home);
    const room = (disk.bavail * disk.bsize + needs.reduce((sum, each) => sum + each, 0)) * DISK_SHARE;
    const allowance = { bytes: fairShare(needs, Math.min(this.bytes, room)), atMost: fairShare(needs, room) };
    for (const [index, user] of users.entries())
      if ((needs[index] as number) > allowance.bytes) await user.shrink(allowance);
  }
}
