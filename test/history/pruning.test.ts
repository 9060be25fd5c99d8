// The index's layout depends on how the writes fell into transactions, so these tests choose that themselves.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../server/base/store/database.ts';
import { WorkerContext } from '../../server/base/store/worker-context.ts';
import { addToIndex } from '../../server/features/history/worker/indexing.ts';
import { forgetHistory, pruneHistory } from '../../server/features/history/worker/removal.ts';
import { filesHolding } from '../support/stored.ts';

function history() {
  const home = mkdtempSync(join(tmpdir(), 'repldeck-pruning-'));
  openDatabase(home, () => {}).db.close();
  const context = new WorkerContext(home, new Int32Array(1));
  const { db } = context;
  onTestFinished(() => {
    db.close();
    rmSync(home, { recursive: true });
  });
  let last = 0;
  const add = db.transaction((count: number, time: number, code: (id: number) => string) => {
    for (const end = last + count; last < end; ) {
      context
        .sql(
          `INSERT INTO runs (id, kind, status, author, code, created_at) VALUES (?, 'shell', 'ok', 'a', ?, ?)`,
        )
        .run(++last, code(last), time);
      addToIndex(context, last, { stdout: '', stderr: '' }, true);
    }
  });
  const old = db.prepare('SELECT count(*) FROM runs WHERE created_at = 1').pluck();
  /** All the deleting is one transaction. Those that follow have that many steps, and `between` follows each. */
  const inBurstsOf = (steps: number, between = () => {}) => {
    context.writeInBursts = async (step) => {
      const length = old.get() || steps;
      const burst = db.transaction(() => Array.from({ length }).every(step));
      while (burst()) between();
    };
  };
  const prune = () => pruneHistory(context, { olderThan: 2, includeTagged: false, scrub: true });
  const expectOnly = (kept: number) => {
    expect(filesHolding(home, 'okapi')).toEqual([]);
    expect(db.prepare("SELECT count(*) FROM run_search('kept')").pluck().get()).toBe(kept);
    db.exec("INSERT INTO run_search (run_search, rank) VALUES ('integrity-check', 1)");
  };
  return { context, add, inBurstsOf, prune, expectOnly };
}

const doomed = (id: number) => `echo ${id}okapi`;

// Small writes give the index several levels, and the deletion is large enough to draw them all to one.
test.each([
  [0, 1500, 10],
  [9, 1500, 10],
  [5500, 6000, 20],
])('with %i entries kept, deleting %i at once leaves no word of them', async (kept, deleted, each) => {
  const { add, inBurstsOf, prune, expectOnly } = history();
  for (let count = 0; count < 9; count++) add(Math.floor((kept + count) / 9), 2, () => 'kept');
  for (let count = 0; count < deleted; count += each) add(each, 1, doomed);
  inBurstsOf(100);
  expect(await prune()).toEqual({ deleted, kept });
  expectOnly(kept);
});

test('nor does one of a large index, while new runs are being indexed', async () => {
  const { add, inBurstsOf, prune, expectOnly, context } = history();
  const long = (id: number) =>
    `kept ${Array.from({ length: 12 }, (_, at) => `${id * 7919}w${at}`).join(' ')}`;
  add(1100, 1, (id) => `z${id}okapi`);
  add(9000, 2, long);
  context.db.exec("INSERT INTO run_search (run_search) VALUES ('optimize')");
  let added = 0;
  let bursts = 0;
  inBurstsOf(1, () => {
    for (const _ of bursts++ && added < 40 ? [1, 2] : []) add(1, 2, () => `kept ${added++}`);
  });
  await prune();
  expect(added).toBeGreaterThan(0);
  expectOnly(9000 + added);
});

test('the next removal completes one that was cut off', async () => {
  const { add, inBurstsOf, prune, expectOnly, context } = history();
  add(1200, 1, doomed);
  add(5, 2, () => 'kept');
  inBurstsOf(1, () => {
    throw new Error('killed');
  });
  await expect(prune()).rejects.toThrow('killed');
  inBurstsOf(100);
  await forgetHistory(context, [1205]);
  expectOnly(4);
});
