import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { newWorld, sharedWorld } from '../support/fixtures.ts';
import type { Agent, World } from '../support/world.ts';
import { Project, treeOf } from './project.ts';

const world = sharedWorld();
let agent: Agent;
beforeAll(async () => {
  agent = await world.agent();
});

const FILES = { 'a.csv': 'n\n1\n2\n', 'docs/b.txt': 'bee\n', 'docs/deep/c.txt': 'sea\n' };
const project = (options = {}, files = FILES) => new Project(world, agent, files).open(options);

function keptTexts({ data }: World) {
  const folder = join(data, 'kept-files');
  return existsSync(folder)
    ? readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'))
    : [];
}

describe.each([
  [
    'python',
    'import os, shutil, pathlib, pandas as pd',
    [
      ['pd.read_csv("a.csv").head(1).to_csv("a.csv")', 'overwrote a.csv'],
      ['open("new.txt", "w").close()', 'created new.txt'],
      ['os.rename("docs", "moved")', 'created moved/ (2 files); deleted docs/ (2 files)'],
      ['shutil.rmtree("docs")', 'deleted docs/ (2 files)'],
      ['os.replace("docs/b.txt", "a.csv")', 'overwrote a.csv; deleted docs/b.txt'],
      ['os.makedirs("x/y"); shutil.copy("a.csv", "x/y")', 'created x/y/a.csv'],
      ['os.chmod("a.csv", 0o700)', 'changed the permissions of a.csv'],
      ['pathlib.Path("a.csv").write_text("no"); 1 / 0', 'overwrote a.csv'],
      ['pathlib.Path("a.csv").unlink(); os._exit(1)', 'deleted a.csv'],
    ],
  ],
  [
    'node',
    'const fs = require("node:fs"); import { writeFile } from "node:fs/promises"',
    [
      ['fs.writeFileSync("a.csv", "no")', 'overwrote a.csv'],
      ['await writeFile("a.csv", "no")', 'overwrote a.csv'],
      ['await new Promise((done) => fs.createWriteStream("a.csv").end("no", done))', 'overwrote a.csv'],
      ['fs.rmSync("docs", { recursive: true })', 'deleted docs/ (2 files)'],
      ['await fs.promises.rename("docs", "moved")', 'created moved/ (2 files); deleted docs/ (2 files)'],
      ['fs.cpSync("docs", "x/y", { recursive: true })', 'created x/ (2 files)'],
      ['await require("node:util").promisify(fs.appendFile)("a.csv", "3")', 'overwrote a.csv'],
    ],
  ],
])("%s's own file calls, outside any project", (language, setUp, cases) => {
  test('are named, and taken back', async () => {
    const session = `own-${language}`;
    for (const [name, content] of Object.entries(FILES)) world.write(name, content);
    const tree = () => Object.entries(treeOf(world.home)).filter(([name]) => !name.startsWith('.'));
    await agent.run(setUp, { session, language });
    const before = tree();
    for (const [code, line] of cases) {
      const { run, text } = await agent.run(code, { session });
      expect(text).toContain(`Files: ${line}.`);
      await agent.call('call_tool', { name: 'restore_files', arguments: { run } });
      expect(tree(), code).toEqual(before);
    }
  });
});

test('commands and native libraries are covered in a project, whose .git and dependencies are not looked at', async () => {
  const own = await project({}, {
    ...FILES,
    '.git/HEAD': 'ref',
    'node_modules/x/i.js': 'dependency',
  } as never);
  const before = own.tree();
  const edited = await own.shell('sed -i s/1/9/ a.csv && mv docs/b.txt b.md');
  expect(edited.body).toBe(
    `Files: created b.md; overwrote a.csv; deleted docs/b.txt. restore_files(run=${edited.run}) takes that back.`,
  );
  const native = await own.cell(
    'import polars as pl\npl.DataFrame({"n": [5]}).write_parquet("docs/deep/c.txt")',
  );
  expect(native.body).toContain('Files: overwrote docs/deep/c.txt.');
  await own.restore(native.run);
  await own.restore(edited.run);
  expect(own.tree()).toEqual(before);
  expect((await own.shell('echo 1 > .git/HEAD; echo 2 > node_modules/x/i.js; touch a.csv')).body).toBe('');
  expect(keptTexts(world)).not.toContain('dependency');
  const moved = await own.shell('mv node_modules ../elsewhere');
  expect(moved.body).toContain('Not kept: node_modules/ (a dependency or build folder).');
});

