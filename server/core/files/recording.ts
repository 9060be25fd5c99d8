// Makes the part of a run's effects that is about files, from its start until just before its reply.
import { homedir } from 'node:os';
import { sep } from 'node:path';
import { WATCH_LAG_MS } from '../../base/platform/folder-watch.ts';
import { isInside } from '../../base/platform/paths.ts';
import { TIMED_OUT, within } from '../../base/platform/waiting.ts';
import type {
  FileAnnouncement,
  FileChange,
  FileEffects,
  FileRead,
  FolderListing,
} from '../../protocol/files.ts';
import { formatDuration } from '../../protocol/format.ts';
import type { SessionSpec } from '../../protocol/sessions.ts';
import { nameList } from '../checkpoints/wording.ts';
import type { Run } from '../runs/run.ts';
import { CUT_OFF } from './cut-off.ts';
import type { FileKeeper } from './file-keeper.ts';
import { isPattern, listingOf, matchesOf } from './listings.ts';
import { outputFolderOf, realOrAsGiven } from './places.ts';
import { MOST_FILES } from './project.ts';
import { RunFiles } from './run-files.ts';
import { hashedStateOf, stateAtOnce, stateOf } from './states.ts';
import { queuedEvents, type WatchedProject } from './watched-project.ts';
import { filesNote, shownPath } from './wording.ts';

/** The longest that a run waits for its project to be read. */
const READING_MS = 20_000;
/** In a run this long, the person has had time to save a file. */
const DOUBTFUL_MS = 1500;
/** How soon what has been kept is written down, in case the hub dies during the run. */
const NOTE_DOWN_MS = 100;
/** How often the same is done for what a program is seen to change. */
const CHECK_MS = 400;
/** A larger input is known by its stamp alone, unless the project has its hash. */
const HASHED_INPUT_BYTES = 4e6;
const MOST_MATCHES = 500;
/** Of the new files that are written down during a run, so that one which makes thousands stays cheap. */
const MOST_NEW = 200;

export interface Setting {
  /** The session's folder. Its project is watched if the run can start programs or native code. */
  folder: string;
  isWatched: boolean;
  spec?: Pick<SessionSpec, 'private' | 'sandbox'>;
  /** Says what was learnt after the reply had gone. */
  tell?(note: string): void;
}

export class FileRecording {
  private readonly files: RunFiles;
  private readonly project?: WatchedProject;
  private pending: Promise<void> = Promise.resolve();
  private announcements = 0;
  private notedDown = 0;
  private readonly touched = new Map<string, FileChange>();
  private notingDown?: NodeJS.Timeout;
  private isThorough = false;
  private gap?: string;
  private listed?: FolderListing[];
  private checking?: NodeJS.Timeout;

  constructor(
    private readonly keeper: FileKeeper,
    private readonly run: Run,
    private readonly setting: Setting,
  ) {
    const { spec, isWatched } = setting;
    const folder = realOrAsGiven(setting.folder);
    const isPrivate = spec?.private || run.isEphemeral;
    this.project = isWatched && !isPrivate ? keeper.projectAt(folder) : undefined;
    this.files = new RunFiles(run, {
      folder,
      contents: isPrivate ? undefined : keeper.contents,
      maxBytes: keeper.services.disk.bytes / 2,
      covers: (path) =>
        !isInside(path, keeper.dataFolder) &&
        (!spec?.sandbox ||
          (spec.sandbox.writable.some((each) => isInside(path, each)) &&
            !spec.sandbox.hidden.some((each) => isInside(path, each)))),
      lastSeen: (path) => this.project?.stateOf(path),
    });
  }

  /**
   * Call it just before the run's work. A `thorough` run is likely to write, and waits for a first reading of its
   * project and for late events. `named` are the paths in a command's text.
   */
  async begin(isThorough: boolean, named: string[] = []): Promise<void> {
    const { project, files, keeper } = this;
    this.isThorough = isThorough;
    if (project) {
      project.usedAt = Date.now();
      await queuedEvents();
      const looking = project.catchUp(isThorough);
      if (looking && (isThorough || project.hasBeenRead) && (await within(READING_MS, looking)) === TIMED_OUT)
        this.gap = 'The folder was still being read, so changes to its files may have been missed.';
      files.isAheadOfEvents = !project.hasBeenRead;
    }
    files.startedAt = Date.now();
    keeper.open.add(files);
    project?.runs.add(files);
    if (project && named.length) await this.keepNamed(project, named);
    if (project && isThorough && !files.endedAt)
      this.checking = setInterval(() => this.noteDownTouched(project), CHECK_MS);
  }

