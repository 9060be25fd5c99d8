// One shell command: joins a run to a process tree, from its start until nothing of the tree is left.

import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ProcessOwner } from '../../base/platform/process-tree.ts';
import { TIMED_OUT, within } from '../../base/platform/waiting.ts';
import type { FileRecording } from '../../core/files/recording.ts';
import type { InterruptRequest, Run } from '../../core/runs/run.ts';
import { DeckError, messageOf, systemCodeOf } from '../../protocol/errors.ts';
import type { ShellInfo, TerminalSize } from '../../protocol/shells.ts';
import type { Child, Exit, Launch, OnOutput } from './process/child.ts';
import { Tree } from './process/tree.ts';
import { Prompts } from './prompts.ts';
import { RecentLines } from './recent-lines.ts';
import type { NamedFiles } from './request.ts';
import { Screen } from './screen.ts';

/** Each signal of a stop, and how long the tree then has to end by itself. */
const STOP_STEPS = [
  ['SIGINT', 1000],
  ['SIGTERM', 1500],
  ['SIGKILL', 2000],
] as const;
const ENDING_SIGNAL = /^SIG(INT|TERM|KILL|HUP|QUIT)$/;
/** An exit this soon after such a signal is put down to it. */
const SIGNAL_EFFECT_MS = 5000;
/** How long output may trail an exit, and a helper process outlive it, unremarked. */
const TRAILING_MS = 100;
const LEFTOVER_POLL_MS = 1000;
const STOP_POLL_MS = 20;
const UNREAD_INPUT_BYTES = 16 * 1024 * 1024;
/** As timeout(1) and the shells have them. */
const EXIT = { timedOut: 124, cannotRun: 126, notFound: 127, signalBase: 128 };

export interface CommandServices {
  processes: ProcessOwner;
  spawn(launch: Launch, onOutput: OnOutput): Promise<Child>;
  onTypedInto(run: Run): void;
  onPassword(run: Run, password: string): void;
  /** Makes the command that carries on with what another left running. */
  successorOf(command: Command): Command;
}

export class Command {
  readonly lines = new RecentLines();
  readonly written = { stdout: 0, stderr: 0 };
  screen?: Screen;
  /** Set before it starts. */
  files?: FileRecording;
  namedFiles?: NamedFiles;

  private child?: Child;
  private tree?: Tree;
  private prompts?: Prompts;
  private successor?: Command;
  private deadline?: NodeJS.Timeout;
  private hasExited = false;
  private timedOut = false;
  private signalledAt = -Infinity;
  private stopping?: Promise<void>;
  private wake = (): void => {};

  constructor(
    readonly run: Run,
    readonly isBackground: boolean,
    private readonly services: CommandServices,
  ) {
    run.controls = { interrupt: (request) => this.interrupt(request), input: (text) => this.sendLine(text) };
  }

  info(): ShellInfo {
    return {
      ...this.run.info(),
      running: !this.run.isFinished,
      pid: this.child?.pid,
      terminal: this.screen?.size,
      accepts_input: !this.run.isFinished && (this.child?.acceptsInput ?? false),
      background: this.isBackground,
      buffered_lines: this.lines.count(),
    };
  }

  /** Resolves once the program has started, or the run has ended because it could not. */
  async start(launch: Launch, timeoutSeconds?: number): Promise<void> {
    const { run } = this;
    if (launch.terminal) {
      const screen = await Screen.open(launch.terminal, (answer) => this.child?.write(answer));
      this.screen = screen;
      run.render = (from, to) => screen.render(run.output, from, to);
    }
    if (launch.terminal || launch.keepStdinOpen)
      this.prompts = new Prompts(
        (isPassword) => run.setStatus('input', isPassword),
        () => this.screen?.isFullScreen ?? false,
      );
    await this.files?.begin(true, this.namedFiles?.changed);
    if (run.isFinished) return this.files?.end();
    try {
      run.setStatus('running');
      this.child = await this.services.spawn(launch, (stream, text) => this.onOutput(stream, text));
    } catch (error) {
      await this.files?.end();
      this.failToStart(launch, error);
      return;
    }
    this.tree = new Tree(this.child.pid, this.services.processes);
    // While the program starts, so that the reply waits only for a cheap update.
    run.save();
    if (run.isFinished) void this.stop(true);
    if (launch.terminal && launch.stdin) {
      this.prompts?.hideEchoOf(launch.stdin);
      this.child.write(launch.stdin.replace(/\r?\n/g, '\r'));
    }
    if (timeoutSeconds) this.deadline = setTimeout(() => this.timeOut(timeoutSeconds), timeoutSeconds * 1000);
    void this.watch(this.child, this.tree);
  }

