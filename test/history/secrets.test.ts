import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskSecrets } from '../../server/base/masking/mask.ts';
import { CsvWriter } from '../../server/protocol/csv.ts';
import { MASK } from '../../server/protocol/secrets.ts';
import { parseTime } from '../../server/protocol/times.ts';
import { newWorld } from '../support/fixtures.ts';
import { scoreMasking } from './masking-score.ts';

test.each([
  'API_TOKEN=§ echo deploy',
  'export AWS_SECRET_ACCESS_KEY="§"',
  'STRIPE_KEY=§ make',
  'PGPASSWORD=§ psql',
  "password = '§'",
  'connect(user="a", password="§")',
  '{"api_key": "§"}',
  'os.environ["OPENAI_API_KEY"] = "§"',
  'const apiKey = "§";',
  '$env:GH_TOKEN = "§"',
  'tool --password § go',
  'tool --auth-token=§',
  'git clone https://ann:§@example.test/x',
  'curl -H "Authorization: Bearer §" x',
  'curl -u ann:§ x',
  'curl "x?a=1&access_token=§&b=2"',
  'mysql -u root -p§ db',
  'docker login -u ann -p § x',
  'password: §',
  "CREATE USER a PASSWORD '§'",
  '-----BEGIN RSA PRIVATE KEY-----§-----END RSA PRIVATE KEY-----',
])('masks %s', (template) => {
  const masked = maskSecrets(template.replace('§', 'not-a-real-one1'));
  expect(masked).toBe(template.replace('§', MASK));
  expect(maskSecrets(masked)).toBe(masked);
});

test.each(['ghp_', 'sk-ant-', 'xoxb-', 'AKIA'])('masks a bare %s key', (prefix) => {
  expect(maskSecrets(`use ${prefix}ABCDEFGH12345678 now`)).toBe(`use ${MASK} now`);
});

test('masks each key of a client, and nothing around it', () => {
  const [key, secret] = ['3f9a1c7e5b2d4e8fa6c0d9b17e4f2a58', 'q7Rk2mVx9LpZ4tWb8NcY5hJd'];
  const call = (one, other) => `t = Twython("${one}",\n  '${other}', timeout=5); t.get("${key}0")`;
  expect(maskSecrets(call(key, secret))).toBe(call(MASK, MASK));
});

test.each([
  'token = get_token()',
  'Client(token=token)',
  'Client(api_key=os.environ["KEY"])',
  'max_tokens=100',
  'TOKEN=$TOKEN make',
  'sorted(x, key=len)',
  'mkdir -p secret',
  'if token == "x": pass',
  'tokenizer = "bert"',
  'http://localhost:3000/a@b',
  'def f(token: str): pass',
  'docker login --password-stdin x',
  'connect(password=pw, user=u)',
  'for token in tokens: print(token)',
  'login(token=t)',
])('leaves %s', (text) => expect(maskSecrets(text)).toBe(text));

test('CSV guards formulas, counts them, and leaves other text as it is', () => {
  const writer = new CsvWriter();
  for (const text of ['=1+1', '+A1', '-x', '@a', '\t=1', ' =1'])
    expect(writer.row([text])).toBe(`"'${text}"\r\n`);
  for (const text of ['007', '-5', '-', 'Mary', 'TRUE', "'tis", '2025-03-27 22:37:00', 'x'.repeat(40_000)])
    expect(writer.row([text])).toBe(`"${text}"\r\n`);
  expect(writer.guarded).toBe(6);
});

test('times are ages or ISO', () => {
  expect(parseTime('since', '30m', 2_000_000)).toBe(200_000);
  expect(parseTime('since', '2026-03-01T10:00:00.123456+02:00')).toBe(Date.UTC(2026, 2, 1, 8, 0, 0, 123));
  for (const bad of ['yesterday', '2026-02-30', '2026-13-01', '5'])
    expect(() => parseTime('since', bad)).toThrow('30m, 1h, 2d');
});

