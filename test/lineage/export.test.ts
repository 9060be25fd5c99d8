import { readdirSync, readFileSync, rmSync } from 'node:fs';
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
  const cells = async (...all: string[]) => {
    for (const code of all) await (code === 'UNDO' ? tool('undo') : own.cell(code));
  };
  const exported = async (name: string, args = {}) => {
    const { text } = await tool('export_session', { path: name, ...args });
    return { text, path: join(own.root, name) };
  };
  return { own, tool, cells, exported };
}

test('loads and SQL become library code, and an undone cell is left out', async () => {
  const { tool, cells, exported } = await open({ 't.csv': 'a\n1\n2\n' });
  await tool('load_table', { path: 't.csv', save_as: 't' });
  await tool('query_sql', { sql: 'SELECT sum(a) * 2 AS s FROM t', save_as: 'q' });
  await cells(
    'x = 10',
    'x = x / 60',
    'UNDO',
    '__import__("os")._exit(1)',
    '1 / 0',
    'print(x, t.a.sum(), q.s[0])',
  );
  await tool('add_note', { text: 'It is **ten**.' });
  const script = await exported('s.py', { verify: true });
  expect(script.text).toContain('Verified: a fresh process gave the same t, q, x.');
  expect(readFileSync(script.path, 'utf8')).toMatch(/^# \/\/\/ script\n.*# {3}"duckdb==\d.*"pandas==\d/s);
  expect(readFileSync(script.path, 'utf8')).not.toMatch(/repldeck/i);
  const book = await exported('s.ipynb');
  expect(book.text).toContain('Not verified');
  expect(await Promise.all([runScript(script.path), runNotebook(book.path)])).toEqual(['10 3 6', '10 3 6']);
  expect((await exported('s.py')).text).toContain('overwrite=true');
  expect((await exported('s.js')).text).toContain('End the path in .py');
});

test('what only ReplDeck could run becomes data, even after it has changed', async () => {
  const { own, tool, cells, exported } = await open({ 'note.txt': 'from a tool' });
  await agent.call('call_tool', {
    name: 'read_file',
    arguments: { path: join(own.root, 'note.txt') },
    session: own.session,
    save_as: 'text',
  });
  await cells('text += "!"', 'import time\nticks = []; same = ticks');
  const looping = await agent.run(
    'while True:\n    ticks.append(1); print("tick", flush=True); time.sleep(0.01)',
    { session: own.session, wait_seconds: 0 },
  );
  await agent.readUntil(looping.run, /tick/);
  await agent.call('interrupt', { run: looping.run });
  const asking = await own.cell('name = input()');
  await agent.call('send_input', { run: asking.run, text: 'Ada' });
  await cells('same.append(2)', `read = deck.read_file(path="note.txt")`);
  await tool('run_with_values', { code: 'twice = given * 2', values: { given: [1, null] } });
  await cells('result = (text, len(ticks), name, read, twice)');
  rmSync(join(own.root, 'note.txt'));
  const { text, path } = await exported('d.py', { variables: ['result'], verify: true });
  expect(text).toContain('Verified');
  expect(await runScript(path, 'print(result)')).toMatch(
    /^\('from a tool!', \d+, 'Ada', 'from a tool', \[1, None, 1, None\]\)$/,
  );
});

test('a failed cell does what it did then, though its cause has gone', async () => {
  const { own, cells, exported } = await open();
  await cells(
    'a = 1\na = open("later.txt").read()\na = 3',
    'seen = []\nfor n in (1, 0, 2):\n    seen.append(6 // n)',
  );
  own.write('later.txt', 'now here');
  expect(await runScript((await exported('f.py')).path, 'print(a, seen)')).toBe('1 [6]');
});

test('the last result, await, magics, exits and indented cells run in a script', async () => {
  const { cells, exported } = await open();
  await cells(
    '6 * 7',
    'a = _',
    'import asyncio\nb = await asyncio.sleep(0, "awaited")',
    '  c = "x"\n  c += "\\n"',
    'd = !echo shell\n%matplotlib inline',
    'e = 1; raise SystemExit',
    'from __future__ import annotations\ndef f(x: Nowhere): return x',
    'display(f(1))',
  );
  expect(await runScript((await exported('m.py')).path, 'print(a, b, repr(c), d, e)')).toContain(
    "1\n42 awaited 'x\\n' ['shell'] 1",
  );
});

test.each([false, true])(
  'a command keeps its folder, environment and input (in the home folder: %s)',
  async (isHome) => {
    const { own, cells, exported } = await open({ 'sub/keep': '' }, isHome ? { cwd: world.home } : {});
    const sub = join(own.root, 'sub');
    await own.shell('echo unrelated');
    await own.shell('(cat; echo "$WHO") > made.txt', {
      cwd: sub,
      env: { WHO: 'it\'s "me"' },
      stdin: 'piped\n',
    });
    await cells(`made = open(${JSON.stringify(join(sub, 'made.txt'))}).read()`);
    await exported(join(own.root, 'c.py'), { variables: ['made'] });
    rmSync(join(sub, 'made.txt'));
    expect(await runScript(join(own.root, 'c.py'), 'print(made)')).toBe('piped\nit\'s "me"');
  },
);

test('a file that the session overwrote is read as it was, and the present one is not lost', async () => {
  const { own, cells, exported } = await open({ 'in.txt': 'first' });
  await cells('text = open("in.txt").read()', 'with open("in.txt", "w") as f: f.write("second")');
  const { path } = await exported('o.py', { variables: ['text'] });
  expect(await runScript(path, 'print(text)')).toBe('first');
  expect(own.read('in.txt')).toBe('second');
});

test('a secret is read from the environment, and a difference is named', async () => {
  const { own, cells, exported } = await open();
  const key = 'sk-ant-api03-abcdefghijklmnopqrstuvwxyzABCDEFG0123456789';
  await cells(
    `headers = {"Authorization": "Bearer ${key}"}`,
    'import random\nluck = random.random()',
    'after = luck + 1',
  );
  const { text, path } = await exported('k.py', { verify: true });
  expect(text).toContain('Set AUTHORIZATION');
  expect(text).toMatch(/draws random numbers with no seed.*Not verified: the script ran, but luck differs/s);
  expect(own.read('k.py')).not.toContain(key);
  expect(await runScript(path, 'print(headers["Authorization"])', { AUTHORIZATION: 'mine' })).toBe(
    'Bearer mine',
  );
  expect(readdirSync(own.root).filter((name) => name.startsWith('.verifying'))).toEqual([]);
});

test.for(['python', 'node'])(
  'a secret that a tool gave to a %s session is in no exported file',
  async (language) => {
    const { own, tool, cells, exported } = await open({}, { language });
    await tool('set_variable', { name: 'api_key', value: 'q7Rk2mVx9LpZ4tWb8NcY' });
    await tool('set_variable', { name: 'login', value: { user: 'ada', password: 'Zt5-hunter-91x' } });
    await cells('both = [api_key, login["password"]]');
    const { text } = await exported(language === 'node' ? 'k.js' : 'k.py', { verify: true });
    expect(text).toMatch(/Set API_KEY .*, PASSWORD.*Verified/s);
    expect(JSON.stringify(own.tree())).not.toMatch(/q7Rk2m|hunter/);
  },
);

test('a workbook is verified by what it shows, and a library’s object hides no other difference', async () => {
  const { cells, exported } = await open();
  await cells(
    'import openpyxl, os\nwb = openpyxl.Workbook(); ws = wb.active; ws.append([1, "a"]); ws.merge_cells("A3:B3")',
    'cell = ws["A1"]; cell.font = openpyxl.styles.Font(bold=True); wb.save("w.xlsx")',
    'again = openpyxl.load_workbook("w.xlsx").active',
  );
  const verdict = async () => (await exported('w.py', { verify: true, overwrite: true })).text;
  expect(await verdict()).toMatch(
    /Verified: a fresh process gave the same (?=.*wb)(?=.*ws)(?=.*cell)(?=.*again)[\w, ]+\.$/m,
  );
  await cells('note = openpyxl.comments.Comment(str(os.getpid()), "me")');
  expect(await verdict()).toMatch(/Not verified: .*insides of note differ. All else .* is the same/);
  await cells('again["C1"] = os.getpid()');
  expect(await verdict()).toMatch(/Not verified: the script ran, but again differs/);
});

const FROZEN = {
  python: `import collections, dataclasses, numpy, pandas, polars, pyarrow
deck
key, word = "q7Rk2mVx" + "9LpZ4tWb8NcY", "Zt5\\\\hun'" + "ter-91x"
long = {"pad": "x" * 5000, "api_key": key, "url": f"https://a.test/?k={key}", "db": "pg://me:" + "a" + "b1@h/d"}
rows = {"user": ["ada"], "password": [word]}
tables = [pandas.DataFrame(rows), polars.DataFrame(rows), pyarrow.table(rows), numpy.array([word])]
table = tables[0].copy()
rare = (collections.OrderedDict(password=word), {word}, word.encode(), 1j)
ids = [{"key": __import__("hashlib").md5(bytes(n)).hexdigest()} for n in range(200)]`,
  node: `deck;
var key = "q7Rk2mVx" + "9LpZ4tWb8NcY", word = "Zt5\\\\hun'" + "ter-91x";
var long = { pad: "x".repeat(5000), api_key: key, url: "https://a.test/?k=" + key, db: "pg://me:" + "a" + "b1@h/d" };
var rare = [new Map([["password", word]]), new Set([word]), Buffer.from(word), new Date(0)];`,
};

test.for(['python', 'node'])('the data files of a %s export hold no secret', async (language) => {
  const { own, cells, exported } = await open({}, { language });
  await cells(
    FROZEN[language].replace(/^deck;?$/m, `${language === 'node' ? 'await ' : ''}deck.list_sessions()`),
  );
  const { text, path } = await exported(language === 'node' ? 'd.js' : 'd.py', { verify: true });
  expect(text).toMatch(/Masked secrets are read from the environment.*Verified/s);
  expect(text).not.toMatch(/Could not|cannot be compared/);
  expect(JSON.stringify(own.tree())).not.toMatch(/Vx9LpZ|hun'ter|:ab1@/);
  const names = /Set (.*?)\.$/m.exec(text)[1].match(/[A-Z_\d]{3,}(?= \()/g);
  const env = Object.fromEntries(names.map((name) => [name, 'new']));
  const show = language === 'node' ? 'console.log(long.url, long.db)' : 'print(long["url"], long["db"])';
  expect(await runScript(path, show, env)).toBe('https://a.test/?k=new pg://me:new@h/d');
  await expect(runScript(path, show)).rejects.toThrow(/KeyError|Set the environment variable/);
});

test('a value with too many secrets is left out, and named', async () => {
  const { own, cells, exported } = await open();
  await cells(
    'deck.list_sessions(); users = [{"password": f"hunter{n}x"} for n in range(300)]',
    'n = len(users)',
  );
  expect((await exported('u.py')).text).toMatch(/Could not express users .* over 20 secrets/);
  expect(JSON.stringify(own.tree())).not.toContain('hunter7x');
});

test.for(['python', 'node'])('a %s export masks its copy of an overwritten file', async (language) => {
  const { own, cells, exported } = await open(
    { 'app.ini': 'é\r\nDB_PASSWORD=Kp4-zebra-77\r\n' },
    { language },
  );
  await (language === 'node'
    ? cells('var was = fs.readFileSync("app.ini", "utf8")', 'fs.writeFileSync("app.ini", "")')
    : cells('was = open("app.ini", "rb").read()', 'open("app.ini", "w").close()'));
  const { text } = await exported(language === 'node' ? 'c.js' : 'c.py', { verify: true });
  expect(text).toMatch(/Set DB_PASSWORD.*Verified: a fresh process gave the same was/s);
  expect(JSON.stringify(own.tree())).not.toContain('zebra');
});

test('a closed Node session is exported as JavaScript', async () => {
  const { tool, cells, exported } = await open(
    { 'lib.cjs': 'exports.twice = (n) => n * 2' },
    { language: 'node' },
  );
  await cells(
    'import { twice } from "./lib.cjs"',
    'function f() { return 1 }',
    'const a = f()',
    'function f() { return 2 }',
    'class C { n: number = a }',
    'const a = [a, twice(f()), new C().n]',
    'b = path.basename("/x/y")',
  );
  await tool('close_session');
  expect((await exported(join(world.home, 'wrong.py'))).text).toContain('End the path in .js');
  await exported(join(world.home, 'closed.js'));
  expect(await runScript(join(world.home, 'closed.js'), 'console.log(String(a), b)')).toBe('1,4,1 y');
});

test("an ipython session's notebook runs under Jupyter", async () => {
  const { own, cells, tool } = await open({}, { language: 'ipython' });
  await cells('%%capture\nx = [1]', 'x.append(2); 1 / 0', 'nothing', 'print(x)');
  await tool('export_history', { path: join(own.root, 'i.ipynb') });
  expect(await runNotebook(join(own.root, 'i.ipynb'))).toBe('[1, 2]');
});

test('a report is one page, in which output stays text', async () => {
  const { own, tool, cells, exported } = await open({ 'in.csv': 'a\n1\n2\n' });
  await cells(
    'import pandas as pd\nt = pd.read_csv("in.csv")',
    'print("<script>alert(1)</script>", len(t))',
    't.plot();',
    'from sklearn.preprocessing import StandardScaler\nStandardScaler().fit(t.copy())',
    'unrelated = 1',
  );
  await tool('add_note', {
    text: '## Finding\nIt **rises**. <img src="https://example.com/x.png" onerror="alert(1)">',
  });
  await exported('r.html', { variables: ['t'], title: 'A & B' });
  const page = own.read('r.html');
  expect(page.replace(/<details>.*?<\/details>/gs, '')).not.toMatch(/trust the notebook|fontlist/);
  for (const part of [
    '<h1>A &#38; B</h1>',
    '<strong>rises</strong>',
    'src="data:image/png',
    '<details><summary>Code',
    '<table',
    'have not been verified',
  ])
    expect(page).toContain(part);
  expect(page).toContain((await own.shell('sha256sum in.csv')).body.slice(0, 64));
  expect(page).not.toMatch(/<script|onerror=|src="http|unrelated/);
});

test.for(['latin1', 'utf16le'] as const)(
  'a copy in %s is left out only if it holds a secret',
  async (encoding) => {
    const saved = (text: string) => Buffer.from((encoding === 'utf16le' ? '\ufeff' : '') + text, encoding);
    const { own, cells, exported } = await open({
      'app.ini': saved('café\r\nDB_PASSWORD=Kp4-zebra-77\r\n'),
      'plain.ini': saved('café\r\n'),
    });
    await cells(
      'sizes = [len(open(name, "rb").read()) for name in ("app.ini", "plain.ini")]',
      'open("app.ini", "w").close(); open("plain.ini", "w").close()',
    );
    expect((await exported('e.py')).text).toMatch(/app\.ini .* not copied, since it holds a secret/);
    const copies = Object.keys(own.tree()).filter((name) => /run-\d+-/.test(name));
    expect(copies).toEqual([expect.stringMatching(/plain\.ini$/)]);
  },
);