test('a small build folder is followed like any other', async () => {
  const own = await project({}, { 'dist/report.html': 'mine', 'build/notes.txt': 'mine' } as never);
  const before = own.tree();
  const { run, body } = await own.shell(
    '(cd build && echo x > notes.txt); rm dist/*; mkdir target; echo 1 > target/t',
  );
  expect(body).toContain('Files: created target/t; overwrote build/notes.txt; deleted dist/report.html.');
  await own.restore(run);
  expect(own.tree()).toEqual(before);
});

test('in a large build folder, the files that a command names are followed, and the reply says so once', async () => {
  const own = await project({}, {
    'dist/a.html': 'a',
    'dist/b.html': 'b',
    'dist/notes': 'n',
    'dist/c': 'c',
  } as never);
  const grown = await own.shell('cd dist; echo d > c; mkdir parts; cd parts; seq 600 | xargs touch');
  expect(grown.body).toMatch(/^Files: overwrote dist.c\..*\nToo large to follow: dist\/\./);
  const before = own.tree();
  const { run, body } = await own.shell('rm dist/*.html; echo x > dist/notes; echo y > dist/new.txt');
  expect(body).toBe(
    `Files: created dist/new.txt; overwrote dist/notes; deleted dist/a.html, dist/b.html. restore_files(run=${run}) takes that back.`,
  );
  await own.restore(run);
  expect(own.tree()).toEqual(before);
  // Once it is small again, what was in it all along is not taken for new.
  expect((await own.shell('cd dist; rm -r parts; touch .')).body).toBe('');
  expect((await own.shell('cd dist; rm c')).body).toContain('deleted dist/c.');
});

test("an edit between runs is nobody's, and is what comes back", async () => {
  const own = await project();
  await own.shell('true');
  own.write('a.csv', 'mine');
  expect((await own.cell('x = 1')).body).toBe('');
  own.write('a.csv', 'MINE');
  await own.restore((await own.shell('echo theirs > a.csv')).run);
  expect(own.read('a.csv')).toBe('MINE');
});

test('a restore spares a later change unless forced, can be taken back, and can be of some paths', async () => {
  const own = await project();
  chmodSync(join(own.root, 'a.csv'), 0o751);
  const before = own.tree();
  const { run } = await own.shell('mv docs/b.txt a.csv; echo 2 > docs/deep/c.txt');
  own.write('a.csv', 'edited since');
  expect((await own.restore(run, { paths: ['nothing.txt'] })).text).toContain('did not change nothing.txt');
  await own.restore(run, { paths: ['docs/deep'] });
  expect(Object.keys(own.tree())).not.toContain('docs/b.txt');
  expect((await own.restore(run)).body).toContain('Left alone: a.csv (changed since).');
  expect(own.read('a.csv')).toBe('edited since');
  const forced = await own.restore(run, { force: true });
  expect(own.tree()).toEqual(before);
  await own.restore(forced.run);
  expect(own.read('a.csv')).toBe('edited since');
});

test('a restore never writes through a link that has appeared', async () => {
  const own = await project();
  const { run } = await own.shell('echo 1 > a.csv; echo 1 > docs/b.txt');
  const [victim, outside] = [world.write('out/b.txt', '1\n'), join(world.home, 'out')];
  rmSync(join(own.root, 'a.csv'));
  rmSync(join(own.root, 'docs'), { recursive: true });
  symlinkSync(victim, join(own.root, 'a.csv'));
  symlinkSync(outside, join(own.root, 'docs'));
  expect((await own.restore(run, { force: true })).body).toContain('a folder above it has become a link');
  expect(readFileSync(victim, 'utf8')).toBe('1\n');
  expect(own.tree()['a.csv']).toContain(FILES['a.csv']);
});

