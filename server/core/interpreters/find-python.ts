import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { isFolder } from '../../base/platform/files.ts';
import { resolveUserPath } from '../../base/platform/paths.ts';
import { programAt, programsOnPath } from '../../base/platform/which.ts';
import type { Environment } from '../../protocol/caller.ts';
import { DeckError } from '../../protocol/errors.ts';
import { contentOf, entriesOf, INSIDE_ENVIRONMENT, pythonIn } from './layout.ts';

/** These open an installer or the Store instead of running Python. */
function isStub(path: string): boolean {
  if (process.platform === 'darwin' && path === '/usr/bin/python3') {
    return (
      !existsSync('/Library/Developer/CommandLineTools/usr/bin/python3') &&
      !existsSync('/Applications/Xcode.app')
    );
  }
  // A Python from the Store has a folder of its own beside its aliases.
  const aliases = /^(.*[\\/]Microsoft[\\/]WindowsApps)[\\/][^\\/]+$/i.exec(path)?.[1];
  return (
    !!aliases && !entriesOf(aliases).some((entry) => /^PythonSoftwareFoundation\./i.test(basename(entry)))
  );
}

export function* pythonsOnPath(names: string[], env: Environment): Generator<string, undefined> {
  for (const name of names) for (const path of programsOnPath(name, env)) if (!isStub(path)) yield path;
}

/** The Python 3 of the highest version, among folders that are named after theirs. */
export function newestPythonIn(folders: string[]): string | undefined {
  const minorOf = (folder: string): number =>
    Number(/(?:(?:^|-)3\.|^Python3)(\d+)/.exec(basename(folder))?.[1]);
  return folders
    .filter((folder) => minorOf(folder) >= 0)
    .sort((a, b) => minorOf(b) - minorOf(a) || b.localeCompare(a, 'en', { numeric: true }))
    .map(pythonIn)
    .find(Boolean);
}

/** Where python.org's installers put Python on Windows. By default they leave it off the PATH. */
export function windowsInstallations({ LOCALAPPDATA, PROGRAMFILES }: Environment): string[] {
  const own = LOCALAPPDATA ? [join(LOCALAPPDATA, 'Programs', 'Python'), join(LOCALAPPDATA, 'Python')] : [];
  return [...own, ...(PROGRAMFILES ? [PROGRAMFILES] : [])]
    .flatMap(entriesOf)
    .filter((folder) => /^(Python|pythoncore-)\d/.test(basename(folder)));
}

export function condaFolders(env: Environment): string[] {
  const registry = join(homedir(), '.conda', 'environments.txt');
  const names = ['miniconda3', 'anaconda3', 'miniforge3', 'mambaforge', 'micromamba', '.conda'];
  const parents = [homedir(), env.LOCALAPPDATA ?? [], env.PROGRAMDATA ?? []].flat();
  const roots = [
    env.MAMBA_ROOT_PREFIX,
    env.CONDA_PREFIX,
    ...names.flatMap((name) => parents.map((parent) => join(parent, name))),
  ];
  return [
    ...contentOf(registry).split(/\r?\n/).filter(Boolean),
    ...roots.flatMap((root) => (root ? [root, ...entriesOf(join(root, 'envs'))] : [])),
  ];
}

export function uvInstallations(env: Environment): string[] {
  const data = env.APPDATA ?? env.XDG_DATA_HOME ?? join(homedir(), '.local', 'share');
  return entriesOf(env.UV_PYTHON_INSTALL_DIR ?? join(data, 'uv', 'python'));
}

export function pyenvInstallations(env: Environment): string[] {
  const pyenv = env.PYENV_ROOT ?? join(homedir(), '.pyenv');
  return [join(pyenv, 'versions'), join(pyenv, 'pyenv-win', 'versions')].flatMap(entriesOf);
}

/** The best Python that is not on the PATH. conda's own comes before its environments, which are for projects. */
export function installedPython(env: Environment): string | undefined {
  const isRoot = (folder: string): boolean => isFolder(join(folder, 'condabin'));
  return (
    newestPythonIn(windowsInstallations(env)) ??
    condaFolders(env).filter(isRoot).map(pythonIn).find(Boolean) ??
    newestPythonIn([...uvInstallations(env), ...pyenvInstallations(env)])
  );
}

/** `chosen` may be a program's path, an environment's folder, or a name on the PATH. */
export function findPython(chosen: string, cwd: string, env: Environment): string {
  const path = resolveUserPath(chosen, cwd);
  const tried = isFolder(path) ? INSIDE_ENVIRONMENT.map((inside) => join(path, inside)) : [path];
  const isName = basename(chosen) === chosen;
  const found =
    tried.map((each) => programAt(each, env)).find((each) => each && !isStub(each)) ??
    (isName ? pythonsOnPath([chosen], env).next().value : undefined);
  if (found) return found;
  throw new DeckError(
    'not_found',
    `The interpreter "${chosen}" was not found: it does not exist, or is not a program. Tried ${tried.join(', ')}${isName ? ' and the PATH' : ''}. Give the path of a Python program or of a venv's folder; list_environments shows those here.`,
  );
}
