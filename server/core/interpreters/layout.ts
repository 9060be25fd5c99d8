// What can be told about a Python environment from its files, without running it.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { isProgram } from '../../base/platform/files.ts';
import type { Environment } from '../../protocol/caller.ts';

export const INSIDE_ENVIRONMENT = ['bin/python', 'bin/python3', 'Scripts/python.exe', 'python.exe'];
export const PROJECT_VENVS = ['.venv', 'venv', 'env'];

export function pythonIn(folder: string): string | undefined {
  if (!existsSync(folder)) return undefined;
  return INSIDE_ENVIRONMENT.map((inside) => join(folder, inside)).find(isProgram);
}

/** Where its links lead. A Microsoft Store alias cannot be followed, and stands for itself. */
export function realProgram(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

export function prefixOf(interpreter: string): string {
  const folder = dirname(interpreter);
  return /^(bin|scripts)$/i.test(basename(folder)) ? dirname(folder) : folder;
}

export function isVenv(prefix: string): boolean {
  return ['pyvenv.cfg', 'bin/activate_this.py'].some((mark) => existsSync(join(prefix, mark)));
}

/** A venv, or a conda environment other than conda's own. Anything else is a system Python. */
export function isIsolated(interpreter: string): boolean {
  const prefix = prefixOf(interpreter);
  return isVenv(prefix) || (existsSync(join(prefix, 'conda-meta')) && !existsSync(join(prefix, 'condabin')));
}

export function projectPython(cwd: string): string | undefined {
  return PROJECT_VENVS.flatMap((name) => pythonIn(join(cwd, name)) ?? [])[0];
}

/** The paths of a folder's entries; none if it cannot be read. */
export function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** A file's text; empty if there is no such file. */
export function contentOf(path: string): string {
  return existsSync(path) && statSync(path).isFile() ? readFileSync(path, 'utf8') : '';
}

export function withFirstOnPath(env: Environment, ...folders: string[]): Environment {
  return { ...env, PATH: [...folders, env.PATH].filter(Boolean).join(delimiter) };
}

/** Where an environment's programs are. On Windows, conda keeps its commands and DLLs apart from Python. */
export function programFolders(interpreter: string): string[] {
  const folder = dirname(interpreter);
  if (!existsSync(join(folder, 'conda-meta'))) return [folder];
  return [folder, join(folder, 'Library', 'bin'), join(folder, 'Scripts')];
}
