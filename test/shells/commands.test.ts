import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { beforeAll, expect, test } from 'vitest';
import type { Call } from '../../server/protocol/api.ts';
import { isAlive, newWorld, sharedWorld } from '../support/fixtures.ts';
import { timedOutAfter } from '../support/time-limits.ts';
import type { Agent } from '../support/world.ts';

const world = sharedWorld();
let agent: Agent;
let call: Call;
const sh = (command, more = {}) => agent.call('run_shell', { command, ...more });
const pidsIn = (text) => [...text.matchAll(/pid (\d+)/g)].map(([, pid]) => Number(pid));
const TREE = `sleep 600 & echo pid $!; python -c 'import os,time; os.setsid(); print("pid", os.getpid(), "ready", flush=True); time.sleep(600)' & sleep 600`;

async function startTree(client, more = {}) {
  const { run } = await client.call('run_shell', { command: TREE, wait_seconds: 0, ...more });
  const pids = pidsIn((await client.readUntil(run, /ready/)).body);
  expect(pids.filter(isAlive)).toHaveLength(2);
  return { run, pids };
}

beforeAll(async () => {
  agent = await world.agent({ env: { ELECTRON_RUN_AS_NODE: '1', CUSTOM: 'kept' } });
  ({ call } = await world.panel());
});

test('returns when the command ends, and its output stays readable', async () => {
  const reply = await sh('echo quick; exit 3', { wait_seconds: 50 });
  expect(reply.text).toMatch(/^\[run \d+ error · main · (new session · )?exit 3 · .*\]\nquick$/);
  expect(reply.isError).toBe(false);
  await call('reap_shells');
  expect((await agent.call('read_output', { run: reply.run, from_line: 1 })).text).toMatch(/exit 3.*\nquick/);
  expect(await call('wait_shell', { run: reply.run })).toMatchObject({ exit_code: 3, stdout: 'quick\n' });
});

test("has the user's environment, with no prompts and nothing of Electron's", async () => {
  const { body, run } = await sh(
    `echo $CUSTOM $ADDED $GIT_TERMINAL_PROMPT $GIT_PAGER \${ELECTRON_RUN_AS_NODE-unset} $REPLDECK_PARENT; node -p 1+1`,
    { env: { ADDED: 'too' } },
  );
  expect(body).toBe(`kept too 0 cat unset run:${run}\n2`);
});

test('stdin is closed unless given, and the standard streams open by name', async () => {
  expect((await sh('cat')).status).toBe('ok');
  expect((await sh('cat /dev/stdin > /dev/stderr', { stdin: 'é漢' })).body).toBe('é漢');
  expect((await sh("printf 'a\\xffb\\n' | tee /dev/stdout")).body).toBe('a\ufffdb\na\ufffdb');
});

test('many commands at once keep their output apart', async () => {
  const numbers = Array.from({ length: 24 }, (_, index) => String(index));
  expect((await Promise.all(numbers.map((each) => sh(`echo ${each}`)))).map(({ body }) => body)).toEqual(
    numbers,
  );
});

test("a session's folder is read and set, for its code too or for commands alone", async () => {
  world.write('one/two/file', '');
  const here = () => agent.run('import os; print(os.path.basename(os.getcwd()))', { session: 'moved' });
  await here();
  await call('set_cwd', { session: 'moved', path: 'one' });
  await call('set_cwd', { session: 'moved', path: 'two', shell_only: true });
  expect((await here()).body).toMatch(/^one/);
  expect((await sh('pwd', { session: 'moved' })).body).toBe(`${world.home}/one/two`);
  expect((await call('get_cwd', { session: 'moved' })).cwd).toBe(`${world.home}/one/two`);
  expect(await sh('pwd', { cwd: 'nowhere' })).toMatchObject({
    isError: true,
    text: expect.stringContaining('does not exist'),
  });
});

test("a Node session's folder is set too", async () => {
  await agent.run('1', { session: 'js', language: 'node' });
  await call('set_cwd', { session: 'js', path: 'one' });
  expect((await agent.run('process.cwd()', { session: 'js' })).body).toContain(`${world.home}/one`);
});

test('runs a program with no shell, and keeps stdout and stderr apart', async () => {
  const finished = async (input, more) =>
    call('wait_shell', { run: (await call('start_shell', input)).run, ...more });
  expect((await finished({ command: 'echo "$HOME  x" | *', use_shell: false })).stdout).toBe(
    '$HOME  x | *\n',
  );
  expect(await finished({ argv: ['sh', '-c', 'echo abcdef; echo no >&2'] }, { max_chars: 3 })).toMatchObject({
    stdout: 'abc',
    stdout_chars: 7,
    stderr: 'no\n',
  });
  for (const pty of [false, true])
    expect(await finished({ argv: ['no-such-program'], pty })).toMatchObject({
      status: 'error',
      exit_code: 127,
    });
});

test('a hard timeout keeps the output so far', async () => {
  const { run, body } = await timedOutAfter('early', (timeout_seconds) =>
    sh('echo early; sleep 600', { timeout_seconds }),
  );
  expect(body).toMatch(/early\n.*time limit/);
  expect(await call('wait_shell', { run })).toMatchObject({ timed_out: true, exit_code: 124 });
});

