import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { World } from '../support/world.ts';
import { Project } from './project.ts';

async function started() {
  const world = new World();
  onTestFinished(() => world.dispose());
  return { world, agent: await world.agent() };
}

test('what polars and DuckDB overwrite comes back, in the home folder too', async () => {
  const { world, agent } = await started();
  const path = world.write('in.csv', 'mine');
  await agent.run('import duckdb, polars as pl; stem = "in"');
  for (const code of [
    'name = f"{stem}.csv"; pl.DataFrame({"a": [1]}).write_csv(name)',
    'duckdb.sql("copy (select 1) to \'in.csv\'")',
  ]) {
    const { run, text } = await agent.run(code);
    expect(text).toContain('Files: overwrote in.csv.');
    await agent.call('call_tool', { name: 'restore_files', arguments: { run } });
    expect(readFileSync(path, 'utf8')).toBe('mine');
  }
});

test('what a command had changed when the hub was killed can be put back', async () => {
  const { world, agent } = await started();
  const own = await new Project(world, agent, { 'in.csv': 'mine' }).open();
  const { run } = await own.shell('echo spoilt > in.csv; sleep 10', { wait_seconds: 0 });
  await vi.waitFor(
    async () => expect((await own.tool('list_run_files', { run })).text).toContain('in.csv'),
    9000,
  );
  process.kill(world.hubPid(), 'SIGKILL');
  await vi.waitFor(async () => expect((await own.restore(run)).text).toContain('force=true'), 9000);
  await own.restore(run, { force: true });
  expect(own.read('in.csv')).toBe('mine');
});

test.each([
  ['shell', 'touch same.txt -a; echo spoilt > in.csv; echo 1 > new.txt; rm old.txt; sleep 20'],
  [
    'cell',
    'import os, time\nopen("same.txt", "a").close(); open("in.csv", "w").close(); open("new.txt", "w").close(); os.remove("old.txt"); time.sleep(20)',
  ],
])('the next reply names what a %s had changed when the hub was killed', async (kind, code) => {
  const { world, agent } = await started();
  const own = await new Project(world, agent, { 'in.csv': 'mine', 'old.txt': 'o', 'same.txt': 's' }).open();
  const before = own.tree();
  const { run } = await (kind === 'shell'
    ? own.shell(code, { wait_seconds: 0 })
    : agent.run(code, { session: own.session, wait_seconds: 0 }));
  await vi.waitFor(
    async () => expect((await own.tool('list_run_files', { run })).text).toContain('old.txt'),
    15_000,
  );
  process.kill(world.hubPid(), 'SIGKILL');
  await vi.waitFor(async () => expect((await own.tool('list_sessions')).isError).toBeFalsy(), 15_000);
  expect((await own.shell('true')).text).toContain(
    `ReplDeck stopped during run ${run}, which created new.txt; overwrote in.csv; deleted old.txt, and may have changed more. restore_files(run=${run}, force=true)`,
  );
  expect((await own.shell('true')).body).toBe('');
  await own.restore(run, { force: true });
  expect(own.tree()).toEqual(before);
});

test("an edit from before a cell is not that cell's, while the project is first being read", async () => {
  const { world, agent } = await started();
  await agent.run('0', { session: 'warm' });
  const files = Object.fromEntries(Array.from({ length: 4000 }, (_each, n) => [`many/${n}.txt`, `${n}`]));
  const own = await new Project(world, agent, { 'a.txt': 'one', ...files }).open();
  await own.cell('import os, time');
  await vi.waitFor(
    () => expect(readdirSync(join(world.data, 'kept-files')).length).toBeGreaterThan(50),
    30_000,
  );
  own.write('a.txt', 'two');
  // A file's time is trusted only to within some milliseconds.
  await own.cell('time.sleep(0.1)');
  const { run } = await agent.run('while not os.path.exists("../go"): time.sleep(0.02)', {
    session: own.session,
    wait_seconds: 0,
  });
  await agent.call('run_shell', { command: 'echo > ../go', cwd: own.root });
  expect((await agent.call('read_output', { run, wait_seconds: 30 })).text).toMatch(
    /^\[run \d+ ok(?!.*a\.txt)/s,
  );
});
