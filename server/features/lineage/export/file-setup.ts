// Works out which files an export must put in place, for its steps to find them as the session did.
import { isUtf8 } from 'node:buffer';
import { existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isInside } from '../../../base/platform/paths.ts';
import { decodeText } from '../../../base/platform/text-files.ts';
import { hashedStateOf } from '../../../core/files/states.ts';
import { shownPath } from '../../../core/files/wording.ts';
import { maskedCopy } from '../../../core/kernels/node/runtime/handover/texts.ts';
import { type FileRead, type FileState, hasSameContent } from '../../../protocol/files.ts';
import type { Hub } from '../needs.ts';
import { changedListings, whatBecameOf } from '../staleness.ts';
import type { Step } from '../steps.ts';
import { DataSecrets } from './data-secrets.ts';
import type { FileSetup } from './dialect.ts';
import type { Secrets } from './secrets.ts';

const MOST_FILES = 300;
/** Near the longest text that Node can hold. */
const MOST_TEXT_BYTES = 500e6;
const SAMPLE_BYTES = 65_536;
/** Code that fails, or does something else, if its folder is there already. */
const NEEDS_NO_FOLDER =
  /\b(mkdir|makedirs)(Sync)?\b(?!.*(exist_ok|-p\b|recursive))|\b(rename(Sync)?|move|copytree|mv)\b/;

/** Enough of a text in any encoding to find a secret in. Nothing for a binary file. */
const asciiOfText = (bytes: Buffer): string =>
  decodeText(bytes.subarray(0, SAMPLE_BYTES)) ? bytes.toString('latin1').replaceAll('\0', '') : '';

export class FileSetups {
  readonly caveats: string[] = [];
  /** What the export's own steps have left at each path so far. */
  private readonly left = new Map<string, Pick<FileState, 'hash' | 'stamp'> | undefined>();
  private readonly changed: Set<string>;
  private count = 0;

  constructor(
    private readonly steps: Step[],
    private readonly dataFolder: string,
    private readonly folder: string,
    private readonly secrets: Secrets,
    private readonly hub: Hub,
  ) {
    this.changed = new Set(
      steps.flatMap(({ effects }) => effects.files?.changed?.map(({ path }) => path) ?? []),
    );
  }

  /** Call it for each step that is run, in order. */
  async before(step: Step): Promise<FileSetup[]> {
    const { read = [], changed = [] } = step.effects.files ?? {};
    const needed = new Map(read.map((file) => [file.path, file]));
    const setups: FileSetup[] = [];
    for (const { path, before, after } of changed) {
      if (before?.kind === 'file' && !after) needed.set(path, { ...before, path });
      else if (before?.kind === 'folder' && !after && !this.left.get(path))
        setups.push({ path, isFolder: true });
      else if (!before && after?.kind === 'folder' && (await this.mustClear(path, step)))
        setups.push({ path });
      const parent = dirname(path);
      if (after && !existsSync(parent) && !this.changed.has(parent))
        setups.push({ path: parent, isFolder: true });
    }
    for (const pattern of await changedListings(step, this.steps))
      this.caveats.push(
        `Other files match ${shownPath(pattern, this.folder)} than in run ${step.id}, so the values may differ.`,
      );
    for (const file of needed.values()) {
      const setup = await this.provide(file, step);
      if (setup) setups.push(setup);
    }
    for (const { path, after } of changed) this.left.set(path, after);
    return setups;
  }

  private async mustClear(folder: string, { info }: Step): Promise<boolean> {
    // A second set of files with new names, as in a Parquet data set, would be read beside the first.
    const isListed = this.steps.some(({ effects }) =>
      effects.files?.listed?.some(({ pattern }) => isInside(pattern, folder)),
    );
    if (!(isListed || NEEDS_NO_FOLDER.test(info.code)) || this.changed.has(dirname(folder))) return false;
    if (isInside(this.dataFolder, folder)) {
      this.caveats.push(
        `Run ${info.run} made the folder that the export is in, and will now find it there. If that matters, export to another folder.`,
      );
      return false;
    }
    const names = await readdir(folder, { recursive: true }).catch(() => []);
    return names.every((name) => this.changed.has(join(folder, name)));
  }

  private async provide(file: FileRead, step: Step): Promise<FileSetup | undefined> {
    const { path } = file;
    const { contents, ledger } = this.hub.files;
    const left = this.left.get(path);
    const isBorrowed = !this.changed.has(path);
    if (!file.stamp) {
      const isAbsent = this.left.has(path) ? !left : isBorrowed && !existsSync(path);
      this.left.set(path, undefined);
      return isAbsent ? undefined : { path, isBorrowed };
    }
    if (left && hasSameContent(left, file)) return undefined;
    const since = await whatBecameOf(file);
    if (isBorrowed && !since && !this.left.has(path)) return undefined;
    // New data from outside is what the script should read, and a run's own overwriting is not.
    const wasOurs =
      !isBorrowed ||
      this.left.has(path) ||
      ledger.writersOf(path, step.id, Number.MAX_SAFE_INTEGER).length > 0;
    const source = contents.has(file.hash) ? contents.pathOf(file.hash) : !since && path;
    const name = shownPath(path, this.folder);
    if (!wasOurs || !source || this.count >= MOST_FILES) {
      const fate = since === 'gone' ? 'is gone' : since ? 'has changed' : 'is changed by the export itself';
      this.caveats.push(`${name} ${fate} since run ${step.id} read it, so the values may differ.`);
      return undefined;
    }
    const { size, mode } = await stat(source);
    const bytes = size <= MOST_TEXT_BYTES ? await readFile(source) : undefined;
    const text = bytes && isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : '';
    const found = new DataSecrets(this.hub.runs.store.secrets.list());
    await found.read('', text || (bytes ? asciiOfText(bytes) : ''));
    const refusal =
      !text && found.all.length ? 'it holds a secret, and only UTF-8 can be masked' : found.refusal;
    if (refusal) {
      this.caveats.push(
        `${name} is not as run ${step.id} read it, so the values may differ. It was not copied, since ${refusal}.`,
      );
      return undefined;
    }
    const masked = maskedCopy(text, this.secrets.marksFor(found.all, step.id)) as string | undefined;
    const kept = `run-${step.id}-${++this.count}-${basename(path)}${masked ? '.masked' : ''}`;
    const copy = join(this.dataFolder, kept);
    await mkdir(this.dataFolder, { recursive: true });
    await (masked ? writeFile(copy, masked, { mode: mode | 0o600 }) : copyFile(source, copy));
    this.left.set(path, await hashedStateOf(source, contents.maxBytes));
    return { path, kept, isBorrowed };
  }
}