test('write, tail, drain, signal and reap', async () => {
  const { run, pid } = await call('start_shell', {
    command: 'trap "echo usr1 >&2" USR1; while :; do read l && echo got $l; done',
  });
  await call('write_shell', { run, text: 'a\nb\n' });
  await agent.readUntil(run, /got b/);
  expect((await call('signal_shell', { run, signal: 'usr1', wait_seconds: 0 })).running).toBe(true);
  await agent.readUntil(run, /usr1/);
  const tail = await call('tail_shell', { run, lines: 1, stream: 'stdout', drain: true });
  expect(tail).toMatchObject({
    lines: [{ text: 'got b', time: expect.any(Number) }],
    buffered_lines: 3,
    skipped: 1,
  });
  expect((await call('tail_shell', { run })).lines).toMatchObject([{ stream: 'stderr', text: 'usr1' }]);
  expect(await call('signal_shell', { run, wait_seconds: 30 })).toMatchObject({
    status: 'interrupted',
    signal: 'SIGTERM',
    exit_code: 143,
  });
  expect(isAlive(pid)).toBe(false);
  await expect(call('write_shell', { run, text: 'x' })).rejects.toThrow('already ended');
  expect((await call('reap_shells')).reaped).toContain(run);
  expect((await call('list_shells')).shells).toEqual([]);
});

test('closing stdin ends a reader', async () => {
  const { run } = await call('start_shell', { argv: ['sort'] });
  await call('write_shell', { run, text: 'b\na\n', close: true });
  expect((await call('wait_shell', { run })).stdout).toBe('a\nb\n');
});

test.each([false, true])('stopping ends the whole tree (pty: %s)', async (pty) => {
  const { run, pids } = await startTree(agent, { pty });
  expect((await agent.call('list_sessions')).text).toContain(`run ${run} running`);
  await agent.call('interrupt', { run });
  expect((await call('wait_shell', { run })).status).toBe('interrupted');
  expect(pids.filter(isAlive)).toEqual([]);
});

test('closing a session ends its commands', async () => {
  const { pids } = await startTree(agent, { session: 'closing' });
  await agent.call('close_session', { session: 'closing' });
  expect(pids.filter(isAlive)).toEqual([]);
});

test('stopping the hub ends every command', async () => {
  const own = newWorld();
  const { pids } = await startTree(await own.agent());
  await own.cli(['stop']);
  expect(pids.filter(isAlive)).toEqual([]);
});

test('what a command leaves in the background goes on as a run of its own', async () => {
  const reply = await sh('mkfifo gate; (read x < gate; echo later; sleep 600) & echo pid $!');
  expect(reply.status).toBe('ok');
  const run = Number(/go on as run (\d+)/.exec(reply.body)[1]);
  await sh('echo > gate');
  await agent.readUntil(run, /later/);
  expect((await agent.call('interrupt', { run, force: true })).status).toBe('interrupted');
  expect(pidsIn(reply.body).filter(isAlive)).toEqual([]);
});

test('a flood is cut in the reply and capped on disk', async () => {
  const { text, run } = await sh(
    'echo first; yes 0123456789012345678901234567890123456789012345678 | head -c 100000000; echo last',
  );
  expect(text.length).toBeLessThan(10_000);
  expect(text).toMatch(/first[\s\S]*last/);
  expect((await agent.call('read_output', { run, from_line: 1_000_000, lines: 1 })).body).toContain(
    'dropped',
  );
  expect(await call('tail_shell', { run, lines: 1 })).toMatchObject({
    overflowed: true,
    lines: [{ text: 'last' }],
  });
});

test('only the person changes the shell and what is blocked', async () => {
  await expect(world.call('set_settings', { changes: { guard: false } })).rejects.toThrow('Only the person');
  await call('set_settings', { changes: { blocked_programs: ['date'], shell: '/bin/sh' } });
  const reply = await sh('echo ran\ndate');
  expect(reply.status).toBe('refused');
  expect(reply.body).toMatch(/^Refused, because the person has blocked date/);
  expect((await sh('echo $0')).body).toBe('/bin/sh');
  const { tools } = await agent.client.listTools();
  expect(tools.find(({ name }) => name === 'run_shell').description).toMatch(/^Run a sh command/);
  await call('set_settings', { changes: { blocked_programs: [], shell: '' } });
});

test("a quick command's input and environment outlast the hub", async () => {
  const own = newWorld();
  const cwd = dirname(own.write('project/notes.txt', ''));
  const first = await own.agent({ cwd });
  const given = { command: 'cat; echo "$MODE"', stdin: 'typed\n', env: { MODE: 'fast' } };
  const { run } = await first.call('run_shell', given);
  await own.cli(['stop']);
  expect((await own.call('rerun', { run })).output).toBe('typed\nfast');
});

test("a private session's command leaves no fingerprint of its secrets", async () => {
  const fingerprints = async (session: string, API_TOKEN: string) => {
    await sh('true', { session, env: { API_TOKEN } });
    const db = new Sqlite(join(world.data, 'repldeck.db'), { readonly: true });
    const stored = db.prepare("SELECT value FROM state WHERE key = 'known_secrets'").pluck().get();
    db.close();
    return stored;
  };
  await call('create_session', { name: 'unseen', private: true });
  const before = await fingerprints('main', 'tok_9fK3xQ7pL2mZ8vB1');
  expect(await fingerprints('unseen', 'tok_4hT6yW1nD5sR0cJ7')).toBe(before);
  expect(await fingerprints('main', 'tok_4hT6yW1nD5sR0cJ7')).not.toBe(before);
});
