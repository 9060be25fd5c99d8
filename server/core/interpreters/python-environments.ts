// Chooses a session's Python, and keeps the managed environments: one venv over each Python that is used.

import { createHash } from 'node:crypto';
import { lstatSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { capture } from '../../base/platform/capture.ts';
import { isProgram, writeFileAtomic } from '../../base/platform/files.ts';
import type { ProcessOwner } from '../../base/platform/process-tree.ts';
import type { Environment } from '../../protocol/caller.ts';
import { DeckError } from '../../protocol/errors.ts';
import { findPython, installedPython, newestPythonIn, pythonsOnPath } from './find-python.ts';
import {
  contentOf,
  entriesOf,
  isIsolated,
  isVenv,
  prefixOf,
  programFolders,
  projectPython,
  pythonIn,
  realProgram,
  withFirstOnPath,
} from './layout.ts';
import { isLegacy, type PythonFacts, probePython, type Runtime } from './probe.ts';

const VERSION_FILES = ['.python-version', '.tool-versions', 'mise.toml'];

function digest(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 12);
}

/** Changes whenever the program at this path may have become another Python. A shim goes by version files. */
function fingerprint({ interpreter, cwd, env }: Runtime): string {
  const real = realProgram(interpreter);
  if (basename(dirname(interpreter)) !== 'shims') return digest(interpreter, real, lstatSync(real).mtimeMs);
  const choices = [env.PYENV_VERSION, contentOf(join(interpreter, '..', '..', 'version'))];
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder)) {
    choices.push(...VERSION_FILES.map((name) => contentOf(join(folder, name))));
  }
  return digest(interpreter, choices.filter(Boolean));
}

export class PythonEnvironments {
  readonly managedFolder: string;
  /** Where install_python puts the Pythons that it fetches. */
  readonly fetchedFolder: string;
  private making: Promise<unknown> = Promise.resolve();

  constructor(
    home: string,
    private readonly processes: ProcessOwner,
  ) {
    this.managedFolder = join(home, 'environments');
    this.fetchedFolder = join(home, 'pythons');
  }

  isManaged(interpreter: string | undefined): boolean {
    return interpreter?.startsWith(this.managedFolder + sep) ?? false;
  }

  /** The chosen interpreter, else the project's venv, else the managed environment. */
  async resolve(chosen: string | undefined, cwd: string, env: Environment): Promise<Runtime> {
    const interpreter = chosen
      ? findPython(chosen, cwd, env)
      : (projectPython(cwd) ?? (await this.managed({ interpreter: this.base(env), cwd, env })));
    return { interpreter, cwd, env: this.activate(interpreter, env) };
  }

  /** The machine's own Python. */
  base(env: Environment): string {
    const found =
      pythonsOnPath(['python3', 'python'], env).next().value ??
      installedPython(env) ??
      newestPythonIn(entriesOf(this.fetchedFolder));
    if (found) return found;
    throw new DeckError(
      'unavailable',
      `No Python was found. Tried python3 and python on this PATH: ${env.PATH}. The install_python tool fetches one with uv or conda. Or install Python 3.8 or later from python.org, or give create_session the path of one as "interpreter".`,
    );
  }

  /** So that `python` and installed commands mean the same in a child process as in the session. */
  private activate(interpreter: string, env: Environment): Environment {
    if (!isIsolated(interpreter)) return env;
    const prefix = prefixOf(interpreter);
    // Project tools such as Poetry would take over a managed environment that was announced to them.
    const announced: Environment =
      isVenv(prefix) && !this.isManaged(interpreter) ? { VIRTUAL_ENV: prefix } : {};
    return { ...withFirstOnPath(env, ...programFolders(interpreter)), ...announced };
  }

  /** Starts no program once this Python has been seen. */
  private async managed(base: Runtime): Promise<string> {
    if (this.isManaged(base.interpreter)) return base.interpreter;
    const pointer = join(this.managedFolder, 'made-from', fingerprint(base));
    const known = (): string | undefined => [contentOf(pointer)].find(isProgram);
    const make = async (): Promise<string> => {
      const interpreter = await this.make(base);
      writeFileAtomic(pointer, interpreter);
      return interpreter;
    };
    const found = known();
    if (found) return found;
    // Without a venv module or room on the disk, a session still works; it only cannot install.
    const made = this.making.then(() => known() ?? make()).catch(() => base.interpreter);
    this.making = made;
    return made;
  }

  /** An environment like the managed one, in a folder of the caller's. */
  async makeLikeManaged(folder: string, cwd: string, env: Environment): Promise<void> {
    await this.make({ interpreter: this.base(env), cwd, env }, folder);
  }

  private async make(base: Runtime, chosenFolder?: string): Promise<string> {
    const facts = await probePython(this.processes, base);
    if (isLegacy(facts.version)) return facts.executable;
    const minor = facts.version.split('.').slice(0, 2).join('.');
    const folder = chosenFolder ?? join(this.managedFolder, `python-${minor}-${digest(facts.prefix)}`);
    if (!pythonIn(folder)) {
      // Links to a Python that has since moved. The installed packages stay.
      for (const link of entriesOf(join(folder, 'bin'))) if (/python[\d.]*$/.test(link)) rmSync(link);
      const args = ['-I', '-m', 'venv', '--without-pip', ...(facts.isVenv ? [] : ['--system-site-packages'])];
      await capture(this.processes, { command: facts.executable, args: [...args, folder], env: base.env });
    }
    if (facts.isVenv) this.inheritPackages(folder, minor, facts);
    return pythonIn(folder) ?? base.interpreter;
  }

  /** --system-site-packages would skip a parent venv and go to the Python beneath it. */
  private inheritPackages(folder: string, minor: string, { siteFolders }: PythonFacts): void {
    const lib =
      entriesOf(join(folder, 'lib')).find((path) => basename(path).startsWith(`python${minor}`)) ??
      join(folder, 'Lib');
    const lines = siteFolders.map(
      (path) =>
        `import site; site.addsitedir(bytes.fromhex("${Buffer.from(path).toString('hex')}").decode())\n`,
    );
    writeFileSync(join(lib, 'site-packages', 'repldeck-base.pth'), lines.join(''));
  }
}
