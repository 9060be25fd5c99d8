import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { Project } from '../files/project.ts';
import { sharedWorld } from '../support/fixtures.ts';
import type { Agent } from '../support/world.ts';
import { runNotebook, runScript } from './plain.ts';

const world = sharedWorld();
let agent: Agent;
beforeAll(async () => {
  agent = await world.agent();
});

async function open(files = {}, options = {}) {
  const own = await new Project(world, agent, files).open(options);
  const tool = (name: string, args = {}) => own.tool(name, { session: own.session, ...args });
  const exported = async (path: string, args = {}) => (await tool('export_session', { path, ...args })).text;
  return { own, tool, exported, run: (name: string) => runScript(join(own.root, name)) };
}

test('a deletion that nothing needs, or that was taken back, is not exported', async () => {
  const { own, exported } = await open({ 'results/r.txt': 'r', 'old/o.txt': 'o' });
  await own.cell('a = 1');
  await own.shell('rm -r results');
  await own.cell('import shutil; shutil.rmtree("old")');
  await own.shell('echo made > made.txt');
  const { run } = await own.shell('rm made.txt');
  await own.tool('restore_files', { run });
  await exported('x.py');
  expect(own.read('x.py')).toContain('echo made');
  expect(own.read('x.py')).not.toMatch(/rm -r|rmtree|rm made/);
  expect(await exported('x.sh')).toContain('will delete whatever is there');
  expect(own.read('x.sh')).toContain('(taken back)\n# rm made.txt');
});

test.for([
  ['python', 'x.py', 'import shutil; shutil.rmtree("results"); a = 1'],
  ['node', 'x.js', 'fs.rmSync("results", { recursive: true }); var a = 1'],
])('a needed %s deletion loses no newer file', async ([language, name, code]) => {
  const { own, exported, run } = await open({ 'results/r.txt': 'r' }, { language });
  await own.cell(code);
  await own.shell('rm -rf out; mkdir out; echo 1 > out/o.txt');
  own.write('results/new.txt', 'new');
  own.write('out/deep/mine.txt', 'mine');
  expect(await exported(name, { verify: true })).toMatch(/may delete files that have come since.*Verified/s);
  expect([own.read('results/new.txt'), own.read('out/deep/mine.txt')]).toEqual(['new', 'mine']);
  await run(name);
  expect(own.read('results/new.txt')).toBe('new');
  expect(existsSync(join(own.root, 'out/deep'))).toBe(false);
  expect(Object.keys(own.tree()).join()).toMatch(/_data.set-aside-\w+.out.deep.mine\.txt/);
});

test('a notebook puts back what it deleted', async () => {
  const { own, exported } = await open({ 'results/r.txt': 'r' });
  await own.cell('import shutil; shutil.rmtree("results"); a = 1');
  own.write('results/new.txt', 'new');
  await exported('x.ipynb');
  await runNotebook(join(own.root, 'x.ipynb'));
  expect(own.read('results/new.txt')).toBe('new');
});

test('secrets under a column name reach neither an export nor history', async () => {
  const { own, tool, exported } = await open({
    'k.csv': 'user,password,api_key,token\nana,Zq8!rT55pLm2x,AKxq93jf83jfkd02kdmf83hd72,walking\n',
  });
  await tool('load_table', { path: 'k.csv', save_as: 't' });
  for (const code of [
    't',
    'print(t.set_index("user"))',
    't.password',
    't.T',
    't.to_dict("list")',
    'import polars as pl; pl.read_csv("k.csv")',
    'import duckdb; print(duckdb.sql("from t"))',
    'print(t.loc[[0] * 2000].to_csv())',
  ])
    await own.cell(code);
  await tool('query_sql', { sql: 'SELECT * FROM t' });
  await tool('query_sql', { sql: 'SELECT * FROM t', save_as: 'q' });
  await tool('load_table', { path: 'k.csv', save_as: 'z', lazy: true });
  await own.shell('cat k.csv');
  await exported('k.html');
  await exported('v.html', { variables: ['t'] });
  await exported('k.ipynb');
  await tool('export_history', { path: join(own.root, 'k.jsonl') });
  for (const name of ['k.html', 'v.html', 'k.ipynb', 'k.jsonl']) {
    expect(own.read(name)).toContain('walking');
    expect
      .soft(
        own
          .read(name)
          .match(/.{0,150}(rT55|jf83).{0,30}/gs)
          ?.slice(0, 5),
        name,
      )
      .toBeUndefined();
  }
});

test('a lazy table is verified by its rows', async () => {
  const { own, tool, exported } = await open({ 't.csv': 'Report\n\na;b\n1,5;x\n2,5;y' });
  await tool('load_table', { path: 't.csv', save_as: 't', lazy: true });
  expect(await exported('t.py', { verify: true })).toContain('Verified: a fresh process gave the same t');
  await own.cell('import os, polars as pl; u = pl.LazyFrame({"a": [os.getpid()]})');
  expect(await exported('u.py', { verify: true })).toContain('but u differs');
});

test('an export reloads a module where %autoreload did', async () => {
  const { own, exported } = await open({ 'm.py': 'def f(): return 1\n' });
  await own.cell('%load_ext autoreload\n%autoreload 2');
  await own.cell('import m; from m import f');
  await own.cell('u = m.f()');
  expect(await exported('before.py')).not.toContain('autoreload');
  await own.shell('echo "def f(): return 2" > m.py');
  await own.cell('v = m.f(); w = f()');
  expect(await exported('after.py')).toMatch(/m.py changed under %autoreload.*may differ/);
  expect(await runScript(join(own.root, 'after.py'), 'print(u, v, w)')).toBe('1 2 2');
});
