// What a run had done to files when the hub was killed.
import { type FileEffects, isSameState } from '../../protocol/files.ts';
import { realOrAsGiven } from './places.ts';
import { stateAtOnce } from './states.ts';
import { changesText } from './wording.ts';

/** A run's record has this doubt until the run ends. */
export const CUT_OFF = 'ReplDeck stopped during that run, so what it left is not known';
const MOST_CHECKED = 5000;

export function cutOffNote(
  run: number,
  effects: FileEffects | undefined,
  folder: string,
): string | undefined {
  if (effects?.doubt !== CUT_OFF) return undefined;
  const changes = (effects.changed ?? [])
    .slice(0, MOST_CHECKED)
    .map((change) => ({ ...change, after: stateAtOnce(change.path) }))
    .filter(({ before, after }) => !isSameState(before, after));
  if (changes.length === 0) return undefined;
  return `ReplDeck stopped during run ${run}, which ${changesText(changes, realOrAsGiven(folder))}, and may have changed more. restore_files(run=${run}, force=true) takes that back.`;
}
