// The calls of one client. Each that has an effect carries a token of its own, so that it can be traced.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Random } from '../support/seeded.ts';
import type { Agent, World } from '../support/world.ts';

const MIX = {
  cell: 110,
  failing: 8,
  noisy: 4,
  shell: 16,
  remember: 16,
  recall: 6,
  search: 4,
  inspect: 12,
  reread: 10,
  list: 4,
  undo: 6,
  interrupt: 3,
  close: 1,
  sql: 2,
  explain: 4,
  export: 1,
  restore: 4,
};

/** Clients give up at 60 seconds. */
const PATIENCE = { timeout: 60_000 };

/** Enough for the kept versions to fill the disk budget in a full soak. */
const CALLS_PER_FILE = 15_000;

export class Ledger {
  calls = 0;
  /** By token, what a client was told. */
  runs = new Map<string, { run: number; status: string }>();
  memories = new Map<string, number>();
  refusals = new Map<string, number>();
  unanswered: string[] = [];
  /** Answers that were not what they had to be. */
  wrong: string[] = [];
  checked = { sql: 0, explain: 0, export: 0, restore: 0 };
  folder: string;

  constructor(world: World) {
    this.folder = world.home;
  }

  /** Each write keeps the file's earlier version, so one file for all would make the soak quadratic. */
  get fileName() {
    return `ledger-${Math.floor(this.calls / CALLS_PER_FILE)}.txt`;
  }
}

export const languageOf = (session: string) => (/(7|export)$/.test(session) ? 'node' : 'python');

export class Client {
  agent: Agent;
  wasKilled = false;
  lastRun = 1;
  parts: { world: World; ledger: Ledger; random: Random; sessions: string[]; name: string };

  constructor(parts: Client['parts']) {
    this.parts = parts;
  }

  async connect() {
    const { world, name } = this.parts;
    for (let attempt = 1; ; attempt++) {
      try {
        this.agent = await world.agent({ name });
        this.wasKilled = false;
        return;
      } catch (error) {
        // The hub may be killed in the middle of the handshake, which is answered with an error.
        if (attempt === 3) throw error;
      }
    }
  }

  kill() {
    if (this.wasKilled) return;
    this.wasKilled = true;
    process.kill(this.agent.transport.pid, 'SIGKILL');
  }

  /** Undefined unless the call was made. */
  async call(tool: string, args: object) {
    const { ledger } = this.parts;
    ledger.calls++;
    try {
      const reply = await this.agent.call(tool, args, PATIENCE);
      if (!reply.isError) return reply;
      const kind = `${tool}: ${reply.text.replace(/\d+/g, 'N').split(/\. /)[0]}`;
      ledger.refusals.set(kind, (ledger.refusals.get(kind) ?? 0) + 1);
    } catch (error) {
      if (this.wasKilled) await this.connect();
      else ledger.unanswered.push(`${tool} ${JSON.stringify(args)}: ${error.message}`);
    }
  }

  async traced(token: string, tool: string, args: object) {
    const reply = await this.call(tool, args);
    if (!reply) return;
    this.parts.ledger.runs.set(token, { run: reply.run, status: reply.status });
    this.lastRun = reply.run;
    return reply;
  }

  tool(name: string, args: object) {
    return this.call('call_tool', { name, arguments: args });
  }

  check(kind: keyof Ledger['checked'], text: string, expected: string) {
    const { checked, wrong } = this.parts.ledger;
    checked[kind]++;
    if (!text.includes(expected)) wrong.push(`${kind}: "${expected}" is not in ${text.slice(0, 500)}`);
  }

  async step() {
    const { ledger, random, sessions, name } = this.parts;
    const [session, token] = [random.pick(sessions), `${name}x${ledger.calls}x`];
    const language = languageOf(session);
    const cell = (python: string, node: string, more = {}) => {
      const [path, line] = [JSON.stringify(join(ledger.folder, ledger.fileName)), `"${token}\\n"`];
      const code =
        language === 'node'
          ? `require("fs").appendFileSync(${path}, ${line}); ${node}`
          : `open(${path}, "a", buffering=1).write(${line})\n${python}`;
      return this.traced(token, 'run_code', { code, session, language, ...more });
    };
    const variable = `v${random.below(8)}`;
    const steps: Record<keyof typeof MIX, () => Promise<unknown>> = {
      cell: () => cell(`${variable} = ["${token}"] * 20`, `var ${variable} = Array(20).fill("${token}")`),
      failing: () => cell('1 / 0', 'null.x'),
      noisy: () => cell('print("line\\n" * 5000)', 'console.log("line\\n".repeat(5000))'),
      shell: () => this.traced(token, 'run_shell', { command: `echo ${token} >> ${ledger.fileName}` }),
      remember: async () => {
        const reply = await this.call('remember', { content: `Fact ${token}` });
        if (reply) ledger.memories.set(token, Number(/#(\d+)/.exec(reply.text)[1]));
      },
      recall: () => this.call('recall', { query: token }),
      search: () => this.call('search_history', { query: name }),
      inspect: () => this.call('inspect', { session }),
      reread: () => this.call('read_output', { run: this.lastRun, from_line: 1 }),
      list: () => this.call('list_sessions', {}),
      undo: () => this.call('undo', { session, force: true }),
      interrupt: async () => {
        // It ends by itself, in case its client is killed before it can interrupt.
        const reply = await cell(
          'import time; time.sleep(2)',
          'await new Promise((go) => setTimeout(go, 2000))',
          {
            wait_seconds: 0.01,
          },
        );
        if (reply) await this.call('interrupt', { run: reply.run });
      },
      close: () => this.call('close_session', { session }),
      sql: async () => {
        // In a few sessions, since each then holds pandas and DuckDB.
        const request = { session: `sql${random.below(2)}`, language: 'sql' };
        const reply = await this.call('run_code', {
          ...request,
          code: `SELECT '${token}' || sum(i) AS s FROM range(5) t(i)`,
        });
        if (reply?.status === 'ok') this.check('sql', reply.text, `${token}10`);
      },
      explain: async () => {
        const made = await cell(`${token} = 1`, `var ${token} = 1`);
        const story =
          made?.status === 'ok' && (await this.tool('explain_variable', { session, name: token }));
        // Another client may have undone it, which is refused.
        if (story) this.check('explain', story.text, `run ${made.run} by ${name}`);
        await this.tool('delete_variables', { session, names: [token] });
      },
      export: async () => {
        const own = { session: `${name}-export`, language: 'node' };
        const made = await this.call('run_code', { ...own, code: `var kept = "${token}"` });
        const path = join(this.parts.world.home, `${name}.js`);
        const request = { session: own.session, path, variables: ['kept'], overwrite: true };
        const reply = made?.status === 'ok' && (await this.tool('export_session', request));
        // A kill just after the reply takes the cell back.
        const isCurrent =
          reply?.status === 'ok' &&
          (await this.call('run_code', { ...own, code: 'kept' }))?.text.includes(token);
        if (isCurrent) this.check('export', readFileSync(path, 'utf8'), token);
      },
      restore: async () => {
        const path = this.parts.world.write(`projects/${name}/file.txt`, token);
        const run = await this.call('run_shell', { command: 'echo spoilt > file.txt', cwd: dirname(path) });
        const reply = run?.status === 'ok' && (await this.tool('restore_files', { run: run.run }));
        if (run?.status === 'ok') this.check('restore', run.text, 'overwrote file.txt');
        if (reply?.status === 'ok') this.check('restore', readFileSync(path, 'utf8'), token);
      },
    };
    await steps[random.weighted(MIX)]();
  }
}
