// Who did what in a session, so that each caller can be told what the others did since its last call.
import type { Caller } from '../../protocol/caller.ts';
import { changedBy, type Effects, isSessionVariable } from '../../protocol/effects.ts';
import { oneLine } from '../../protocol/format.ts';
import type { RunInfo } from '../../protocol/runs.ts';
import { nameList } from '../checkpoints/wording.ts';
import type { Run } from '../runs/run.ts';

const KEPT = 200;
const SHOWN = 5;
const ANNOUNCEMENTS = 20;

interface Entry {
  /** Unknown for a run from before the hub started. */
  callerId?: string;
  author: string;
  run?: number;
  /** A function while the work goes on. */
  deed: string | (() => string);
}

export interface Past {
  /** The session's latest runs from before this hub started, oldest first. */
  earlierRuns(limit: number): RunInfo[];
  effectsOf(run: number): Effects | undefined;
  /** What the runs that the last hub left unfinished had done to files. */
  cutOffNotes(): string[];
}

const factsOf = ({ code, run, status }: RunInfo): string =>
  `ran \`${oneLine(code, 120)}\` (run ${run} ${status})`;

function consequences(records: Effects[]): string {
  const undone = new Set<number>();
  for (const { undid = [], redid = [] } of records) {
    for (const run of undid) undone.add(run);
    for (const run of redid) undone.delete(run);
  }
  const changed = [...new Set(records.flatMap(({ names }) => changedBy(names)))].filter(isSessionVariable);
  const parts = [
    undone.size > 0 && `undid run ${nameList([...undone].map(String))}`,
    changed.length > 0 && `changed ${nameList(changed)}`,
  ].filter(Boolean);
  return parts.length ? `, which ${parts.join(' and ')}` : '';
}

export class Activity {
  private loaded?: Entry[];
  private total = 0;
  private hasAnnouncedCutOff = false;
  /** How many entries each caller has been told of, by id and by name: a restarted client has a new id. */
  private readonly told = new Map<string, number>();

  /** Things that happened to the session itself, which the next agent and the person must each be told. */
  private announcements: { text: string; isShownInPanel?: boolean }[] = [];

  constructor(private readonly past: Past) {}

  announce(text: string): void {
    this.announcements = [...this.announcements.slice(1 - ANNOUNCEMENTS), { text }];
  }

  takeAnnouncements(): string[] {
    this.announceCutOff();
    return this.announcements.splice(0).map(({ text }) => text);
  }

  announcementsForPanel(): string[] {
    this.announceCutOff();
    const unseen = this.announcements.filter(({ isShownInPanel }) => !isShownInPanel);
    for (const each of unseen) each.isShownInPanel = true;
    return unseen.map(({ text }) => text);
  }

  /** Most recent first. */
  authors(): string[] {
    return [
      ...new Set(
        this.entries()
          .map(({ author }) => author)
          .reverse(),
      ),
    ];
  }

  recordRun(caller: Caller, run: Run): void {
    const entry = this.record(caller, () => factsOf(run.info()));
    entry.run = run.id;
    // Text takes the function's place, which would keep the run and its output in memory.
    void run.ended().then(() => {
      entry.deed = factsOf(run.info());
    });
  }

  record(caller: Caller, deed: Entry['deed']): Entry {
    const entry = { callerId: caller.id, author: caller.name, deed };
    if (this.entries().push(entry) > KEPT) this.entries().shift();
    this.total++;
    return entry;
  }

  /** What has happened since this caller last asked, as notes for its reply. */
  newsFor(caller: Caller): string[] {
    return [...(caller.door === 'panel' ? [] : this.takeAnnouncements()), ...this.othersRuns(caller)];
  }

  private announceCutOff(): void {
    if (!this.hasAnnouncedCutOff) for (const note of this.past.cutOffNotes()) this.announce(note);
    this.hasAnnouncedCutOff = true;
  }

  /** After a restart, each author is taken to know what came before its own last run. */
  private entries(): Entry[] {
    if (this.loaded) return this.loaded;
    this.loaded = this.past
      .earlierRuns(KEPT)
      .map((info) => ({ author: info.author, run: info.run, deed: factsOf(info) }));
    for (const { author } of this.loaded) this.told.set(author, ++this.total);
    return this.loaded;
  }

  private othersRuns(caller: Caller): string[] {
    const entries = this.entries();
    const told = this.told.get(caller.id) ?? this.told.get(caller.name) ?? 0;
    for (const key of [caller.id, caller.name]) {
      this.told.delete(key);
      this.told.set(key, this.total);
    }
    for (const key of this.told.keys()) if (this.told.size > KEPT) this.told.delete(key);
    const fresh = told < this.total ? entries.slice(told - this.total) : [];
    const news = fresh.filter(({ callerId }) => callerId !== caller.id);
    if (news.length === 0) return [];
    const effectsOf = (some: Entry[]): string =>
      consequences(some.flatMap(({ run }) => (run && this.past.effectsOf(run)) || []));
    const lines = news.slice(-SHOWN).map((entry) => {
      const { author, deed } = entry;
      return `- ${author} ${typeof deed === 'string' ? deed : deed()}${effectsOf([entry])}`;
    });
    if (news.length > SHOWN)
      lines.unshift(`- ${news.length - SHOWN} earlier runs${effectsOf(news.slice(0, -SHOWN))}`);
    return [`Since your last call in this session:\n${lines.join('\n')}`];
  }
}
