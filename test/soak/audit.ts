// What must hold once the traffic has stopped. Each function returns the faults that it finds.
import { execFile, execFileSync } from 'node:child_process';
import { existsSync, globSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import Sqlite from 'better-sqlite3';
import type { World } from '../support/world.ts';
import type { Ledger } from './traffic.ts';

const ORPHAN_GRACE_MS = 5000;

/** By the scratch HOME in their environment, which also finds those that have lost their parent. */
export async function processesOf(world: World) {
  const { stdout } = await promisify(execFile)('ps', ['axeww', '-o', 'pid=,command='], {
    maxBuffer: 1 << 28,
  });
  return stdout
    .split('\n')
    .filter((line) => line.includes(`HOME=${world.home} `) || line.endsWith(`HOME=${world.home}`));
}

export async function orphans(world: World) {
  for (const deadline = Date.now() + ORPHAN_GRACE_MS; Date.now() < deadline; await sleep(50))
    if ((await processesOf(world)).length === 0) return [];
  return (await processesOf(world)).map((line) => `Orphan: ${line.slice(0, 200)}`);
}

export function footprint(pid: number) {
  const files = existsSync('/proc/self')
    ? readdirSync(`/proc/${pid}/fd`)
    : execFileSync('lsof', ['-Ff', '-p', String(pid)])
        .toString()
        .match(/^f\d/gm);
  return { mib: Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024, files: files.length };
}

export function executions({ folder, runs }: Ledger) {
  const [faults, seen] = [[], new Set()];
  const written = globSync(join(folder, 'ledger-*.txt')).map((path) => readFileSync(path, 'utf8'));
  for (const token of written.join('').trim().split('\n')) {
    if (seen.has(token)) faults.push(`${token} ran twice.`);
    seen.add(token);
  }
  for (const [token, { status }] of runs)
    if (status === 'ok' && !seen.has(token)) faults.push(`${token} was ok, and never ran.`);
  return faults;
}

export function storage(world: World, { runs, memories }: Ledger) {
  const db = new Sqlite(join(world.data, 'repldeck.db'));
  const faults = [];
  const findRun = db.prepare('SELECT code, status FROM runs WHERE id = ?');
  for (const [token, { run, status }] of runs) {
    const row = findRun.get(run);
    const isSettled = !['queued', 'running'].includes(status);
    if (!row?.code.includes(token) || (isSettled && row.status !== status))
      faults.push(`Run ${run} (${token}, ${status}) is stored as ${JSON.stringify(row)}.`);
  }
  const findMemory = db.prepare('SELECT content FROM memories WHERE id = ?').pluck();
  for (const [token, id] of memories)
    if (findMemory.get(id) !== `Fact ${token}`) faults.push(`Memory ${id} (${token}) is lost.`);
  const verdict = db.pragma('integrity_check', { simple: true });
  if (verdict !== 'ok' || db.pragma('foreign_key_check').length)
    faults.push(`The database is damaged: ${verdict}`);
  db.close();
  return faults;
}

/** The hub logs whatever it did not expect. */
export function surprises(world: World) {
  return readFileSync(join(world.data, 'logs', 'hub.log'), 'utf8')
    .split(/\n(?=\d{4}-)/)
    .filter((entry) => /Uncaught|failed|Could not/.test(entry));
}