test('undo names the files that it leaves, and restores them when asked', async () => {
  const own = await project();
  const { session } = own;
  const code = 'n = 1\nopen("a.csv", "w").close()';
  const { run } = await own.cell(code);
  expect((await own.tool('undo', { session })).body).toContain(
    `Files are left as they are: it overwrote a.csv. To take that back too: restore_files(run=${run}).`,
  );
  expect(own.read('a.csv')).toBe('');
  await own.restore(run);
  await own.cell(code);
  await own.cell(`deck.run_shell(command="echo more >> a.csv; echo new > d.txt", session="${session}")`);
  await own.tool('undo', { session, steps: 2, files: true });
  expect([own.read('a.csv'), existsSync(join(own.root, 'd.txt'))]).toEqual([FILES['a.csv'], false]);
  expect((await own.cell('n')).text).toContain('NameError');
});

test("ReplDeck's own file tools can be taken back", async () => {
  const path = world.write('notes.txt', 'first');
  const own = await project();
  for (const [name, args] of [
    ['write_file', { path, content: 'second' }],
    ['edit_file', { path, old: 'fir', new: 'la' }],
    ['export_history', { path, format: 'csv', overwrite: true }],
  ] as const) {
    const { text } = await own.tool(name, args);
    await own.restore(Number(/restore_files\(run=(\d+)\)/.exec(text)?.[1]));
    expect(readFileSync(path, 'utf8'), text).toBe('first');
  }
});

test('runs at the same time are told that the change may be the other one’s', async () => {
  const own = await project();
  const waiting = await own.shell('read line', { pty: true, wait_seconds: 0.1 });
  expect((await own.shell('echo 1 > a.csv')).body).toContain(`Run ${waiting.run} was going too`);
  await agent.call('send_input', { run: waiting.run, text: 'done' });
});

test('limits, privacy, forgetting and the allowed folders', async () => {
  const alone = newWorld();
  const panel = await alone.panel();
  await panel.call('set_settings', { changes: { kept_file_mb: 0.001 } });
  const client = await alone.agent();
  const own = await new Project(alone, client, {
    'big.bin': 'x'.repeat(2000),
    'small.txt': 'forget me',
  }).open();
  const big = await own.cell('open("big.bin", "w").write("y")');
  expect(big.body).toContain('Not kept: big.bin (over the limit of 1.0 kB).');
  expect(big.body).not.toContain('restore_files');
  expect((await own.restore(big.run, { force: true })).body).toContain('Left alone: big.bin (not kept');

  const { run } = await own.shell('echo new > small.txt');
  mkdirSync(join(alone.home, 'allowed'));
  await panel.call('set_settings', { changes: { allowed_folders: [join(alone.home, 'allowed')] } });
  expect((await own.restore(run)).body).toContain('small.txt (outside the allowed folders)');
  expect(keptTexts(alone)).toContain('forget me');
  await own.tool('forget_run', { run });
  expect(keptTexts(alone)).not.toContain('forget me');

  const secret = await new Project(alone, client, { 's.txt': 'private text' }).open({ private: true });
  expect((await secret.cell('open("s.txt", "w").close()')).body).toContain(
    'a private session keeps no copies',
  );
  expect(keptTexts(alone)).not.toContain('private text');

  await own.tool('free_disk');
  expect(keptTexts(alone)).toEqual([]);
});

test('copies keep to the disk budget, and the oldest go first', async () => {
  const alone = newWorld();
  const panel = await alone.panel();
  await panel.call('set_settings', { changes: { checkpoint_budget_gb: 0.01 } });
  const own = await new Project(alone, await alone.agent(), { 'out.txt': 'start' }).open();
  const runs = [];
  for (let step = 0; step < 30; step++)
    runs.push((await own.cell(`step = open("out.txt", "w").write("${step % 10}" * ${1e6 + step})`)).run);
  await expect.poll(async () => (await panel.call('disk_usage', {})).undo_bytes).toBeLessThanOrEqual(10e6);
  expect((await own.restore(runs[1], { force: true })).body).toContain('Left alone: out.txt');
  await own.restore(runs.at(-1));
  expect(keptTexts(alone).length).toBeGreaterThan(4);
  expect(own.read('out.txt') === '8'.repeat(1e6 + 28)).toBe(true);
});
