// npm's `prepare`: builds, in a checkout or in the clone that an install from git makes.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { bundleAll } from './tools/bundle.ts';
import { ensureBuildPackages, ensurePackages } from './tools/packages.ts';
import { ROOT, script, WINDOWS } from './tools/run.ts';

/**
 * For a global install from git, npm prepares its clone with a second global install. That one replaces our folder
 * with a link to the clone, which is about to be deleted. Nothing is in the folder yet, because package.json
 * bundles one dependency, and npm unpacks such a package before any other.
 */
function mendGlobalFolder(): void {
  const folder = join(
    process.env.npm_config_global_prefix ?? '',
    WINDOWS ? '' : 'lib',
    'node_modules/repldeck',
  );
  const isLink = lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink() && existsSync(folder);
  if (!isLink || realpathSync(folder) !== realpathSync(ROOT)) return;
  unlinkSync(folder);
  mkdirSync(folder);
}

await script(async () => {
  if (/_cacache.tmp.git-clone/.test(ROOT)) {
    mendGlobalFolder();
    // npm prepares a clone twice.
    if (existsSync(join(ROOT, 'dist', 'panel'))) return;
    ensureBuildPackages();
  } else {
    ensurePackages();
  }
  await bundleAll();
});