test('a secret is masked whatever surrounds it, and masking again changes nothing', () => {
  const secret = fc.stringMatching(/^Z[A-Za-z0-9]{11,40}$/);
  const lines = fc.array(
    fc.string({ unit: fc.constantFrom(...'ab =:"\'()$#雪😀'.split(/(?:)/u), 'token', 'key') }),
  );
  const place = fc.constantFrom(
    (value) => `export API_TOKEN=${value}`,
    (value) => `password = "${value}"`,
    (value) => `{"client_secret": "${value}"}`,
    (value) => `psql postgres://me:${value}@db/x`,
    (value) => `tool --password '${value}'`,
    (value) => `Authorization: Bearer ${value}`,
  );
  fc.assert(
    fc.property(lines, place, secret, lines, (before, placed, value, after) => {
      const masked = maskSecrets([...before, placed(value), ...after].join('\n'));
      expect(masked).not.toContain(value);
      expect(masked.split('\n')).toHaveLength(before.length + after.length + 1);
      expect(maskSecrets(masked)).toBe(masked);
    }),
    { seed: 20261225, numRuns: 500 },
  );
});

test('the corpus: at least 95% of secrets are caught, and at most 2% of ordinary lines are masked', () => {
  for (const set of ['first', 'blind'] as const) {
    const { secrets, leaked, ordinary, damaged } = scoreMasking(set);
    expect(leaked.length / secrets, leaked.join('\n')).toBeLessThanOrEqual(0.05);
    expect(damaged.length / ordinary, damaged.join('\n')).toBeLessThanOrEqual(0.02);
  }
  expect(scoreMasking('first')).toMatchObject({ leaked: [], damaged: [] });
});

test('what was printed stays masked after a restart, and memories and workflows hold no secret', async () => {
  const world = newWorld();
  world.write('.env', 'SHOP_PASSWORD=dotenv-value\n');
  world.write('credentials', '[default]\naws_secret_access_key = file-value\n');
  const { call } = await world.panel();
  await call('run_code', { code: 'API_TOKEN = "typed-value"' });
  await call('run_code', { code: 'print(API_TOKEN, open(".env").read()[14:], open("credentials").read())' });
  expect((await call('remember', { content: 'The db has password="noted-value"' })).content).toContain(MASK);
  await call('create_agent', { name: 'a' });
  await call('set_agent_memory', { agent: 'a', key: 'api_key', value: 'agent-value' });
  const workflow = {
    inputs: { api_token: null },
    steps: { use: { shell: 'test -e go && echo "$T" > got', with: { T: `\${inputs.api_token}` } } },
  };
  const { run } = await call('run_workflow', { workflow, inputs: { api_token: 'input-value' } });
  await world.cli(['stop']);

  const after = await world.panel();
  const path = join(world.home, 'out.ipynb');
  await after.call('export_history', { path, session: 'main' });
  expect(readFileSync(path, 'utf8')).toContain(`${MASK} ${MASK}`);
  const stored = readFileSync(join(world.data, 'repldeck.db'), 'latin1');
  const shown = JSON.stringify([await after.call('recall', {}), await after.call('search_history', {})]);
  expect(readFileSync(path, 'utf8') + stored + shown).not.toMatch(
    /(dotenv|file|typed|noted|agent|input)-value/,
  );
  world.write('go', '');
  expect((await after.call('resume_workflow', { run })).status).toBe('ok');
  expect(readFileSync(join(world.home, 'got'), 'utf8')).toBe('input-value\n');
  await expect.poll(() => readFileSync(join(world.data, 'secrets.json'), 'utf8')).toBe('{}');
});

test('a password that was typed or set by name is masked in history and in the briefing', async () => {
  const world = newWorld();
  const [{ call }, agent] = [await world.panel(), await world.agent()];
  const asking = await agent.run('import getpass; typed = getpass.getpass()');
  await agent.call('send_input', { run: asking.run, text: 'getpass-value' });
  await agent.run('print("got", typed)');
  const command = 'printf "Password: "; read word; echo "got $word"';
  const shell = await agent.call('run_shell', { command, pty: true });
  await agent.call('send_input', { run: shell.run, text: 'prompt-value' });
  await call('set_variable', { name: 'api_key', value: 'set-value' });
  await call('add_note', { session: 'main', text: 'It needs password="note-value"' });
  await agent.run('DB_PASSWORD = "last-value"');
  const shown = JSON.stringify([await call('recall', {}), await call('search_history', {})]);
  expect(shown.split(`got ${MASK}`)).toHaveLength(3);
  expect(shown).not.toMatch(/(getpass|prompt|set|note|last)-value/);
  expect((await agent.run('api_key')).body).toContain("'set-value'");
});

test('a name whose branch has failed runs nothing', async () => {
  const agent = await newWorld().agent();
  await agent.call('call_tool', { name: 'branch_session', arguments: { session: 'absent', name: 'copy' } });
  expect((await agent.run('1', { session: 'copy' })).text).toContain('"copy" could not be created');
});
