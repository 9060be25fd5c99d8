// Clears the text index of deleted words after many deletions at once, without holding the database for long.
//
// A quick deletion only adds a marker that repeats the word. FTS5 drops the markers in a merge whose output is on
// the highest of its levels. A merge of everything goes there if the segments start on different levels. If they
// are all on one, as when a large deletion has drawn the older ones down, it goes only one level up, and leaves a
// single segment, markers and all, that neither `merge` nor `optimize` touches again.
import type { WorkerContext } from '../../../base/store/worker-context.ts';

const MERGED_PAGES = 50;
/** Several pages of words. A new segment draws to its own level only those that are no larger. */
const PADDING = Array.from({ length: 2000 }, (_, count) => `padding${count}`).join(' ');

function command(context: WorkerContext, name: string, value: number): void {
  context.sql('INSERT INTO run_search (run_search, rank) VALUES (?, ?)').run(name, BigInt(value));
}

/** From now on, deletions leave their words in the index until `rewriteIndex`. */
export const startQuickDeletions = (context: WorkerContext): void => command(context, 'secure-delete', 0);

/** True too if the hub stopped between those two. */
export const needsRewriting = (context: WorkerContext): boolean =>
  !context.sql("SELECT v FROM run_search_config WHERE k = 'secure-delete'").pluck().get();

/** Adds new segments that cancel each other out. No run has the id 0. */
function addSegments(context: WorkerContext, text: string): void {
  const write = context.sql('INSERT INTO run_search (run_search, rowid, code) VALUES (?, 0, ?)');
  for (const action of [null, 'delete']) write.run(action, text);
}

async function mergeAll(context: WorkerContext, prepare: () => void): Promise<void> {
  const changes = (): number => context.sql<number>('SELECT total_changes()').pluck().get() ?? 0;
  let isStarted = false;
  await context.writeInBursts(() => {
    if (!isStarted) prepare();
    const before = changes();
    // A negative amount starts a merge of everything. A step that changes fewer than two rows found no work.
    command(context, 'merge', isStarted ? MERGED_PAGES : -MERGED_PAGES);
    isStarted = true;
    return changes() - before >= 2;
  });
}

export async function rewriteIndex(context: WorkerContext): Promise<void> {
  // By default, two or three segments of new runs would make a step pass over the unfinished merge.
  command(context, 'usermerge', 2);
  // This leaves either no marker, or one segment that is too large to be drawn down by the small ones below.
  await mergeAll(context, () => addSegments(context, PADDING));
  await mergeAll(context, () => {
    addSegments(context, 'padding');
    command(context, 'secure-delete', 1);
  });
}
