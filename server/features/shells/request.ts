// What a caller asks of a command, and what of that its run's record keeps.
import { resolveUserPath } from '../../base/platform/paths.ts';
import type { Environment } from '../../protocol/caller.ts';
import type { Repeat } from '../../protocol/effects.ts';
import type { TerminalSize } from '../../protocol/shells.ts';

const MOST_WORDS = 40;
/** A word, and whether it follows a redirection that empties its file. */
const WORD = /((?<!>)>\|?\s*)?(?:"([^"]*)"|'([^']*)'|([^\s;|&<>()="']+))/g;

export interface ShellRequest {
  /** A script for the shell, or a program and its arguments. With neither, an interactive shell. */
  command?: string | string[];
  shell?: string;
  session?: string;
  cwd?: string;
  env?: Environment;
  stdin?: string;
  keepStdinOpen?: boolean;
  terminal?: TerminalSize;
  timeoutSeconds?: number;
  isBackground?: boolean;
}

export function repeatOf({
  command,
  shell,
  env,
  stdin,
  keepStdinOpen,
  terminal,
  timeoutSeconds,
}: ShellRequest): Repeat {
  const input = { env, stdin, pty: terminal ? true : undefined, timeout_seconds: timeoutSeconds };
  if (command === undefined)
    return { operation: 'open_terminal', input, lacks: 'what was typed into the terminal' };
  if (typeof command === 'string' && !shell && !keepStdinOpen) return { operation: 'run_shell', input };
  const argv = typeof command === 'string' ? undefined : command;
  return {
    operation: 'start_shell',
    input: { ...input, ...terminal, argv, shell, keep_stdin_open: !!keepStdinOpen },
  };
}

export interface NamedFiles {
  read: string[];
  changed: string[];
}

/** The files that a command may read, and those that it may change, going by its words. */
export function namedFiles(command: string, cwd: string): NamedFiles {
  const words = [...command.slice(0, 10_000).matchAll(WORD)]
    .map(([, isEmptied, ...spellings]) => ({ isEmptied, word: spellings.find(Boolean) ?? '' }))
    .filter(({ word }) => word && !/^-|\n/.test(word));
  const pathsOf = (some: typeof words): string[] =>
    some.slice(0, MOST_WORDS).map(({ word }) => resolveUserPath(word, cwd));
  return {
    read: pathsOf(words.filter(({ isEmptied, word }) => !isEmptied && /\.\w{1,10}$/.test(word))),
    changed: pathsOf(words.filter(({ word }) => /[\\/]/.test(word))),
  };
}