  /** Sends text as it is: keys to a terminal, or data to stdin. */
  write(text: string): void {
    const child = this.openInput();
    if (child.unreadInput > UNREAD_INPUT_BYTES)
      throw new DeckError(
        'limit',
        `Run ${this.run.id} is not reading what it was sent before. Wait, or stop it.`,
      );
    if (text) this.services.onTypedInto(this.run);
    const isSecret = this.prompts?.asksForPassword;
    if (isSecret) this.services.onPassword(this.run, text.replace(/[\r\n]+$/, ''));
    if (!this.screen) this.run.write('input', isSecret ? '\n' : text);
    else if (isSecret) this.prompts?.hideEchoOf(text);
    this.prompts?.noteInput(text);
    this.resume();
    child.write(text);
  }

  endInput(): void {
    this.openInput().endInput();
    this.prompts?.noteInput('\n');
    this.resume();
  }

  resize(size: TerminalSize): void {
    if (!this.screen)
      throw new DeckError('conflict', `Run ${this.run.id} has no terminal. Start it with pty=true.`);
    this.child?.resize?.(size);
    this.screen.resize(size);
  }

  /** Ends the whole tree, gently at first unless forced. */
  async stop(force = false): Promise<void> {
    if (!this.tree) this.run.finish('interrupted');
    else if (this.stopping && force) await this.tree.signal('SIGKILL');
    else if (!this.hasExited || !this.run.isFinished) this.stopping ??= this.endTree(this.tree, force);
    this.resume();
    this.wake();
    await this.run.ended();
  }

  private interrupt({ signal, force }: InterruptRequest): void {
    if (!signal || force || !this.tree) {
      void this.stop(force);
      return;
    }
    if (ENDING_SIGNAL.test(signal)) this.signalledAt = performance.now();
    void this.tree
      .signal(signal)
      .then(() => sleep(STOP_POLL_MS))
      .then(() => this.wake());
  }

  private timeOut(seconds: number): void {
    this.timedOut = true;
    this.run.note(`It was stopped at its time limit of ${seconds} s.`);
    void this.stop();
  }

  private async endTree(tree: Tree, force: boolean): Promise<void> {
    for (const [signal, graceMs] of STOP_STEPS.slice(force ? -1 : 0)) {
      // An interactive shell ignores the first two, but ends when its terminal closes.
      if (signal === 'SIGTERM' && this.screen) await tree.signal('SIGHUP');
      await tree.signal(signal);
      for (const end = performance.now() + graceMs; performance.now() < end; ) {
        await sleep(STOP_POLL_MS);
        if (this.hasExited && !(await tree.isAlive())) return;
      }
    }
  }

  private openInput(): Child {
    if (this.child?.acceptsInput && !this.run.isFinished) return this.child;
    const cause = this.run.isFinished
      ? `has already ended (${this.run.status})`
      : 'has no open stdin. To type into a command, start it with pty=true';
    throw new DeckError('conflict', `Run ${this.run.id} ${cause}.`);
  }

