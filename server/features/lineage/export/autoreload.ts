// Where a session under %autoreload took in the edits of its modules.
import { basename } from 'node:path';
import { nameList } from '../../../core/checkpoints/wording.ts';
import { type FileRead, hasSameContent } from '../../../protocol/files.ts';
import { whatBecameOf } from '../staleness.ts';
import type { Step } from '../steps.ts';

const SWITCH = /^\s*%autoreload\b[ \t]*(\w*)/gm;

export class Autoreload {
  /** Each module's file, as the export will have loaded it. */
  private readonly loaded = new Map<string, FileRead>();
  private readonly reloaded = new Set<string>();
  private readonly switches: { run: number; isOn: boolean }[];

  constructor(line: Step[]) {
    this.switches = line.flatMap(({ id, info }) =>
      [...info.code.matchAll(SWITCH)].map(([, mode = '']) => ({ run: id, isOn: !/^(0|off)$/.test(mode) })),
    );
  }

  /** The lines that must come before a step. Call it for each that is run, in order. */
  before({ id, effects }: Step): string[] {
    const isOn = this.switches.findLast(({ run }) => run < id)?.isOn;
    return (effects.files?.read ?? []).flatMap((file) => {
      if (!file.stamp || !file.path.endsWith('.py')) return [];
      const loaded = this.loaded.get(file.path);
      if (!loaded || isOn) this.loaded.set(file.path, file);
      if (!loaded || !isOn || hasSameContent(loaded, file)) return [];
      this.reloaded.add(file.path);
      return `_reload(${JSON.stringify(file.path)})`;
    });
  }

  async notes(): Promise<string[]> {
    const edited = new Set(this.reloaded);
    for (const file of this.switches.length ? this.loaded.values() : [])
      if (await whatBecameOf(file)) edited.add(file.path);
    const names = nameList([...edited].map((path) => basename(path)));
    return names
      ? [
          `${names} changed under %autoreload. The export reloads a module only before a step that is seen to use it, so values may differ.`,
        ]
      : [];
  }
}