  covers(path: string): boolean {
    return this.files.scope.covers(path);
  }

  /** Resolves once what is at the paths has been kept. */
  announce(announcement: FileAnnouncement): Promise<void> {
    this.announcements++;
    const { contents, services } = this.keeper;
    this.pending = this.pending
      .then(() => contents.holding(() => this.files.announce(announcement)))
      .catch((error) => services.log('Could not keep a file', error));
    if (!announcement.is_new || this.notedDown < MOST_NEW)
      this.notingDown ??= setTimeout(() => {
        this.notingDown = undefined;
        this.noteDown();
      }, NOTE_DOWN_MS);
    return this.pending;
  }

  /** In a build folder that is not followed, nothing would see them change. */
  private async keepNamed(project: WatchedProject, named: string[]): Promise<void> {
    const unseen = named.map(realOrAsGiven).filter((path) => {
      const folder = outputFolderOf(path, project.root);
      return folder && folder !== path && project.stateOf(folder)?.not_kept;
    });
    const matches = await Promise.all(unseen.map((path) => (isPattern(path) ? matchesOf(path) : [path])));
    if (unseen.length) await this.announce({ paths: matches.flat().slice(0, MOST_MATCHES) });
  }

  /** It reads no file, so a program that keeps writing one costs nothing. */
  private noteDownTouched(project: WatchedProject): void {
    const fresh = project
      .touchedStates()
      .filter(
        ({ path, before }) =>
          (before || this.touched.size < MOST_NEW) &&
          !this.touched.has(path) &&
          this.files.scope.covers(path),
      );
    for (const change of fresh) this.touched.set(change.path, change);
    if (fresh.length || this.files.earlierStates.length > this.notedDown) this.noteDown();
  }

  private noteDown(): void {
    const earlier = this.files.earlierStates;
    this.notedDown = earlier.length;
    const changes = new Map([...this.touched.values(), ...earlier].map((each) => [each.path, each]));
    const created = [...changes.values()]
      .filter(({ before }) => !before)
      .slice(0, MOST_NEW)
      .map(({ path }) => ({ path, after: stateAtOnce(path) }));
    const changed = [...changes.values()].filter(({ before }) => before);
    this.store({ changed: [...changed, ...created.filter(({ after }) => after)], doubt: CUT_OFF });
  }

  /** Call it before finishing the run, which it gives a note. It never rejects. */
  async end(read: string[] = []): Promise<void> {
    const { project, files, keeper } = this;
    files.endedAt = Date.now();
    clearInterval(this.checking);
    const isLate = project && WATCH_LAG_MS > 0 && !this.isThorough;
    try {
      if (project && !isLate) await project.settle();
      if (this.announcements) await this.pending;
      if (project?.hasBeenRead) await project.catchUp(this.isThorough);
      clearTimeout(this.notingDown);
      const changed = files.isEmpty ? [] : await files.changes();
      const patterns = new Set(read.filter(isPattern).map(realOrAsGiven));
      if (patterns.size) this.listed = await Promise.all([...patterns].map((each) => listingOf(each)));
      // A shell hands a pattern's matches to the command.
      const isExpanded = patterns.size > 0 && this.run.info().kind === 'shell';
      const matches = isExpanded ? (await Promise.all([...patterns].map(matchesOf))).flat() : [];
      const inputs = read.length
        ? await this.inputs([...read, ...matches.slice(0, MOST_MATCHES)], changed)
        : [];
      for (const note of this.record(changed, inputs)) this.run.note(note);
      if (isLate) return void this.takeLateChanges(project, changed.length, inputs);
    } catch (error) {
      keeper.services.log('Could not record what a run did to files', error);
    }
    this.leave();
  }

  private get hasNotedDown(): boolean {
    return this.announcements + this.notedDown + this.touched.size > 0;
  }

  private leave(): void {
    this.keeper.open.delete(this.files);
    this.project?.runs.delete(this.files);
  }

