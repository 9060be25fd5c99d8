// A named queue of cells over a kernel. It outlives any one kernel process.

import type { Log } from '../../base/platform/log.ts';
import { within } from '../../base/platform/waiting.ts';
import type { Allowance, DiskBudget, DiskUser } from '../../base/store/disk-budget.ts';
import type { Invoke } from '../../protocol/api.ts';
import type { Caller } from '../../protocol/caller.ts';
import type { DiskUse } from '../../protocol/disk.ts';
import { changedBy, type Repeat } from '../../protocol/effects.ts';
import { DeckError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { refuseMasked } from '../../protocol/secrets.ts';
import type { SessionInfo, SessionSpec, SessionStatus } from '../../protocol/sessions.ts';
import { measure, prune } from '../checkpoints/pruning.ts';
import { unsavedIn } from '../checkpoints/timeline.ts';
import { lostList } from '../checkpoints/wording.ts';
import { cutOffNote } from '../files/cut-off.ts';
import type { FileKeeper } from '../files/file-keeper.ts';
import { FileRecording } from '../files/recording.ts';
import type { Kernel } from '../kernels/kernel.ts';
import type { InterruptRequest, Run } from '../runs/run.ts';
import { Activity } from './activity.ts';
import { refuseDeadlock } from './deadlock.ts';
import { type Job, type JobHost, JobRunner, type Submission } from './job-runner.ts';
import { KernelSlot, type SlotServices } from './kernel-slot.ts';
import type { KnownVariables } from './known-variables.ts';
import { OutputRouter } from './output-router.ts';
import { Upkeep } from './upkeep.ts';

/** How long quitting waits for a session's last save. */
const LAST_SAVE_MS = 30_000;

export interface SessionServices extends SlotServices {
  disk: DiskBudget;
  files: FileKeeper;
  invoke: Invoke;
  log: Log;
  onChange(session: Session): void;
  onSpecChange(session: Session): void;
}

export class Session implements JobHost, DiskUser {
  readonly activity: Activity;
  readonly router: OutputRouter;
  readonly slot: KernelSlot;

  isClosed = false;

  private readonly upkeep: Upkeep;
  private readonly queue: Job[] = [];
  private current?: Job;
  /** Why the session's kernel is being stopped on purpose. */
  private stopReason?: string;
  private readonly runner: JobRunner;

  constructor(
    public spec: SessionSpec,
    readonly createdAt: number,
    private readonly services: SessionServices,
  ) {
    const { runs } = services;
    this.runner = new JobRunner(this, services);
    this.activity = new Activity({
      earlierRuns: (limit) => runs.store.ofSession(spec.name, createdAt, runs.store.lastIdAtStart + 1, limit),
      effectsOf: (run) => runs.effects.get(run),
      cutOffNotes: () =>
        runs.store.cutOff
          .filter((run) => runs.store.find(run)?.session === spec.name)
          .flatMap((run) => cutOffNote(run, runs.effects.get(run)?.files, spec.cwd) ?? []),
    });
    this.router = new OutputRouter(
      services.invoke,
      spec.name,
      spec.sandbox !== undefined,
      (run, names) => this.runner.completeEffects(run, names),
      (password) => services.runs.learnSecret(password, spec.name),
    );
    this.slot = new KernelSlot(this, services);
    this.upkeep = new Upkeep({
      isIdle: () => this.status === 'idle',
      prune: () => this.tidy(),
      sleepIfNothingIsLost: async () => void ((await this.whatSleepWouldLose()) ?? (await this.putToSleep())),
      sleepAfterMs: () => services.settings.current.sleep_after_minutes * 60_000,
      onError: (error) => services.log(`Upkeep of session ${this.name} failed`, error),
    });
  }

  get name(): string {
    return this.spec.name;
  }

  get variables(): KnownVariables {
    return this.slot.variables;
  }

  get status(): SessionStatus {
    if (!this.slot.kernel) return this.slot.isStarting ? 'starting' : 'asleep';
    return this.current ? 'busy' : 'idle';
  }

  get currentRun(): Run | undefined {
    return this.current?.run;
  }

  get readyKernel(): Kernel | undefined {
    return this.upkeep.pending ? undefined : this.slot.kernel;
  }

  get endingReason(): string | undefined {
    return this.stopReason ?? (this.isClosed ? 'the session ended' : undefined);
  }

  noteFolder(cwd: string): void {
    if (cwd === this.spec.cwd) return;
    this.spec = { ...this.spec, cwd };
    this.services.onSpecChange(this);
  }

  info(): SessionInfo {
    const { name, language, cwd, interpreter } = this.spec;
    const { kernel, usage, checkpoints, folder } = this.slot;
    return {
      name,
      language,
      cwd,
      interpreter,
      status: this.status,
      ...(kernel && { ...kernel.info, ...usage }),
      private: this.spec.private,
      checkpoints: kernel ? checkpoints !== undefined : folder.exists,
      package_folder: language === 'node' ? this.services.launcher.packageFolder(this.spec) : undefined,
      sandbox: this.spec.sandbox,
      created_at: this.createdAt,
      current_run: this.current?.run.id,
      queued: this.queue.length,
      authors: this.activity.authors(),
    };
  }

  tell(note: string): void {
    this.activity.announce(note);
  }

  /** What this caller should know and has not been told. */
  newsFor(caller: Caller): string[] {
    return this.activity.newsFor(caller);
  }

  onChange(): void {
    this.services.onChange(this);
  }

  stepsAfter(after: number): number[] {
    const { runs } = this.services;
    return runs
      .ofSession(this.name, this.createdAt, Number.MAX_SAFE_INTEGER, 20)
      .filter(({ run, kind, status, duration_ms, undone }) => {
        const effects = runs.effects.get(run);
        const wasRun =
          kind === 'cell' && duration_ms !== undefined && ['ok', 'error', 'interrupted'].includes(status);
        const hasChanged =
          effects?.after !== undefined && changedBy(effects.names).some((name) => name !== '_');
        return run > after && !undone && (effects?.names ? hasChanged : wasRun);
      })
      .map(({ run }) => run);
  }

  async measure(): Promise<DiskUse> {
    const sizes = await measure(this.slot.folder).catch(() => ({ bytes: 0, undo_bytes: 0 }));
    return { kind: 'checkpoints', session: this.name, ...sizes };
  }

  shrink(allowance: Allowance): Promise<void> {
    return this.upkeep.exclusively(async () => {
      if (this.isClosed || !this.slot.folder.exists) return;
      if (this.status === 'asleep') await prune(this.slot.folder, allowance);
      else if (this.status === 'idle') await this.slot.checkpoints?.prune(allowance);
    });
  }

  /** The kernel, started and restored if need be. */
  async wake(caller: Caller): Promise<Kernel> {
    while (this.upkeep.pending) await this.upkeep.pending;
    if (this.isClosed) throw new DeckError('not_found', `Session "${this.name}" has been closed.`);
    return this.slot.wake(caller);
  }

  /** Holds the kernel back until an earlier session of this name has let go of the files that go with it. */
  startAfter(predecessor: Promise<unknown>): void {
    void this.upkeep.exclusively(() => predecessor);
  }

  /** A new session's first start. An earlier session of the same name may have left checkpoints behind. */
  async begin(caller: Caller, seed?: () => Promise<void>): Promise<void> {
    await this.upkeep.exclusively(async () => {
      if (this.slot.folder.exists) await this.slot.folder.remove();
      await seed?.();
    });
    await this.wake(caller);
  }

  requireIdle(): void {
    const run = this.current?.run.id;
    if (run === undefined) return;
    throw new DeckError(
      'conflict',
      `Session "${this.name}" is busy with run ${run}. Wait with read_output(run=${run}, wait_seconds=40), or interrupt it.`,
    );
  }

  refuseDeadlock(caller: Caller): void {
    refuseDeadlock(caller, this.currentRun, this.services.runs);
  }

  submit(caller: Caller, submission: Submission): Run {
    this.refuseDeadlock(caller);
    if (this.queue.length >= LIMITS.queuedCells) {
      throw new DeckError(
        'limit',
        `Session "${this.name}" has ${this.queue.length} cells waiting behind run ${this.current?.run.id}. Wait for it or interrupt it.`,
      );
    }
    const { kind = 'cell', code } = submission;
    if (kind === 'cell') refuseMasked(code);
    submission.run?.setStatus('queued');
    const run =
      submission.run ??
      this.services.runs.create({
        kind,
        caller,
        code,
        session: this.name,
        cwd: this.spec.cwd,
        ephemeral: this.spec.private,
      });
    const job: Job = { ...submission, run, caller };
    run.controls.interrupt = (request) => this.interrupt(job, request);
    this.queue.push(job);
    if (this.current) this.onChange();
    else void this.drain();
    this.activity.recordRun(caller, run);
    return run;
  }

  recordRepeat(run: Run, repeat: Repeat): void {
    this.services.runs.effects.setRepeat(run.id, repeat);
  }

  /** For a run that works in this session's folder. */
  recordFiles(run: Run, folder: string = this.spec.cwd): FileRecording {
    const tell = (note: string): void => this.tell(note);
    return new FileRecording(this.services.files, run, { folder, isWatched: true, spec: this.spec, tell });
  }

  /** Resolves once the journal has caught up with an idle kernel. */
  async whenSaved(): Promise<void> {
    if (this.status === 'idle')
      await this.upkeep.exclusively(async () => this.slot.checkpoints?.whileQuiet('started', () => {}));
  }

  async sleep(force: boolean): Promise<void> {
    this.requireIdle();
    await this.upkeep.exclusively(async () => {
      const loss = await this.whatSleepWouldLose();
      if (loss && !force)
        throw new DeckError('conflict', `Sleep would lose ${loss}. To accept that, pass force=true.`);
      if (loss && !this.slot.checkpoints) this.tell(`The session was put to sleep, which lost ${loss}.`);
      await this.putToSleep();
    });
  }

  /** Starts afresh, with no variables. With checkpoints, that is a step that can be undone. */
  async restart(caller: Caller): Promise<void> {
    const { runs } = this.services;
    await this.stopKernel('the session was restarted', () => {
      const run = runs.create({ kind: 'tool', caller, code: 'restart', session: this.name });
      const held = [...this.variables.list(), ...this.slot.listVariables()];
      const removed = [...new Set(held.map(({ name }) => name))];
      run.write('stdout', 'The session was restarted, which cleared its variables.\n');
      run.finish('ok');
      runs.effects.update(run.id, { after: null, language: this.spec.language, names: { removed } });
      this.slot.clear(
        { label: 'the restart', run: run.id, author: caller.name, author_id: caller.id },
        this.spec.cwd,
      );
    });
    this.activity.record(caller, 'restarted the session, which cleared its variables');
    await this.wake(caller);
  }

  /** Ends the session for good. */
  async close(): Promise<void> {
    this.isClosed = true;
    this.upkeep.close();
    await this.stopKernel('the session was closed', () => this.slot.folder.remove());
    if (this.spec.remote) await this.services.launcher.remotes.discard(this.spec);
  }

  /** Saves what can be saved, for the next hub. */
  async shutDown(): Promise<void> {
    const { checkpoints } = this.slot;
    const wasIdle = this.status === 'idle';
    this.isClosed = true;
    this.upkeep.close();
    if (checkpoints && wasIdle)
      await within(
        LAST_SAVE_MS,
        checkpoints.whileQuiet('everything', () => checkpoints.handOver()).catch(() => {}),
      );
    this.slot.saveDescriptions();
    if (this.spec.remote) {
      this.currentRun?.note('ReplDeck quit. The cell was left running on the server.');
      this.currentRun?.finish('interrupted');
      await this.slot.detach();
    }
    await this.stopKernel('ReplDeck quit');
  }

  private async whatSleepWouldLose(): Promise<string | undefined> {
    const { kernel, checkpoints, folder } = this.slot;
    if (!kernel) return undefined;
    if (!checkpoints) return `every variable, since ${this.slot.whyNoCheckpoints()}`;
    return checkpoints.whileQuiet('for_sleep', ({ has_background_work, unloadable = {} }) => {
      const unsaved = new Map([...unsavedIn(folder.read().stateAt()), ...Object.entries(unloadable)]);
      if (has_background_work)
        return ['threads, timers or processes that are still running', lostList(unsaved)]
          .filter(Boolean)
          .join(', and ');
      return unsaved.size ? lostList(unsaved) : undefined;
    });
  }

  private async putToSleep(): Promise<void> {
    await this.slot.checkpoints?.handOver();
    this.slot.saveDescriptions();
    await this.slot.stop();
  }

  private async tidy(): Promise<void> {
    if (!this.slot.kernel || !this.slot.checkpoints) return;
    await this.slot.checkpoints.prune();
    this.slot.saveDescriptions();
    // Not awaited, since it may need its own turn in this session.
    this.services.disk
      .enforce()
      .catch((error) => this.services.log('Could not keep to the disk budget', error));
  }

  private async stopKernel(reason: string, afterwards?: () => Promise<void> | void): Promise<void> {
    for (const { run } of this.queue.splice(0)) {
      run.note(`Not run, because ${reason}.`);
      run.finish('interrupted');
    }
    this.stopReason = reason;
    // Begun at once, since it also ends any upkeep that is stuck on the kernel.
    const stopping = this.slot.stop();
    await this.upkeep.exclusively(async () => {
      await stopping;
      await new Promise(setImmediate);
      this.stopReason = undefined;
      await afterwards?.();
    });
  }

  private interrupt(job: Job, { signal, force }: InterruptRequest): void {
    const { run } = job;
    const { kernel } = this.slot;
    if (run.status === 'queued') {
      if (job !== this.current) this.queue.splice(this.queue.indexOf(job), 1);
      run.note('It was cancelled before it started.');
      run.finish('interrupted');
      this.onChange();
    } else if (force && kernel) {
      this.slot.kill('was killed to stop this cell');
    } else if (!job.work) {
      run.controls.input = undefined;
      run.setStatus('running');
      kernel?.interrupt(run.id, signal);
    }
  }

  private async drain(): Promise<void> {
    for (this.current = this.queue.shift(); this.current; this.current = this.queue.shift()) {
      await this.runner.run(this.current);
      if (this.isClosed) continue;
      this.upkeep.afterCell();
      this.slot.reviewWarmKernel();
    }
    this.onChange();
  }
}
