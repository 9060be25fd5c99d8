// One session's checkpoints on disk: `journal`, `named.json`, `variables.json`, `latest` and `chunks/`.

import {
  appendFileSync,
  closeSync,
  constants,
  existsSync,
  lstatSync,
  openSync,
  readFileSync,
  rmSync,
  writeSync,
} from 'node:fs';
import { copyFile, link, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { makePrivateFolder, PRIVATE_FILE, replaceFile } from '../../base/platform/files.ts';
import { parseObject } from '../../base/platform/lines.ts';
import { isAlive } from '../../base/platform/process-tree.ts';
import { DeckError } from '../../protocol/errors.ts';
import type { Variable } from '../../protocol/sessions.ts';
import { type Changes, FORMAT, type Group, type JournalRecord, Timeline } from './timeline.ts';

const CHUNK_NAME = /^[0-9a-f]{32}$/;
const WRITER_POLL_MS = 10;
/** After a reboot, some other process may have the id of a writer that never finished. */
const WRITER_TIMEOUT_MS = 120_000;

export interface NamedCheckpoint extends Changes {
  name: string;
  created_at: number;
  /** The run that led to this state. */
  after?: number;
}

interface Manifest {
  stream?: string[];
  buffers?: string[];
  extras?: string[];
}

const asLines = (records: JournalRecord[]): string =>
  records.map((record) => `\n${JSON.stringify(record)}`).join('');

/** A sandboxed kernel can write in this folder, so a link that it left there is never followed. */
function withFile<Result>(path: string, flags: number, use: (descriptor: number) => Result): Result {
  const descriptor = openSync(path, flags | constants.O_NOFOLLOW | constants.O_NONBLOCK, PRIVATE_FILE);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

const readText = (path: string): string =>
  withFile(path, constants.O_RDONLY, (file) => readFileSync(file, 'utf8'));

export class CheckpointFolder {
  private readonly journal: string;
  private readonly chunks: string;
  private readonly latest: string;

  constructor(readonly path: string) {
    this.journal = join(path, 'journal');
    this.chunks = join(path, 'chunks');
    this.latest = join(path, 'latest');
  }

  get exists(): boolean {
    return existsSync(this.journal);
  }

  /** Each record starts on a new line, so one that was cut short costs only itself. */
  read(): Timeline {
    const timeline = new Timeline();
    for (const line of this.exists ? readText(this.journal).split('\n') : []) {
      const record = parseObject<JournalRecord>(line);
      if (record && 'format' in record && record.format > FORMAT) {
        throw new DeckError(
          'conflict',
          `The checkpoints in ${this.path} are from a newer ReplDeck. Update ReplDeck, or use another session.`,
        );
      }
      if (record && 'groups' in record)
        record.groups = record.groups?.flatMap((group) => this.asOnDisk(group));
      if (record) timeline.apply(record);
    }
    return timeline;
  }

  append(...records: JournalRecord[]): void {
    if (!this.exists) {
      makePrivateFolder(this.chunks);
      records.unshift({ format: FORMAT, last_run: 0 });
    }
    withFile(this.journal, constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT, (file) =>
      appendFileSync(file, asLines(records)),
    );
  }

  rewrite(timeline: Timeline, states: number[]): void {
    replaceFile(this.journal, asLines(timeline.recordsKeeping(states)));
  }

  readNamed(): NamedCheckpoint[] {
    const path = join(this.path, 'named.json');
    return existsSync(path) ? JSON.parse(readText(path)) : [];
  }

  writeNamed(checkpoints: NamedCheckpoint[]): void {
    replaceFile(join(this.path, 'named.json'), JSON.stringify(checkpoints));
  }

  get wasLoading(): boolean {
    return existsSync(join(this.path, 'loading'));
  }

  /** The variable that a kernel was loading when it died, if it was loading one. Asking clears it. */
  takeFatalName(): string | undefined {
    const marker = join(this.path, 'loading');
    const name = this.wasLoading ? readText(marker) : undefined;
    rmSync(marker, { force: true });
    return name;
  }

  /** As they were when the kernel last rested, for listing a session that is asleep. */
  readVariables(): Variable[] {
    const path = join(this.path, 'variables.json');
    return (existsSync(path) && parseObject<{ variables: Variable[] }>(readText(path))?.variables) || [];
  }

  writeVariables(variables: Variable[]): void {
    replaceFile(join(this.path, 'variables.json'), JSON.stringify({ variables }));
  }

  /** The last run that changed something. It is overwritten in place, which even a full disk allows. */
  get latestRun(): number {
    return existsSync(this.latest) ? Number(readText(this.latest)) : 0;
  }

  set latestRun(run: number) {
    withFile(this.latest, constants.O_WRONLY | constants.O_CREAT, (file) =>
      writeSync(file, String(run).padStart(16), 0),
    );
  }

  isWritten({ manifest }: Group): boolean {
    return manifest === undefined || existsSync(this.chunkPath(manifest));
  }

  isBeingWritten(group: Group): boolean {
    return group.writer !== undefined && !this.isWritten(group) && isAlive(group.writer);
  }

  /** A kernel's forked writers outlive it, and are not our children, so there is no event to wait for. */
  async writersDone(groups: Group[]): Promise<void> {
    const deadline = Date.now() + WRITER_TIMEOUT_MS;
    while (groups.some((group) => this.isBeingWritten(group)) && Date.now() < deadline)
      await sleep(WRITER_POLL_MS);
  }

  /** Equal for two groups that hold the same bytes. */
  async contentOf(group: Group): Promise<string | undefined> {
    return group.manifest === undefined
      ? group.data
      : readFile(this.chunkPath(group.manifest), 'utf8').catch(() => undefined);
  }

  async chunksOf(groups: Group[]): Promise<Set<string>> {
    const names = new Set<string>();
    for (const manifest of new Set(groups.flatMap((group) => (group.earlier ?? group).manifest ?? []))) {
      const {
        stream = [],
        buffers = [],
        extras = [],
      } = parseObject<Manifest>((await this.contentOf({ names: [], manifest })) ?? '') ?? {};
      for (const name of [manifest, ...stream, ...buffers, ...extras])
        if (CHUNK_NAME.test(name)) names.add(name);
    }
    return names;
  }

  async chunkSizes(): Promise<Map<string, number>> {
    const sizes = new Map<string, number>();
    for (const name of await readdir(this.chunks).catch(() => [])) {
      sizes.set(name, (await stat(join(this.chunks, name)).catch(() => undefined))?.size ?? 0);
    }
    return sizes;
  }

  async deleteChunks(names: string[]): Promise<void> {
    for (const name of names.filter((each) => CHUNK_NAME.test(each.slice(0, 32))))
      await rm(join(this.chunks, name), { force: true });
  }

  /** Chunks never change, so two folders can share them as hard links. */
  async shareChunks(groups: Group[], other: CheckpointFolder): Promise<void> {
    makePrivateFolder(other.chunks);
    for (const name of await this.chunksOf(groups)) {
      const from = this.chunkPath(name);
      const to = other.chunkPath(name);
      if (lstatSync(from, { throwIfNoEntry: false })?.isFile())
        await link(from, to).catch(() => copyFile(from, to));
    }
  }

  remove(): Promise<void> {
    return rm(this.path, { recursive: true, force: true, maxRetries: 3 });
  }

  /** A group whose writer has not finished counts as unsaved, so that its last good copy stands in. */
  private asOnDisk(group: Group): Group[] {
    if (group.writer === undefined || group.lost || this.isWritten(group)) return [group];
    const lost = 'its save did not finish';
    return group.names.map((name) => ({ ...group, names: [name], lost, retry: true }));
  }

  /** Kernels write the journal, so a name in it must not lead out of the folder. */
  private chunkPath(name: string): string {
    return join(this.chunks, CHUNK_NAME.test(name) ? name : 'invalid');
  }
}
