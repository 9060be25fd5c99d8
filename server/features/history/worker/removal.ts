import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { WorkerContext } from '../../../base/store/worker-context.ts';
import { UNFINISHED } from './filters.ts';
import { needsRewriting, rewriteIndex, startQuickDeletions } from './index-rewriting.ts';
import { removeFromIndex } from './indexing.ts';
import { outputFolderIn } from './previews.ts';

export interface PruneRequest {
  /** The newest this many stay. */
  keep?: number;
  /** Only runs from before this time go. */
  olderThan?: number;
  /** Runs of other kinds are neither counted nor deleted. */
  kind?: string;
  includeTagged: boolean;
  scrub: boolean;
}

/** Wiping each entry from the index is slow. Beyond this many, it is quicker to rewrite the index. */
const WIPED_ONE_BY_ONE = 1000;

/** One removal at a time, since each sets how the index deletes. */
let removing: Promise<unknown> = Promise.resolve();

function remove(context: WorkerContext, ids: number[]): Promise<void> {
  const removed = removing.then(() => removeNow(context, ids));
  removing = removed.catch(() => {});
  return removed;
}

async function removeNow(context: WorkerContext, ids: number[]): Promise<void> {
  const outputs = outputFolderIn(context.home);
  const doomed = new Set(ids);
  for (const folder of new Set(ids.map((id) => outputs.folderOf(id)))) {
    for (const name of await readdir(folder).catch(() => []))
      if (doomed.has(Number.parseInt(name, 10))) await rm(join(folder, name), { force: true });
  }
  if (ids.length > WIPED_ONE_BY_ONE) startQuickDeletions(context);
  const remaining = doomed.values();
  await context.writeInBursts(() => {
    const id = remaining.next().value;
    if (id === undefined) return false;
    removeFromIndex(context, id);
    context.sql('DELETE FROM run_tags WHERE run = ?').run(id);
    context.sql('DELETE FROM runs WHERE id = ?').run(id);
    return true;
  });
  if (needsRewriting(context)) await rewriteIndex(context);
}

export async function forgetHistory(context: WorkerContext, ids: number[]): Promise<void> {
  await remove(context, ids);
  context.scrub();
}

export async function pruneHistory(
  context: WorkerContext,
  { keep = 0, olderThan = Infinity, kind, includeTagged, scrub }: PruneRequest,
): Promise<{ deleted: number; kept: number }> {
  const [ofKind, ...kinds] = kind === undefined ? [''] : ['WHERE kind = ?', kind];
  const count = (): number =>
    context
      .sql<number>(`SELECT count(*) FROM runs ${ofKind}`)
      .pluck()
      .get(...kinds) ?? 0;
  const total = count();
  if (total <= keep) return { deleted: 0, kept: total };
  const ids = context
    .sql<number>(
      `SELECT id FROM (SELECT id, status, created_at FROM runs ${ofKind} ORDER BY id LIMIT ?)
       WHERE created_at < ? AND NOT ${UNFINISHED} AND (? OR id NOT IN (SELECT run FROM run_tags))`,
    )
    .pluck()
    .all(...kinds, total - keep, olderThan, Number(includeTagged));
  await remove(context, ids);
  if (scrub && ids.length) context.scrub();
  return { deleted: ids.length, kept: count() };
}
