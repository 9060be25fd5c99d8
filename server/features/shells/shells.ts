// Starts shell commands in sessions, and keeps track of them.

import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { withVariables } from '../../base/platform/login-environment.ts';
import { expandHome } from '../../base/platform/paths.ts';
import type { ProcessOwner } from '../../base/platform/process-tree.ts';
import { RealPipes } from '../../base/platform/real-pipes.ts';
import {
  defaultShell,
  dialectOf,
  type Invocation,
  interactiveShell,
  shellInvocation,
  shellQuoted,
  unattendedVariables,
} from '../../base/platform/shell-programs.ts';
import { programAt, whichAll } from '../../base/platform/which.ts';
import type { SettingsStore } from '../../base/store/settings.ts';
import type { RunRegistry } from '../../core/runs/run-registry.ts';
import type { KernelLauncher } from '../../core/sessions/launch.ts';
import type { SessionManager } from '../../core/sessions/session-manager.ts';
import { type Caller, type Environment, PARENT_VARIABLE } from '../../protocol/caller.ts';
import { DeckError, messageOf } from '../../protocol/errors.ts';
import type { HubEvents } from '../../protocol/events.ts';
import { refuseMasked } from '../../protocol/secrets.ts';
import { Command, type CommandServices } from './command.ts';
import { existingFolder, folderOf, projectFolderOf } from './folders.ts';
import type { Inner } from './guard/wrappers.ts';
import type { Child, Launch, OnOutput } from './process/child.ts';
import { startPiped } from './process/piped.ts';
import { startOnTerminal } from './process/terminal.ts';
import { namedFiles, repeatOf, type ShellRequest } from './request.ts';

const MAX_RUNNING = 200;
/** Ended commands stay listed until they are reaped, or pass one of these. */
const KEPT = { commands: 200, chars: 16 * 1024 * 1024 };
const REFUSED_EXIT = 126;

export interface ShellServices {
  runs: RunRegistry;
  sessions: SessionManager;
  launcher: KernelLauncher;
  processes: ProcessOwner;
  settings: SettingsStore;
  events: HubEvents;
}

const quoted = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : shellQuoted(word));

export class Shells {
  private readonly commands = new Map<number, Command>();
  private readonly pipes = new RealPipes();
  private readonly systemShell = defaultShell();
  private readonly commandServices: CommandServices;
  private guard?: typeof import('./guard/guard.ts');

  constructor(private readonly services: ShellServices) {
    this.commandServices = {
      processes: services.processes,
      spawn: (launch, onOutput) => this.spawn(launch, onOutput),
      onTypedInto: ({ id }) => {
        const { repeat } = services.runs.effects.get(id) ?? {};
        if (repeat && !repeat.lacks && !repeat.input.pty)
          services.runs.effects.update(id, {
            repeat: { ...repeat, lacks: 'the input that it was sent while it ran' },
          });
      },
      onPassword: (run, password) => services.runs.learnSecret(password, run.info().session),
      successorOf: ({ run }) => {
        const { code, session, cwd } = run.info();
        const caller = { ...(run.caller as Caller), parentRun: run.id };
        return this.add(caller, `# left running by: ${code.replaceAll('\n', '\n# ')}`, session, cwd, true);
      },
    };
    services.sessions.onClosing((name) =>
      this.stopAll(this.list().filter(({ run }) => run.session === name)),
    );
    services.runs.forgotten.subscribe((id) => this.commands.delete(id));
  }

  get shell(): string {
    return expandHome(this.services.settings.current.shell) || this.systemShell;
  }

  list(): Command[] {
    return [...this.commands.values()];
  }

  find(id: number): Command | undefined {
    return this.commands.get(id);
  }

  get(id: number): Command {
    const command = this.find(id);
    if (command) return command;
    throw new DeckError(
      'not_found',
      `Run ${id} is not among the commands of list_shells. If it has ended, read_output(run=${id}) still reads it.`,
    );
  }

