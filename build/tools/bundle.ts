import { globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { BuildOptions } from 'esbuild';
import { bundleCharts } from './charts.ts';
import { bundleChatView } from './chat-view.ts';
import { findElectron } from './electron.ts';
import { packGrammars } from './grammars.ts';
import { bundleNodeKernel } from './node-kernel.ts';
import { ROOT } from './run.ts';

/** A CommonJS package that is bundled into an ES module still calls these. */
const COMMON_JS =
  "import{createRequire as __createRequire}from'node:module';globalThis.require??=__createRequire(import.meta.url);globalThis.__dirname??=import.meta.dirname;";

/** One CommonJS file each, which starts sooner than many ES modules. A sandboxed preload has no other choice. */
const SINGLE_FILES = {
  cli: 'server/doors/cli/main.ts',
  commands: 'server/doors/cli/commands-main.ts',
  serve: 'server/doors/cli/serve.ts',
  hub: 'server/doors/host/hub-main.ts',
  desktop: 'electron/main.ts',
  preload: 'electron/preload.ts',
};

/** V8 holds a whole source at two bytes a character if one needs that, and esbuild leaves patterns unescaped. */
function escapeToAscii(path: string): void {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeFileSync(path, readFileSync(path, 'utf8').replace(/[\u0080-\uffff]/g, escaped));
}

/** Bundles the single files, and each helper `NAME.entry.ts` or `NAME.worker.ts` as dist/server/NAME.js. */
export async function bundleServer(): Promise<void> {
  const { build } = await import('esbuild');
  const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const helpers = globSync('server/**/*.{entry,worker}.ts', { cwd: ROOT });
  const shared = {
    absWorkingDir: ROOT,
    outdir: join(ROOT, 'dist', 'server'),
    bundle: true,
    platform: 'node',
    target: 'node22',
    mainFields: ['module', 'main'],
    // Any other package is bundled, so an installation holds only the parts of it that are used.
    external: ['electron', ...Object.keys(manifest.dependencies)],
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 500,
    sourcemap: 'linked',
    sourcesContent: false,
    logLevel: 'warning',
  } satisfies BuildOptions;
  rmSync(shared.outdir, { recursive: true, force: true });
  await build({
    ...shared,
    entryPoints: SINGLE_FILES,
    outExtension: { '.js': '.cjs' },
    define: { 'import.meta.dirname': '__dirname' },
  });
  escapeToAscii(join(shared.outdir, 'hub.cjs'));
  await build({
    ...shared,
    entryPoints: helpers.map((path) => ({ in: path, out: basename(path).split('.')[0] as string })),
    format: 'esm',
    splitting: true,
    banner: { js: COMMON_JS },
  });
  await bundleNodeKernel();
  await bundleCharts();
  await bundleChatView();
  packGrammars();
  writeFileSync(join(ROOT, 'dist', 'electron.json'), JSON.stringify({ binary: findElectron() }));
}

export async function bundlePanel(): Promise<void> {
  const { build } = await import('vite');
  await build({ configFile: join(ROOT, 'vite.config.ts') });
}

export async function bundleAll(): Promise<void> {
  await bundleServer();
  await bundlePanel();
}
