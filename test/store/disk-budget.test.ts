import { tmpdir } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { DiskBudget } from '../../server/base/store/disk-budget.ts';

test('sessions that ask at once share a pass, and one that asks during it gets another', async () => {
  const budget = new DiskBudget(tmpdir(), { current: { checkpoint_budget_gb: 1 } });
  onTestFinished(() => budget.close());
  const late = [];
  let passes = 0;
  const measure = async () => {
    if (++passes === 1) late.push(budget.enforce(), budget.enforce());
    return { bytes: 0, undo_bytes: 0 };
  };
  budget.add(() => [{ measure }]);
  await Promise.all(Array.from({ length: 100 }, () => budget.enforce()));
  expect(passes).toBe(1);
  await Promise.all(late);
  expect(passes).toBe(2);
  budget.close();
  await budget.enforce();
  expect(passes).toBe(2);
});