  async start(caller: Caller, request: ShellRequest): Promise<Command> {
    const { sessions, launcher, runs, settings } = this.services;
    this.checkRequest(request);
    const session = sessions.ensure(caller, request.session);
    const cwd = existingFolder(request.cwd ?? '.', folderOf(session));
    const inherited = await launcher.environment(session.spec, caller);
    const env = withVariables(
      request.terminal ? inherited : { ...inherited, ...unattendedVariables() },
      request.env,
    );
    const given = request.command ?? [interactiveShell(expandHome(settings.current.shell), env)];
    const shell = request.shell ?? this.shell;
    const refusal = await this.refusalOf(
      typeof given === 'string' ? { script: given, dialect: dialectOf(shell) } : { argv: given },
      cwd,
      env,
      request.stdin,
    );
    const processes = await launcher.processesOf(session.spec);
    // The session may have been closed in the meantime.
    sessions.get(session.name);

    const code = typeof given === 'string' ? given : given.map(quoted).join(' ');
    const command = this.add(caller, code, session.name, cwd, request.isBackground);
    const { run } = command;
    session.activity.recordRun(caller, run);
    session.recordRepeat(run, repeatOf(request));
    command.namedFiles = namedFiles(code, cwd);
    if (refusal) {
      run.note(
        `Refused, because ${refusal}. Nothing was run. If it is meant, ask the person to run it in a terminal of their own.`,
      );
      run.finish('refused', { exit_code: REFUSED_EXIT });
      return command;
    }
    const invocation: Invocation =
      typeof given === 'string'
        ? shellInvocation(shell, given, !!request.terminal)
        : { program: expandHome(given[0] as string), args: given.slice(1) };
    const { stdin, keepStdinOpen, terminal } = request;
    env[PARENT_VARIABLE] = `run:${run.id}`;
    const confined = processes.confine({ command: invocation.program, args: invocation.args, env });
    await command
      .start(
        {
          ...invocation,
          program: confined.command,
          args: confined.args,
          cwd,
          env: confined.env,
          stdin,
          keepStdinOpen,
          terminal,
        },
        request.timeoutSeconds,
      )
      .catch((error) => {
        run.write('stderr', `${messageOf(error)}\n`);
        run.finish('error');
      });
    if (!session.spec.private) runs.store.secrets.addFrom(env);
    return command;
  }

  async refusalOf(
    command: Inner,
    cwd: string,
    env: Environment,
    stdin?: string,
  ): Promise<string | undefined> {
    const { guard: isOn, blocked_programs: blocked } = this.services.settings.current;
    if (!isOn) return undefined;
    this.guard ??= await import('./guard/guard.ts');
    return this.guard.refusalOf(
      command,
      { platform: process.platform, cwd, env, blocked, home: homedir() },
      stdin,
    );
  }

  /** Takes ended commands off the list. Their output and history stay. */
  reap(ids: number[] = [...this.commands.keys()]): number[] {
    const reaped = ids.filter((id) => this.find(id)?.run.isFinished && this.commands.delete(id));
    this.services.events.emit({ type: 'changed', topic: 'shells' });
    return reaped;
  }

  async close(): Promise<void> {
    await this.stopAll(this.list());
    this.pipes.close();
  }

  /** The one place where a command becomes a process. */
  private spawn(launch: Launch, onOutput: OnOutput): Promise<Child> {
    const { processes } = this.services;
    if (!launch.terminal) return startPiped(processes, this.pipes, launch, onOutput);
    // On Windows a terminal would search the hub's PATH and not the command's.
    const program = /[\\/]/.test(launch.program)
      ? (programAt(resolve(launch.cwd, launch.program), launch.env) ?? launch.program)
      : whichAll(launch.program, launch.env)[0];
    if (!program) throw Object.assign(new Error('no such program'), { code: 'ENOENT' });
    return startOnTerminal(processes, { ...launch, program }, launch.terminal, onOutput);
  }

  private checkRequest({ command }: ShellRequest): void {
    const text = typeof command === 'string' ? command : command?.join(' ');
    if (text?.trim() === '')
      throw new DeckError('invalid', 'The command is empty. Give one, such as "git status".');
    if (text?.includes('\0'))
      throw new DeckError('invalid', 'A command cannot hold a NUL character. Pass such data as stdin.');
    refuseMasked(text ?? '');
    if (this.services.runs.liveRuns().filter(({ id }) => this.commands.has(id)).length >= MAX_RUNNING)
      throw new DeckError(
        'limit',
        `${MAX_RUNNING} commands are already running. Stop some; list_sessions shows them.`,
      );
  }

  private add(caller: Caller, code: string, session?: string, cwd?: string, isBackground = false): Command {
    this.dropOldest();
    const run = this.services.runs.create({ kind: 'shell', caller, code, session, cwd });
    const command = new Command(run, isBackground, this.commandServices);
    const home = this.services.sessions.find(session ?? '');
    command.files = home?.recordFiles(run, projectFolderOf(home, cwd));
    this.commands.set(run.id, command);
    return command;
  }

  /** Those that were waited for go first, since their callers have had the result. */
  private dropOldest(): void {
    const ended = this.list().filter(({ run }) => run.isFinished);
    let count = ended.length;
    let chars = ended.reduce((sum, { lines }) => sum + lines.chars, 0);
    for (const isBackground of [false, true]) {
      for (const command of ended) {
        if (count < KEPT.commands && chars < KEPT.chars) return;
        if (command.isBackground !== isBackground) continue;
        this.commands.delete(command.run.id);
        count = count - 1;
        chars = chars - command.lines.chars;
      }
    }
  }

  private async stopAll(commands: Command[]): Promise<void> {
    await Promise.all(commands.map((command) => command.stop()));
  }
}
