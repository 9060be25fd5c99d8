// The driver for kernels of our own, which run as a child process. docs/architecture.md has the messages.

import type { ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import type { Command } from '../../../base/platform/installation.ts';
import { type ProcessOwner, signalChild } from '../../../base/platform/process-tree.ts';
import { TIMED_OUT, within } from '../../../base/platform/waiting.ts';
import type { Environment } from '../../../protocol/caller.ts';
import type { NameEffects } from '../../../protocol/effects.ts';
import { DeckError, messageOf } from '../../../protocol/errors.ts';
import type { FileAnnouncement } from '../../../protocol/files.ts';
import type { RpcPeer } from '../../../protocol/rpc.ts';
import type { MimeBundle, Stream } from '../../../protocol/runs.ts';
import { requireCall } from '../capabilities.ts';
import type { AnswerOf, ArgumentsOf, CallName } from '../contract.ts';
import type {
  Cell,
  CellResult,
  CheckpointDriver,
  Kernel,
  KernelInfo,
  KernelLaunch,
  KernelListener,
  Redraw,
} from '../kernel.ts';
import { openChannel } from './channel.ts';
import { causeOfEnd } from './exit-cause.ts';

const START_TIMEOUT_MS = 45_000;
/** Time for exit handlers and for files to be flushed. */
const STOP_GRACE_MS = 2000;
/** A kernel that has not acknowledged an interrupt by now is in native code, and gets a real signal. */
const INTERRUPT_ACK_MS = 250;
const HELD_CHARS = 32_000;

function checkpointDriver(peer: RpcPeer): CheckpointDriver {
  return {
    open: (options) => peer.request('open_checkpoints', options),
    pause: (flush) => peer.request('pause_saving', { flush }),
    resume: () => void peer.request('resume_saving', {}).catch(() => {}),
    load: (changes) => peer.request('load', changes),
    handOver: () => peer.request('hand_over', {}),
  };
}

interface Traits {
  /** With this, its stderr is not output but its last words, which the function tidies. */
  crashReport?(stderr: string): string;
  /** It has a thread that reads descriptor 5. */
  hasWatchdog?: boolean;
}

export class ProcessKernel implements Kernel {
  info: KernelInfo;
  calls: ReadonlySet<CallName> = new Set();
  checkpoints?: CheckpointDriver;
  readonly exited: Promise<string>;
  private readonly child: ChildProcess;
  private readonly peer: RpcPeer;
  private listener?: KernelListener;
  /** What it wrote that belongs to no run: why it could not start, or why it died. */
  private heldOutput = '';
  private currentRun?: number;

  /** The process gets its secret for marking output as its last argument. `start` gives it to a session. */
  constructor(
    processes: ProcessOwner,
    { command, args, env }: Command,
    cwd: string,
    private readonly traits: Traits,
  ) {
    const secret = randomBytes(6).toString('hex');
    this.child = processes.spawn(command, [...args, secret], {
      cwd,
      env,
      stdio: ['ignore', ...Array<'pipe'>(traits.hasWatchdog ? 5 : 4).fill('pipe')],
    });
    this.info = { interpreter: command, version: '' };
    const hold = (text: string): void => {
      this.heldOutput = (this.heldOutput + text).slice(-HELD_CHARS);
    };
    const output = (stream: Stream, text: string): void =>
      this.listener ? this.listener.output(stream, text) : hold(text);
    this.peer = openChannel(this.child, secret, {
      output,
      stderr: (text) => (traits.crashReport ? hold(text) : output('stderr', text)),
      request: (method, params) => this.answer(method, params),
    });
    this.exited = this.watchExit();
  }

  /** `env` has the variables that were not known when the process was spawned. */
  async start({ cwd, listener }: KernelLaunch, env?: Environment): Promise<this> {
    try {
      const started = await within(
        START_TIMEOUT_MS,
        this.peer.request<{ version: string; calls: CallName[]; checkpoints?: boolean; pid?: number }>(
          'start',
          { cwd, env },
        ),
      );
      if (started === TIMED_OUT) throw new Error('It did not answer.');
      // On Windows a venv's python.exe only starts the real one. Elsewhere a sandbox may give its own ids.
      const pid = (process.platform === 'win32' && started.pid) || this.child.pid;
      this.info = { ...this.info, version: started.version, pid };
      this.calls = new Set(started.calls);
      this.listener = listener;
      this.heldOutput = '';
      if (started.checkpoints) this.checkpoints = checkpointDriver(this.peer);
      return this;
    } catch (error) {
      this.kill();
      const detail = [messageOf(error), this.heldOutput.trim().slice(-2000)].filter(Boolean).join('\n');
      throw new DeckError('unavailable', `Could not start a kernel with ${this.info.interpreter}. ${detail}`);
    }
  }

  /** Before `start`: imports the libraries that a saved state will need. If that fails, `start` does too. */
  importAhead(context: object): void {
    this.peer.request('import_ahead', { context }).catch(() => this.kill());
  }

  async execute(cell: Cell): Promise<CellResult> {
    if ('call' in cell) requireCall(this.calls, cell.call.target);
    this.currentRun = cell.run;
    try {
      return await this.peer.request<CellResult>('execute', cell);
    } finally {
      this.currentRun = undefined;
    }
  }

  interrupt(run: number, signal: NodeJS.Signals = 'SIGINT'): void {
    if (signal !== 'SIGINT') {
      signalChild(this.child, signal);
      return;
    }
    // A message first: it names its cell, so it can neither be early nor hit the next one, and Windows has no signals.
    void within(INTERRUPT_ACK_MS, this.peer.request('interrupt', { run })).then(
      (ack) =>
        ack === TIMED_OUT &&
        this.currentRun === run &&
        process.platform !== 'win32' &&
        signalChild(this.child, 'SIGINT'),
      () => {},
    );
  }

  async query<Name extends CallName>(target: Name, given: ArgumentsOf<Name>): Promise<AnswerOf<Name>> {
    requireCall(this.calls, target);
    return this.peer.request('query', { target, arguments: given });
  }

  kill(): void {
    signalChild(this.child, 'SIGKILL');
  }

  async stop(): Promise<void> {
    if (this.currentRun !== undefined) this.interrupt(this.currentRun);
    this.peer.notify('stop');
    if ((await within(STOP_GRACE_MS, this.exited)) === TIMED_OUT) this.kill();
    await this.exited;
  }

  private answer(method: string, params: unknown): unknown {
    switch (method) {
      case 'display': {
        const { bundle, stream, id } = params as {
          bundle: MimeBundle;
          stream: 'display' | 'result';
          id?: string;
        };
        return this.listener?.display(bundle, stream, id);
      }
      case 'effects': {
        const { run, effects } = params as { run: number; effects: NameEffects };
        return this.listener?.effects(run, effects);
      }
      case 'redraw':
        return this.listener?.redraw(params as Redraw);
      case 'before_changing':
        return this.listener?.beforeChanging(params as FileAnnouncement);
      case 'traceback':
        return this.listener?.output('traceback', params as string);
      case 'input':
        return this.listener?.input((params as { password: boolean }).password);
      case 'invoke': {
        const { name, input } = params as { name: string; input: unknown };
        return this.listener?.invoke(name, input);
      }
      default:
        throw new DeckError('invalid', `Unknown kernel message "${method}".`);
    }
  }

  private async watchExit(): Promise<string> {
    const cause = await causeOfEnd(this.child);
    if (this.traits.crashReport) this.listener?.output('traceback', this.traits.crashReport(this.heldOutput));
    for (const pipe of this.child.stdio) pipe?.destroy();
    this.peer.close(new DeckError('unavailable', `The kernel ${cause}.`));
    return cause;
  }
}
