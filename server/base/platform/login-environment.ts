// MCP clients start us with a bare environment. Sessions get the one that the user's terminal has.

import { userInfo } from 'node:os';
import type { Environment } from '../../protocol/caller.ts';
import type { ProcessOwner } from './process-tree.ts';
import { within } from './waiting.ts';
import { userVariables } from './windows/user-variables.ts';

/** A profile that asks a question or hangs must not hold up the first cell for longer. */
const PROFILE_TIMEOUT_MS = 8000;
/** A slow one goes on for this long, and serves later callers. */
const GIVE_UP_MS = 60_000;
const MARK = '--repldeck-environment--';

const NEVER_INHERITED = ['ELECTRON_RUN_AS_NODE', 'ELECTRON_NO_ATTACH_CONSOLE', 'PWD', 'OLDPWD', 'SHLVL', '_'];

/** Folders on every PATH, however bare; they say nothing about what the caller prefers. */
const STOCK_FOLDER = /^(\/usr(\/local)?|\/opt\/homebrew)?\/s?bin$|^[a-z]:\\windows(\\|$)/i;

const NVM_FOLDER = /\/versions\/node\/v[\d.]+\/bin\/?$/;
const STOCK_ENDINGS = ['.COM', '.EXE', '.BAT', '.CMD'];

export function loginCommand(env: Environment): [string, string[]] {
  const shell = env.SHELL || userInfo().shell || '/bin/sh';
  // Interactive too, since nvm, pyenv and conda set themselves up in the rc file. csh takes -l only alone.
  const flags = /csh$/.test(shell) ? ['-i'] : ['-l', '-i'];
  return [shell, [...flags, '-c', `printf %s ${MARK}; /usr/bin/env -0; printf %s ${MARK}`]];
}

function fromEntries(entries: string[]): Environment {
  return Object.fromEntries(
    entries
      .filter((entry) => entry.indexOf('=') > 0)
      .map((entry) => [entry.slice(0, entry.indexOf('=')), entry.slice(entry.indexOf('=') + 1)]),
  );
}

/** Undefined until the shell has printed it all. */
export function parseLoginOutput(output: string): Environment | undefined {
  const [, variables = '', rest] = output.split(MARK);
  return rest === undefined ? undefined : fromEntries(variables.split('\0'));
}

/** Claude Desktop lists every Node that nvm has, oldest first, which is nobody's choice. */
export function withoutNvmList(folders: string[]): string[] {
  const isList = new Set(folders.filter((folder) => NVM_FOLDER.test(folder))).size > 1;
  return folders.filter((folder) => !(isList && NVM_FOLDER.test(folder)));
}

/** Windows ignores the case of names, so there they become upper case. Empty values there are dropped. */
export function normalize(env: NodeJS.ProcessEnv, platform: NodeJS.Platform = process.platform): Environment {
  const windows = platform === 'win32';
  const normal: Environment = {};
  for (const given of Object.keys(env)) {
    const name = windows ? given.toUpperCase() : given;
    const value = env[given];
    if (value !== undefined && (value || !windows) && !NEVER_INHERITED.includes(name)) normal[name] = value;
  }
  return normal;
}

/** Adds variables that a user gave. On Windows their `Path` must replace `PATH`, not stand beside it. */
export function withVariables(
  env: Environment,
  added: Environment = {},
  platform: NodeJS.Platform = process.platform,
): Environment {
  if (platform !== 'win32') return { ...env, ...added };
  const upper = Object.entries(added).map(([name, value]) => [name.toUpperCase(), value]);
  return { ...env, ...Object.fromEntries(upper) };
}

/** The caller's variables win. Its own PATH entries, such as an active venv, go first, then the login's. */
export function mergeEnvironments(
  login: Environment,
  caller: Environment,
  platform: NodeJS.Platform = process.platform,
): Environment {
  const separator = platform === 'win32' ? ';' : ':';
  const base = normalize(login, platform);
  const over = normalize(caller, platform);
  const list = (env: Environment, name: string): string[] =>
    (env[name] ?? '').split(separator).filter(Boolean);
  const joined = (items: string[]): string => [...new Set(items)].join(separator);
  const preferred = withoutNvmList(list(over, 'PATH')).filter((folder) => !STOCK_FOLDER.test(folder));
  const merged: Environment = {
    ...base,
    ...over,
    PATH: joined([...preferred, ...list(base, 'PATH'), ...list(over, 'PATH')]),
  };
  if (platform === 'win32')
    merged.PATHEXT = joined([...list(base, 'PATHEXT'), ...STOCK_ENDINGS, ...list(over, 'PATHEXT')]);
  return merged;
}

export class LoginEnvironment {
  private login?: Environment;
  private firstRead?: Promise<unknown>;
  private reading?: Promise<unknown>;

  constructor(private readonly processes: ProcessOwner) {}

  /** The environment for anything started on behalf of a caller. */
  async resolve(callerEnv: Environment = {}): Promise<Environment> {
    const own = normalize(process.env);
    const login = process.platform === 'win32' ? fromEntries(userVariables()) : await this.fromShell(own);
    // Some profiles overwrite PATH, which would hide what the person had on it when they started the hub.
    const base = { ...own, ...normalize(login), PATH: mergeEnvironments(own, login).PATH ?? '' };
    return mergeEnvironments(base, callerEnv);
  }

  /** A read that failed is tried again, and only the first is waited for. */
  private async fromShell(own: Environment): Promise<Environment> {
    if (!this.login)
      this.reading ??= this.read(own).finally(() => {
        this.reading = undefined;
      });
    this.firstRead ??= within(PROFILE_TIMEOUT_MS, this.reading as Promise<unknown>);
    await this.firstRead;
    return this.login ?? {};
  }

  private async read(own: Environment): Promise<void> {
    // nvm keeps the first Node of its own that is on the PATH, in place of the user's default.
    const env = { ...own, PATH: withoutNvmList((own.PATH ?? '').split(':')).join(':') };
    const shell = this.processes.spawn(...loginCommand(own), { env, stdio: ['ignore', 'pipe', 'ignore'] });
    let output = '';
    const done = new Promise((resolve) => {
      shell.on('close', resolve).on('error', resolve);
      shell.stdout?.setEncoding('utf8').on('data', (text: string) => {
        output += text;
        this.login = parseLoginOutput(output);
        if (this.login) resolve(undefined);
      });
    });
    await within(GIVE_UP_MS, done);
    shell.kill('SIGKILL');
  }
}
