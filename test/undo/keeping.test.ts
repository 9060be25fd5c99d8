// What was saved is never lost, and what is kept stays within its budget.
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { newWorld } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { Scenario } from './scenario.ts';

async function impatient(changes = {}) {
  const world = newWorld();
  const panel = await world.panel();
  await panel.call('set_settings', { changes: { checkpoint_wait_seconds: 0.05, ...changes } });
  const agent = await world.agent();
  return { world, panel, agent, scenario: new Scenario(agent, 'python') };
}

/** Until the test ends, or quitting would wait for that save too. */
function stall(world: World) {
  const path = world.write('stall', '');
  world.cleanups.push(() => rmSync(path));
}

/** Its save cannot end while the file is there. */
const STUBBORN = `import os, time
class Stubborn:
    def __getstate__(self):
        while os.path.exists("stall"): time.sleep(0.01)
        return self.__dict__
s = Stubborn(); s.n = 1`;

test('a save that is cut short leaves the last good copy, and the reply says which run it is from', async () => {
  const { world, scenario } = await impatient();
  const { run: made } = await scenario.run(STUBBORN);
  await scenario.tool('list_checkpoints');
  stall(world);
  const { run: changed } = await scenario.run('s.n = 2');
  await scenario.play(['CRASH']);
  expect(scenario.told).toContain(
    `s: this is the copy from run ${made}, without any change by run ${changed}`,
  );
  expect(await scenario.probe('s.n')).toBe('1');
});

test('a library that turns the interrupt into an error of its own does not lose the value', async () => {
  const { world, scenario } = await impatient();
  const sleeping = 'while os.path.exists("stall"): time.sleep(0.01)';
  const likeDuckDb = `try:\n            ${sleeping}\n        except KeyboardInterrupt: raise RuntimeError("Query interrupted")`;
  await scenario.run(STUBBORN.replace(sleeping, likeDuckDb));
  await scenario.tool('list_checkpoints');
  stall(world);
  await scenario.play(['s.n = 2', 'CRASH']);
  expect(await scenario.probe('s.n')).toBe('1');
});

test('sleep refuses to lose anything', async () => {
  const { scenario } = await impatient();
  await scenario.play(['live = (i for i in range(3))']);
  expect((await scenario.tool('sleep_session')).text).toContain('Sleep would lose live');
});

test('quick edits of a large frame are all taken back, with or without fork', async () => {
  for (const checkpoint_fork of [true, false]) {
    const { scenario } = await impatient({ checkpoint_fork, checkpoint_wait_seconds: 5 });
    const edits = [1, 2, 3].map((n) => `df.loc[${n}, "a"] = -${n}`);
    await scenario.play([
      'import numpy as np, pandas as pd; df = pd.DataFrame({"a": np.arange(5e6)})',
      ...edits,
    ]);
    expect((await scenario.tool('undo', { steps: 3 })).status).toBe('ok');
    expect(await scenario.probe('df.a.head(4).tolist()')).toBe('[0.0, 1.0, 2.0, 3.0]');
  }
});

test('a change in place makes its run the last writer, and a read does not', async () => {
  const { panel, scenario } = await impatient({ checkpoint_wait_seconds: 5 });
  await scenario.play([
    'import pandas as pd; big = list(range(1000)); df = pd.DataFrame({"qty": range(99)})',
  ]);
  const runs = [];
  for (const code of ['big[500] = -1', 'df.loc[0, "qty"] = 999', 'len(big), df.qty.sum()'])
    runs.push((await scenario.run(code)).run);
  const { variables } = await panel.call('inspect', { session: scenario.session });
  expect(variables.slice(-2)).toMatchObject([
    { name: 'big', run: runs[0] },
    { name: 'df', run: runs[1] },
  ]);
});

test('all sessions share one budget, old steps go first, and status shows the use', async () => {
  const { world, panel, agent, scenario } = await impatient({
    checkpoint_wait_seconds: 5,
    checkpoint_budget_gb: 0.04,
  });
  const other = new Scenario(agent, 'python');
  const edits = Array.from({ length: 20 }, () => 'a += 1');
  for (const each of [scenario, other])
    await each.play(['import numpy as np; a = np.random.rand(500_000) + 0; a[0] = 0', ...edits]);
  await expect
    .poll(async () => (await panel.call('disk_usage', {})).undo_bytes, { timeout: 30_000 })
    .toBeLessThanOrEqual(40e6);
  await scenario.play(['UNDO']);
  expect(await scenario.probe('float(a[0])')).toBe('19.0');
  expect((await world.cli(['status'])).stdout).toMatch(/[\d.]+ MB.*undo/);
  await panel.call('free_disk', {});
  expect((await panel.call('disk_usage', {})).undo_bytes).toBeLessThan(1e6);
  await other.play(['CRASH']);
  expect(await other.probe('float(a[0])')).toBe('20.0');
});
