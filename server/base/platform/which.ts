import { delimiter, join } from 'node:path';
import type { Environment } from '../../protocol/caller.ts';
import { isProgram } from './files.ts';

/** The program at a path, which on Windows may leave out its ending. */
export function programAt(path: string, env: Environment): string | undefined {
  const endings = process.platform === 'win32' ? [...(env.PATHEXT || '.EXE').split(';'), ''] : [''];
  return endings.map((ending) => path + ending.toLowerCase()).find(isProgram);
}

/** The programs of that name on an environment's PATH, in order, each looked for only when it is asked for. */
export function* programsOnPath(name: string, env: Environment): Generator<string> {
  for (const folder of new Set((env.PATH ?? '').split(delimiter))) {
    const program = folder && programAt(join(folder, name), env);
    if (program) yield program;
  }
}

export function whichAll(name: string, env: Environment): string[] {
  return [...programsOnPath(name, env)];
}
