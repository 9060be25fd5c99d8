// The parsers that ast-grep does not hold itself. They ship compressed, and are unpacked when first needed.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { registerDynamicLanguage } from '@ast-grep/napi';
import { writeFileAtomic } from '../../../base/platform/files.ts';
import { GRAMMARS } from '../../../base/platform/installation.ts';
import { DeckError } from '../../../protocol/errors.ts';
import { PACKED_GRAMMARS } from '../../../protocol/grammars.ts';

let registered = false;

export const grammarOf = (name: string): string => `${name}-grammar`;

function unpack(name: string, folder: string): string {
  const system = `${process.platform}-${process.arch}`;
  const source = join(GRAMMARS, `${name}-${system}.gz`);
  if (!existsSync(source))
    throw new DeckError(
      'unavailable',
      `Code search has no parsers for ${system}. Use rg or grep in a shell.`,
    );
  const packed = readFileSync(source);
  const library = join(
    folder,
    `${name}-${createHash('sha256').update(packed).digest('hex').slice(0, 12)}.so`,
  );
  if (!existsSync(library)) writeFileAtomic(library, gunzipSync(packed));
  return library;
}

/** ast-grep accepts one registration in a process. */
export function registerGrammars(dataFolder: string): void {
  if (registered) return;
  const folder = join(dataFolder, 'grammars');
  const entries = PACKED_GRAMMARS.map((name) => [
    grammarOf(name),
    { libraryPath: unpack(name, folder), languageSymbol: `tree_sitter_${name}`, extensions: [] },
  ]);
  registerDynamicLanguage(Object.fromEntries(entries));
  registered = true;
}
