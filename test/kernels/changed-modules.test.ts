import { utimesSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { World } from '../support/world.ts';

const world = new World();
afterAll(() => world.dispose());

async function session(name: string, language = 'python') {
  const agent = await world.agent();
  return async (code: string) => (await agent.run(code, { session: name, language })).body;
}

test('a reload sees an edit of the same size, made in the same second', async () => {
  const cell = await session('quick');
  await cell(`
import importlib, os
def write(n):
    with open("quick.py", "w") as file: file.write(f"N = {n}")
write(1)
second = int(os.stat("quick.py").st_mtime)
import quick
if os.path.exists(quick.__cached__): os.utime(quick.__cached__, (second, second))
os.utime("quick.py", (second, second))`);
  await cell('write(2); os.utime("quick.py", (second + 0.5, second + 0.5))');
  expect(await cell('importlib.reload(quick).N')).toBe('2');
});

test('old code is named under %autoreload only when it is old', async () => {
  const cell = await session('auto');
  let time = 1_700_000_000;
  const write = (body: string) => {
    time += 10;
    utimesSync(world.write('calc.py', `def f():\n    return ${body}\n`), time, time);
  };
  write('1');
  await cell('from calc import f');
  write('2');
  await cell('%load_ext autoreload\n%autoreload 2');
  expect(await cell('f()')).toMatch(/^1\n.*old code/);
  for (const value of ['3', '4']) {
    write(value);
    expect(await cell('f()')).toBe(value);
  }
  write('(');
  expect(await cell('f()')).toContain('SyntaxError');
  expect(await cell('f()')).toMatch(/^4\n.*old code/);
  write('5');
  expect(await cell('f()')).toBe('5');
});

test('what %autoreload kept current follows its module through a crash', async () => {
  const cell = await session('followed');
  const write = (n: number) => {
    const code = `N = ${n}\ndef f(): return ${n}\nclass A:\n    def get(self): return ${n}\n`;
    utimesSync(world.write('live.py', code), 1_700_000_000 + n, 1_700_000_000 + n);
  };
  write(1);
  await cell('%load_ext autoreload\n%autoreload 2');
  await cell('import live\nfrom live import A, f\na = A()');
  write(22);
  const all = 'f(), live.f(), A().get(), a.get()';
  expect(await cell(all)).toBe('(22, 22, 22, 22)');
  await cell('held = [f, A]');
  await cell(`import os, pathlib
file = pathlib.Path("live.py")
file.write_text(file.read_text().replace("22", "333"))
os._exit(1)`);
  expect(await cell(`${all}, held[0](), held[1]().get()`)).toContain('(333, 333, 333, 333, 333, 333)');
});

test('what a reload leaves behind is named when it is used, and so is a reload that failed', async () => {
  const cell = await session('left');
  const write = (n: string) =>
    world.write('shop.py', `def same(): return 0\ndef f(): return ${n}\nclass A:\n    n = ${n}\n`);
  write('1');
  await cell('import importlib, shop\nfrom shop import A, f, same\na = A()');
  write('22');
  await cell('importlib.reload(shop);');
  expect(await cell('f()')).toMatch(/^1\n.*old code: f\./);
  expect(await cell('a.n')).toMatch(/^1\n.*old code: .*a\./);
  expect(await cell('same(), shop.f()')).toBe('(0, 22)');
  expect(await cell('from shop import A, f\na = A()\nf(), a.n')).toBe('(22, 22)');
  write('(');
  expect(await cell('importlib.reload(shop)')).toContain('SyntaxError');
  expect(await cell('shop.f()')).toMatch(/^22\n.*old code of shop/);
});

test.each([
  ['mjs', 'export const f = () =>', 'import { f } from "./lib.mjs"'],
  ['cjs', 'exports.f = () =>', 'const { f } = require("./lib.cjs")'],
])('Node names the old code of a .%s file each time that it may have run', async (ending, start, load) => {
  const cell = await session(ending, 'node');
  world.write(`lib.${ending}`, `${start} 1`);
  await cell(load);
  world.write(`lib.${ending}`, `${start} 22`);
  expect(await cell('f()')).toContain('old code');
  expect(await cell('1 + 1')).toBe('2');
  expect(await cell('f()')).toContain(`old code of lib.${ending}`);
  expect(await cell(`${load}; f()`)).toBe('22');
  expect(await cell('f()')).toBe('22');
});
