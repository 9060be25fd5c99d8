// Every entry of the kernel contract, on every driver that claims it.
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DEV_PYTHON } from '../../build/tools/python.ts';
import { ROOT } from '../../build/tools/run.ts';
import { ProcessOwner } from '../../server/base/platform/process-tree.ts';
import { startNodeKernel } from '../../server/core/kernels/node/start.ts';
import { spawnPythonKernel } from '../../server/core/kernels/python.ts';
import { startIpykernel } from '../../server/core/sessions/local-jupyter.ts';

const TABLE = { path: ['rows'], filters: [], stamp: 1 };
const has = (part: string) => (answer: unknown) => expect(JSON.stringify(answer)).toContain(part);
const isGone = (name: string) => async (_answer, ask) =>
  expect(JSON.stringify(await ask('variables.list', {}))).not.toContain(name);

/** The arguments, and a check of the answer. They run in this order. */
const calls = (folder: string) => ({
  'variables.list': [{}, has('"answer"')],
  'variables.list_private': [{}, has('"_hidden"')],
  'variables.detail': [{ expression: 'answer + 1' }, has('42')],
  'variables.display': [{ name: 'answer' }, has('41')],
  'variables.members': [{ path: ['record'] }, has('colour')],
  'variables.remove': [{ names: ['doomed'] }, isGone('doomed')],
  'code.complete': [{ before: 'answ' }, has('answer')],
  'code.is_complete': [{ code: 'twice(' }, has('false')],
  'code.signature': [{ name: 'twice' }, has('number')],
  'grid.page': [{ ...TABLE, offset: 0, limit: 5, first_column: 0, column_limit: 5 }, has('77')],
  'grid.profile': [{ ...TABLE, column: 'n' }, has('77')],
  'grid.export': [
    { ...TABLE, format: 'csv', file: join(folder, 'rows.csv') },
    () => has('77')(readFileSync(join(folder, 'rows.csv'), 'utf8')),
  ],
  'exchange.bind': [
    { name: 'bound', parcel: { texts: ['[5]'], format: 'json', library: 'pandas' } },
    has('bound'),
  ],
  'exchange.export': [{ name: 'bound' }, has('[5]')],
  'cell_values.give': [
    { values: '{"given": 6}', argv: null, returns: null },
    async (_answer, ask) => has('"given"')(await ask('variables.list', {})),
  ],
  'cell_values.take': [{ returns: 'given', max_chars: 100 }, has('6')],
  'data.run_step': [
    { step: 'query_sql', options: { sql: 'SELECT 1 AS one', save_as: 'asked' } },
    has('"one"'),
  ],
  'data.complete_sql': [{ before: 'SELECT * FROM ask', after: '' }, has('asked')],
  'handover.texts': [
    { name: 'record', code: '', is_first: true },
    (answer) => expect(answer).toBeInstanceOf(Array),
  ],
  'handover.write_values': [
    { names: ['record'], together: [], prefix: join(folder, 'v'), code: '', marks: [] },
    has('record = {'),
  ],
  'handover.digests': [{ names: ['answer'] }, has('"exact"')],
  'folder.enter': [
    { path: tmpdir() },
    async (_answer, ask) =>
      has(realpathSync(tmpdir()).replaceAll('\\', '').slice(-3))(
        await ask('variables.detail', { expression: 'where()' }),
      ),
  ],
  'packages.refresh': [{}, (answer) => expect(answer).toBeNull()],
});

const PYTHON =
  'answer, doomed, _hidden, record, rows = 41, 0, 0, {"colour": 1}, [{"n": 77}, {"n": 78}]\ndef twice(number): pass\nfrom os import getcwd as where';
const DRIVERS = {
  python: [(processes, launch) => spawnPythonKernel(processes, launch).start(launch), PYTHON],
  jupyter: [(processes, launch) => startIpykernel(processes, launch, launch.listener), PYTHON],
  node: [
    (processes, launch) =>
      startNodeKernel(processes, { ...launch, interpreter: process.execPath }, launch.cwd),
    'const [answer, doomed, record, rows, where] = [41, 0, { colour: 1 }, [{ n: 77 }], process.cwd]; function twice(number) {}',
  ],
} as const;

test('the suite has every entry of the contract', () => {
  const contract = readFileSync(join(ROOT, 'server/core/kernels/contract.ts'), 'utf8');
  expect(Object.keys(calls('')).sort()).toEqual(
    [...contract.matchAll(/^ {2}'([\w.]+)':/gm)].map(([, name]) => name).sort(),
  );
});

test.each(Object.keys(DRIVERS))('the %s driver does what it claims, and refuses the rest', async (driver) => {
  const [start, code] = DRIVERS[driver];
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'rd-')));
  const processes = new ProcessOwner();
  const listener = new Proxy({}, { get: () => () => 0 });
  const kernel = await start(processes, {
    interpreter: DEV_PYTHON,
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd },
    listener,
  });
  onTestFinished(async () => {
    await kernel.stop();
    await processes.close();
    rmSync(cwd, { recursive: true, force: true });
  });
  expect((await kernel.execute({ run: 1, author: 'test', author_id: 'test', code })).status).toBe('ok');
  const ask = (name, given) => kernel.query(name, given);
  const entries = Object.entries<[object, (answer, ask) => unknown]>(calls(cwd) as never);
  expect(entries.map(([name]) => name)).toEqual(expect.arrayContaining([...kernel.calls]));
  for (const [name, [given, check]] of entries) {
    if (kernel.calls.has(name))
      await check(await ask(name, given).catch((error) => expect.fail(`${name}: ${error.message}`)), ask);
    else await expect(async () => ask(name, given), name).rejects.toMatchObject({ code: 'unavailable' });
  }
});
