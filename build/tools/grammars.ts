import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { PACKED_GRAMMARS } from '../../server/protocol/grammars.ts';
import { ROOT } from './run.ts';

const SYSTEMS: Record<string, string> = { Linux: 'linux', macOS: 'darwin', Windows: 'win32' };

/** The parsers of code search, for every system. Their packages take 95 MB, and these files take 5. */
export function packGrammars(): void {
  const folder = join(ROOT, 'dist', 'grammars');
  mkdirSync(folder, { recursive: true });
  for (const language of PACKED_GRAMMARS) {
    const builds = join(ROOT, 'node_modules', '@ast-grep', `lang-${language}`, 'prebuilds');
    for (const build of readdirSync(builds)) {
      const [, system = '', processor = ''] = build.split('-');
      const library = join(builds, build, 'parser.so');
      const packed = join(folder, `${language}-${SYSTEMS[system]}-${processor.toLowerCase()}.gz`);
      if (!existsSync(packed) || statSync(packed).mtimeMs < statSync(library).birthtimeMs)
        writeFileSync(packed, gzipSync(readFileSync(library)));
    }
  }
}
