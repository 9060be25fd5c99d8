// How an export is spelled in one language.
import type { Endangered } from '../deletions.ts';
import type { Step } from '../steps.ts';

/** With this variable of the environment, a script puts back every file that it deleted, and sets none aside. */
export const PUT_BACK_ALL = 'PUT_BACK_DELETED_FILES';

export interface CommandCall {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  stdin: string;
}

/** What must be on disk before a step. `kept` names a data file; with none, there must be nothing at the path. */
export interface FileSetup {
  path: string;
  kept?: string;
  isFolder?: boolean;
  /** The export only reads it, so what was there goes back at the end. */
  isBorrowed?: boolean;
}

export interface CellUse {
  step: Step;
  /** A later cell reads its result as `_`. */
  givesResult: boolean;
  isNotebook: boolean;
}

export interface Surroundings {
  /** The folder of the first step, relative to the export if that is inside it. */
  folder: string;
  dataFolder: string;
  isNotebook: boolean;
  packages: string[];
  version?: string;
  /** The session's own variables of the environment. */
  env: Record<string, string>;
  /** Where a Node session keeps its packages. */
  packageFolder?: string;
  /** All the names that the steps bind. */
  names: string[];
  usesOwnModules: boolean;
  endangered?: Endangered;
}

export interface Dialect {
  comment(text: string): string;
  /** A cell's source as a part of a program. */
  cell(code: string, use: CellUse): string | Promise<string>;
  /** Lets the program go on if this fails. */
  tolerating(code: string, use: CellUse): string | Promise<string>;
  given(values: Record<string, unknown>, argv?: string[]): string;
  command(call: CommandCall): string;
  enter(folder: string): string;
  setUp(file: FileSetup): string;
  /** Matches comments, and captures string literals. */
  literals: RegExp;
  /** A literal, with its first mask replaced by a variable of the environment. */
  unmasked(literal: string, variable: string): string;
  /** What goes before and after the steps' source. */
  frame(body: string, around: Surroundings): { header: string; prologue: string; epilogue: string };
}

export const commented = (text: string, mark: string): string =>
  text.replace(/^/gm, `${mark} `).replace(/ +$/gm, '');

/** The sources of the helpers that some code calls, and of those that they call. */
export function helpersFor(code: string, helpers: Record<string, string>): string[] {
  const used = new Set<string>();
  const visit = (text: string): void => {
    for (const [name, source] of Object.entries(helpers)) {
      if (used.has(name) || !new RegExp(`(?<![\\w.])${name}\\(`).test(text)) continue;
      used.add(name);
      visit(source);
    }
  };
  visit(code);
  return Object.entries(helpers).flatMap(([name, source]) => (used.has(name) ? source : []));
}