  /** A control key or an escape sequence is sent bare; anything else gets an Enter. */
  private sendLine(text: string): void {
    if (text === '\x04') this.endInput();
    else if (!this.screen) this.write(text.endsWith('\n') ? text : `${text}\n`);
    else if (/^\p{Cc}(?:[[O][\d;]*[A-Z~])?$/u.test(text)) this.write(text.replace('\n', '\r'));
    else this.write(`${text.replace(/\r?\n$/, '').replace(/\r?\n/g, '\r')}\r`);
  }

  private resume(): void {
    if (this.run.status === 'input') this.run.setStatus('running');
  }

  private onOutput(stream: 'stdout' | 'stderr', raw: string): void {
    if (this.successor) {
      this.successor.onOutput(stream, raw);
      return;
    }
    const text = this.prompts?.withoutEcho(raw) ?? raw;
    if (!text) return;
    this.written[stream] += text.length;
    this.lines.add(stream, text);
    this.screen?.write(text);
    this.prompts?.noteOutput(text);
    this.resume();
    this.run.write(stream, text);
  }

  private failToStart({ program }: Launch, error: unknown): void {
    const code = systemCodeOf(error);
    const cause =
      {
        ENOENT: 'no such program. Check its name and the PATH',
        E2BIG: 'the command is too long. Pass large text as stdin',
      }[code ?? ''] ?? messageOf(error);
    this.onOutput('stderr', `${program}: ${cause}.\n`);
    this.prompts?.close();
    this.run.finish('error', { exit_code: code === 'ENOENT' ? EXIT.notFound : EXIT.cannotRun });
  }

  private async watch(child: Child, tree: Tree): Promise<void> {
    const exit = await child.exited;
    this.hasExited = true;
    clearTimeout(this.deadline);
    if (!this.stopping && this.wasSignalled && (await tree.isAlive())) void this.stop();
    // A pipe that stays open has a writer that outlived the command. One more turn reads what it holds.
    if ((await within(TRAILING_MS, child.drained)) === TIMED_OUT) await sleep(STOP_POLL_MS);
    const mayHaveLeftovers = !this.stopping && (tree.mayBeAlive || this.screen) && (await tree.isAlive());
    if (mayHaveLeftovers) await sleep(TRAILING_MS);
    const hasLeftovers = mayHaveLeftovers && (await tree.isAlive());
    await this.screen?.close();
    await this.stopping;
    if (hasLeftovers && !this.stopping) {
      this.successor = this.services.successorOf(this);
      this.run.note(`It left processes running, which go on as run ${this.successor.run.id}.`);
      void this.successor.watchLeftovers(child, tree);
    } else {
      // Nothing is left to end, so this can wait until the reply has gone.
      setImmediate(() => {
        child.release();
        tree.release();
      });
    }
    await this.finish(exit);
  }

  private async watchLeftovers(child: Child, tree: Tree): Promise<void> {
    this.child = child;
    this.tree = tree;
    this.hasExited = true;
    this.run.setStatus('running');
    await this.files?.begin(true);
    void child.drained.then(() => sleep(STOP_POLL_MS)).then(() => this.wake());
    while (!this.stopping && (await tree.isAlive()) && !this.stopping) {
      await within(
        LEFTOVER_POLL_MS,
        new Promise<void>((resolve) => {
          this.wake = resolve;
        }),
      );
    }
    await this.stopping;
    await within(TRAILING_MS, child.drained);
    child.release();
    tree.release();
    await this.finish({});
  }

  private get wasSignalled(): boolean {
    return performance.now() - this.signalledAt < SIGNAL_EFFECT_MS;
  }

  private async finish({ code, signal }: Exit): Promise<void> {
    await this.files?.end(this.namedFiles?.read);
    const exit_code = signal ? EXIT.signalBase + constants.signals[signal] : code;
    this.prompts?.close();
    if (this.timedOut) this.run.finish('error', { exit_code: EXIT.timedOut, signal, timed_out: true });
    else if (this.stopping || this.wasSignalled) this.run.finish('interrupted', { exit_code, signal });
    else this.run.finish(exit_code ? 'error' : 'ok', { exit_code, signal });
  }
}
