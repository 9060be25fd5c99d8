// Everything that a kernel can be asked besides running source. Each driver reports which of these it can do.
// Arguments travel as data, never as source.

import type { Parcel } from '../../protocol/payload.ts';
import type { MimeBundle } from '../../protocol/runs.ts';
import type { Completions, ValueDetail, Variable } from '../../protocol/sessions.ts';
import type {
  ColumnProfile,
  Exported,
  ExportRequest,
  GridPage,
  GridRequest,
  Members,
  PageRequest,
  Signature,
  ValuePath,
} from '../../protocol/values.ts';

type Nothing = Record<string, never>;

/** Equal for equal values in any process. A value that cannot be compared has none. */
export type Digests = Record<string, Digest>;

interface Digest {
  exact?: string;
  rounded?: string;
  text?: string | null;
  /** A package whose object it holds. That may keep a time or an id inside, and so differ between equal runs. */
  library?: string | null;
}

export interface KernelCalls {
  'variables.list': (given: Nothing) => Variable[];
  /** With the names that start with one underscore. */
  'variables.list_private': (given: Nothing) => Variable[];
  'variables.detail': (given: { expression: string }) => ValueDetail;
  'variables.remove': (given: { names: string[] }) => void;
  'variables.members': (given: { path: ValuePath }) => Members;
  /** A variable as a cell's last value would be shown. */
  'variables.display': (given: { name: string }) => MimeBundle;

  'code.complete': (given: { before: string }) => Completions;
  /** Whether it is ready to run, mistakes and all, or its writer has more to type. */
  'code.is_complete': (given: { code: string }) => boolean;
  'code.signature': (given: { name: string }) => Signature | null;

  'grid.page': (given: PageRequest) => GridPage;
  'grid.profile': (given: GridRequest & { column: string }) => ColumnProfile;
  'grid.export': (given: ExportRequest) => Exported;

  'exchange.bind': (given: { name: string; parcel: Parcel }) => object;
  'exchange.export': (given: { name: string }) => string;
  'cell_values.give': (given: { values: string; argv: string[] | null; returns: string | null }) => void;
  'cell_values.take': (given: { returns: string | null; max_chars: number }) => string;

  'data.run_step': (given: { step: string; options: object; text?: string }) => unknown;
  'data.complete_sql': (given: { before: string; after: string }) => Completions;

  /** The next page of a variable's texts, each with the name that it stands under. An empty one is the last. */
  'handover.texts': (given: {
    name: string;
    code: string;
    is_first: boolean;
  }) => [name: string, text: string][];
  /** Writes data files that start with `prefix`, and gives the source that binds the names from them. */
  'handover.write_values': (given: {
    names: string[];
    together: string[];
    prefix: string;
    code: string;
    marks: [secret: string, mark: string][];
  }) => {
    code: string;
    failed: Record<string, string>;
  };
  'handover.digests': (given: { names: string[] }) => Digests;

  'folder.enter': (given: { path: string }) => void;
  'packages.refresh': (given: Nothing) => void;
}

export type CallName = keyof KernelCalls;
export type ArgumentsOf<Name extends CallName> = Parameters<KernelCalls[Name]>[0];
export type AnswerOf<Name extends CallName> = ReturnType<KernelCalls[Name]>;

/** One of them, with its arguments. */
export type KernelCall = { [Name in CallName]: { target: Name; arguments: ArgumentsOf<Name> } }[CallName];
