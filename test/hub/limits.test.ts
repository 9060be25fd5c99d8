// Past each limit the answer is a refusal that names the fix, and the hub goes on.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '../../server/protocol/limits.ts';
import { sharedWorld } from '../support/fixtures.ts';
import { BIN } from '../support/world.ts';

const world = sharedWorld();
const refusal = (text: RegExp) => ({ isError: true, text: expect.stringMatching(text) });

test('code size and message size', async () => {
  const agent = await world.agent();
  const comment = (length: number) => '#'.padEnd(length, 'x');
  expect((await agent.run(comment(LIMITS.codeChars))).status).toBe('ok');
  expect(await agent.run(comment(LIMITS.codeChars + 1))).toMatchObject(refusal(/put data in a file/));
  await expect(agent.run(comment(LIMITS.messageBytes))).rejects.toThrow(/over 64 MiB.*file/);
  expect((await agent.run('1')).body).toBe('1');
});

test('nesting, even deeper than any stack', async () => {
  // Written by hand, since a client's own JSON.stringify would overflow first.
  const bridge = spawn(process.execPath, [BIN, 'mcp'], { env: world.env, cwd: world.home });
  onTestFinished(() => void bridge.kill());
  const replies = createInterface(bridge.stdout);
  const ask = async (method: string, params: string) => {
    bridge.stdin.write(`{"jsonrpc":"2.0","id":1,"method":"${method}","params":${params}}\n`);
    return (await once(replies, 'line'))[0];
  };
  await ask(
    'initialize',
    '{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"x","version":"1"}}',
  );
  const set = (depth: number) =>
    ask(
      'tools/call',
      `{"name":"call_tool","arguments":{"name":"set_variable","arguments":{"name":"deep","value":${'['.repeat(depth)}${']'.repeat(depth)}}}}`,
    );
  expect(await set(200_000)).toMatch(/nested more than 200 levels.*"isError":true/);
  expect(await set(LIMITS.nesting - 2)).toMatch(/\[run \d+ ok/);
});

test('a burst of large calls is answered, from a pipe or a file, with no warning', async () => {
  const start = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'x', version: '1' } };
  const code = `print(len("${'é'.repeat(50_000)}"))`;
  const cell = { method: 'tools/call', params: { name: 'run_code', arguments: { code, session: 'burst' } } };
  const input = [{ method: 'initialize', params: start }, ...Array(20).fill(cell)]
    .map((message, id) => `${JSON.stringify({ jsonrpc: '2.0', id, ...message })}\n`)
    .join('');
  const file = openSync(world.write('burst.jsonl', input), 'r');
  onTestFinished(() => closeSync(file));
  for (const source of [{ input }, { stdio: [file] }]) {
    const { stdout, stderr } = spawnSync(process.execPath, [BIN, 'mcp'], {
      env: world.env,
      cwd: world.home,
      encoding: 'utf8',
      timeout: 100_000,
      ...source,
    });
    expect(stdout.match(/\\n50000/g)).toHaveLength(20);
    expect(stderr).toBe('');
  }
});

test('queue depth', async () => {
  const agent = await world.agent();
  const cell = (code: string) => agent.run(code, { session: 'queue', wait_seconds: 0 });
  const { run } = await cell('input()');
  const queued = await Promise.all(Array.from({ length: LIMITS.queuedCells }, () => cell('n = 1')));
  expect(queued.filter(({ status }) => status === 'queued')).toHaveLength(LIMITS.queuedCells);
  expect(await cell('n = 2')).toMatchObject(refusal(new RegExp(`waiting behind run ${run}.*interrupt`)));
  await agent.call('close_session', { session: 'queue' });
  expect((await agent.run('1')).status).toBe('ok');
});

test('sessions', async () => {
  const [agent, panel] = [await world.agent(), await world.panel()];
  const existing = (await panel.call('list_sessions', {})).sessions.length;
  for (let count = existing; count < LIMITS.sessions; count++)
    await panel.call('run_shell', { session: `s${count}`, command: 'true' });
  expect(await agent.run('1', { session: 'one-more' })).toMatchObject(refusal(/500 sessions.*close_session/));
  await agent.call('close_session', { session: 's100' });
  expect((await agent.run('1', { session: 'one-more' })).status).toBe('ok');
});
