import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, run } from './run.ts';

interface Lockfile {
  packages: Record<string, { version?: string; optional?: boolean }>;
}

/** What only checks, tests or packages the product. */
const NOT_FOR_BUILDING =
  /^(@biomejs\/|@types\/|@modelcontextprotocol\/(conformance|server-.*)$|(axe-core|dependency-cruiser|electron|electron-builder|fast-check|playwright-core|typescript|vitest)$)/;

const readLockfile = (path: string): Lockfile => JSON.parse(readFileSync(join(ROOT, path), 'utf8'));

/** Installs the npm packages unless node_modules already matches the lockfile. */
export function ensurePackages(): void {
  if (!isCurrent()) install();
}

/** For a clone that is thrown away once it is built: only the packages that a build reads, at their locked versions. */
export function ensureBuildPackages(): void {
  if (isCurrent()) return;
  const path = join(ROOT, 'package.json');
  const text = readFileSync(path, 'utf8');
  const manifest = JSON.parse(text);
  // The server loads these only when it runs.
  for (const name in manifest.dependencies)
    if (!manifest.bundleDependencies.includes(name)) delete manifest.dependencies[name];
  for (const name in manifest.devDependencies)
    if (NOT_FOR_BUILDING.test(name)) delete manifest.devDependencies[name];
  // npm has no option that leaves out chosen packages.
  writeFileSync(path, JSON.stringify(manifest));
  try {
    install();
  } finally {
    writeFileSync(path, text);
  }
}

function isCurrent(): boolean {
  const record = 'node_modules/.package-lock.json';
  const installed = existsSync(join(ROOT, record)) ? readLockfile(record).packages : {};
  return Object.entries(readLockfile('package-lock.json').packages).every(
    ([path, wanted]) => path === '' || wanted.optional || installed[path]?.version === wanted.version,
  );
}

function install(): void {
  console.error('Installing the npm packages. This takes a minute or two, once.');
  // Every native module ships its binary in its package, so no install script is needed.
  // A global install from git builds here too, and passes its own settings down.
  run('npm', [
    'ci',
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--prefer-offline',
    '--no-global',
    '--prefix',
    ROOT,
  ]);
}