  private async takeLateChanges(project: WatchedProject, known: number, inputs: FileRead[]): Promise<void> {
    try {
      await project.settle();
      await project.catchUp();
      const changed = this.files.isEmpty ? [] : await this.files.changes();
      if (changed.length <= known) return;
      for (const note of this.record(changed, inputs)) this.setting.tell?.(`Run ${this.run.id}: ${note}`);
    } catch (error) {
      this.keeper.services.log('Could not record what a run did to files', error);
    } finally {
      this.leave();
    }
  }

  /** Returns the notes for its reply. */
  private record(changed: FileChange[], read: FileRead[]): string[] {
    const { run, files, project } = this;
    const effects = {
      changed,
      read,
      listed: this.listed,
      doubt: changed.some((each) => each.is_observed) ? this.doubt() : undefined,
    };
    const isUnwatched = this.isThorough && (!project?.hasBeenRead || project.isTooLarge);
    if (isUnwatched) this.store({ ...effects, is_unwatched: true });
    else if (this.hasNotedDown || changed.length || read.length || this.listed) this.store(effects);
    const notes = changed.length ? [filesNote(run.id, effects, files.scope.folder)] : [];
    const isNews = (folder: string): boolean => {
      const key = `${run.session}\0${folder}`;
      return this.isThorough && !project?.told.has(key) && !!project?.told.add(key);
    };
    const outputs = [...(project?.largeOutputs ?? [])].filter(isNews);
    if (outputs.length)
      notes.push(
        `Too large to follow: ${nameList(outputs.map((each) => shownPath(each, files.scope.folder) + sep))}. A command's changes there are reported and kept only for files that it names.`,
      );
    if (project?.isTooLarge && isNews(project.root)) {
      notes.push(
        `This folder has over ${MOST_FILES.toLocaleString('en')} files, so what commands do to them is not followed and cannot be restored.`,
      );
    }
    return this.gap ? [...notes, this.gap] : notes;
  }

  private doubt(): string | undefined {
    const { rivals, startedAt, endedAt = Date.now() } = this.files;
    if (rivals.size)
      return `Run ${[...rivals].join(', ')} was going too, and may have made some of these changes`;
    if (endedAt - startedAt < DOUBTFUL_MS) return undefined;
    return `It took ${formatDuration(endedAt - startedAt)}, so someone else may have made some of these changes`;
  }

  private store(effects: FileEffects): void {
    const { ledger, services } = this.keeper;
    const { changed = [] } = effects;
    services.runs.effects.update(this.run.id, { files: effects });
    if (!this.hasNotedDown && changed.length === 0) return;
    try {
      this.run.save();
      services.runs.effects.flush();
      ledger.recordRun(this.run.id, changed);
    } catch (error) {
      services.log('Could not write down the files that were kept', error);
    }
    this.keeper.tidySoon();
  }

  /** A file that the run went on to change is recorded as it was before. */
  private async inputs(paths: string[], changed: FileChange[]): Promise<FileRead[]> {
    const changes = new Map(changed.map((change) => [change.path, change]));
    const found: FileRead[] = [];
    for (const path of new Set(paths.map(realOrAsGiven))) {
      // Libraries keep their caches and settings in hidden folders.
      const isLibrarys = !isInside(path, this.files.scope.folder) || this.files.scope.folder === homedir();
      if (
        isPattern(path) ||
        isInside(path, this.keeper.dataFolder) ||
        (isLibrarys && /[\\/](\.[^\\/]+|Library.Caches)[\\/]/.test(path))
      )
        continue;
      const known = this.project?.stateOf(path);
      const isKnown = known?.hash && known.stamp === (await stateOf(path))?.stamp;
      const maxBytes = this.setting.spec?.sandbox || paths.length > 100 ? 0 : HASHED_INPUT_BYTES;
      const state = changes.has(path)
        ? changes.get(path)?.before
        : isKnown
          ? known
          : await hashedStateOf(path, maxBytes);
      // Libraries look for settings all over, and only in the session's folder is a missing file news.
      const wasSought =
        this.run.info().kind === 'cell' &&
        isInside(path, this.files.scope.folder) &&
        !/[\\/]\./.test(path.slice(this.files.scope.folder.length));
      if (!state && (changes.has(path) || wasSought)) found.push({ path, size: 0 });
      if (state?.kind === 'file')
        found.push({ path, size: state.size, stamp: state.stamp, hash: state.hash });
    }
    return found;
  }
}
