// Which folders are projects, and which of their parts are not the user's own work.
import { readdir } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join, relative, sep } from 'node:path';
import { realPath } from '../../base/platform/confinement.ts';
import { isInside } from '../../base/platform/paths.ts';
import { forEachOf, stateOf } from './states.ts';

const names = (list: string): Set<string> => new Set(list.split(' '));

const VERSION_CONTROL = names('.git .hg .svn .jj');
const GENERATED = names(
  'node_modules bower_components .venv venv site-packages .tox .nox .gradle .next .nuxt .terraform',
);
/** Tools fill these, and people keep their own work in them too. */
const OUTPUT = names('build dist target');
const MOST_OUTPUT_ENTRIES = 500;
const MOST_OUTPUT_BYTES = 100e6;
/** A folder that holds one of these is an environment or a cache, whatever it is called. */
const GENERATED_MARKS = names('pyvenv.cfg conda-meta CACHEDIR.TAG');
const NOISE = names('__pycache__ .mypy_cache .pytest_cache .ruff_cache .ipynb_checkpoints .DS_Store');
const CACHES = ['.cache', '.matplotlib', '.ipython', '.npm', '.duckdb', 'Library/Caches'];

let shared: { home: string; temporary: string } | undefined;

function sharedFolders(): { home: string; temporary: string } {
  shared ??= { home: realPath(homedir()), temporary: realPath(tmpdir()) };
  return shared;
}

export function isProject(folder: string, dataFolder: string): boolean {
  const { home, temporary } = sharedFolders();
  const isShared = dirname(folder) === folder || folder === temporary;
  return !isShared && !isInside(home, folder) && !isInside(folder, dataFolder);
}

/** Where queries keep converted copies of files. */
const OWN_SCRATCH = 'repldeck-tables-';

export const isNoise = (path: string): boolean =>
  path.split(sep).some((name) => NOISE.has(name) || name.startsWith(OWN_SCRATCH));
export const isVersionControl = (path: string): boolean => VERSION_CONTROL.has(basename(path));
export const isInVersionControl = (path: string): boolean =>
  dirname(path)
    .split(sep)
    .some((name) => VERSION_CONTROL.has(name));

export const isInCache = (path: string): boolean =>
  CACHES.some((name) => isInside(path, join(sharedFolders().home, name)));

export const WHY_SKIPPED = {
  versionControl: "version control's own folder",
  generated: 'a dependency or build folder',
  largeOutput: 'a large build folder',
};

/** Why a project's folder is not looked into, judged by its name and by the names in it. */
export function whySkipped(path: string, children: string[] = []): string | undefined {
  if (isVersionControl(path)) return WHY_SKIPPED.versionControl;
  const isGenerated = GENERATED.has(basename(path)) || children.some((name) => GENERATED_MARKS.has(name));
  return isGenerated ? WHY_SKIPPED.generated : undefined;
}

/** The outermost build folder of a project that a path is, or is in. */
export function outputFolderOf(path: string, root: string): string | undefined {
  const parts = isInside(path, root) ? relative(root, path).split(sep) : [];
  const depth = parts.findIndex((name) => OUTPUT.has(name)) + 1;
  return depth ? join(root, ...parts.slice(0, depth)) : undefined;
}

/** It stops counting at the limit. */
export async function isLargeOutput(folder: string): Promise<boolean> {
  const paths = [folder];
  let bytes = 0;
  const isLarge = (): boolean => paths.length > MOST_OUTPUT_ENTRIES + 1 || bytes > MOST_OUTPUT_BYTES;
  await forEachOf(paths, async (path) => {
    const state = isLarge() ? undefined : await stateOf(path);
    bytes += state?.size ?? 0;
    const children = state?.kind === 'folder' ? await readdir(path).catch(() => []) : [];
    for (const name of children.slice(0, MOST_OUTPUT_ENTRIES + 1)) paths.push(join(path, name));
  });
  return isLarge();
}

export function realOrAsGiven(path: string): string {
  try {
    return realPath(path);
  } catch {
    return path;
  }
}
