// Runs an exported script in a fresh process, and compares its values with the session's.
import { randomUUID } from 'node:crypto';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { PYTHON_ROOT } from '../../../base/platform/installation.ts';
import { signalChild } from '../../../base/platform/process-tree.ts';
import { nameList } from '../../../core/checkpoints/wording.ts';
import type { Digests } from '../../../core/kernels/contract.ts';
import { digestsOf } from '../../../core/kernels/node/runtime/handover/digests.ts';
import type { Session } from '../../../core/sessions/session.ts';
import { plural } from '../../../protocol/format.ts';
import type { SessionSpec } from '../../../protocol/sessions.ts';
import type { Context } from '../needs.ts';
import { PUT_BACK_ALL } from './dialect.ts';

const LAST_WORDS_CHARS = 1200;

export interface Verdict {
  isVerified: boolean;
  text: string;
}

export interface Trial {
  script: string;
  /** The export, beside which the script runs. */
  path: string;
  names: string[];
  secrets: Record<string, string>;
  spec: SessionSpec;
  live?: Session;
  /** Surrounds the running of the script. */
  around<Result>(work: () => Promise<Result>): Promise<Result>;
}

const unverified = (why: string): Verdict => ({ isVerified: false, text: `Not verified: ${why}` });

function nodeEnding(names: string[], answer: string): string {
  const values = names.map(
    (name) => `...(typeof ${name} === 'undefined' ? [] : [[${JSON.stringify(name)}, ${name}]])`,
  );
  const sha256 =
    "(text) => process.getBuiltinModule('node:crypto').createHash('sha256').update(text).digest('hex')";
  const digests = `(${digestsOf})([${values}], ${sha256})`;
  return `\n;process.getBuiltinModule('node:fs').writeFileSync(${JSON.stringify(answer)}, JSON.stringify(${digests}));\nprocess.exit();\n`;
}

/** The script's digests, or what it said as it failed. */
async function runScript(
  { script, path, names, secrets, spec }: Trial,
  { hub, caller, signal }: Context,
): Promise<Digests | string> {
  const runtime = await hub.launcher.runtime(spec, caller);
  if (!runtime) return 'only a local Python or Node can run it.';
  const isNode = spec.language === 'node';
  const stem = join(dirname(path), `.verifying-${randomUUID().slice(0, 8)}`);
  const [file, answer] = [
    stem + (isNode ? (/\.[cm]?js$/.test(path) ? extname(path) : '.js') : '.py'),
    `${stem}.json`,
  ];
  const runner =
    isNode || spec.language === 'python2'
      ? [file]
      : [join(PYTHON_ROOT, 'scripts', 'verify.py'), file, answer, ...names];
  try {
    await writeFile(file, isNode ? script + nodeEnding(names, answer) : script, { mode: 0o600 });
    const env = { ...runtime.env, ...secrets, MPLBACKEND: 'Agg', [PUT_BACK_ALL]: '1' };
    const processes = await hub.launcher.processesOf(spec);
    const child = processes.spawn(runtime.interpreter, runner, {
      cwd: runtime.cwd,
      env,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    const stop = (): void => signalChild(child, 'SIGKILL');
    signal?.addEventListener('abort', stop);
    let said = '';
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      said = (said + text).slice(-LAST_WORDS_CHARS);
    });
    const code = await new Promise((resolve, reject) => child.on('close', resolve).on('error', reject));
    signal?.removeEventListener('abort', stop);
    if (signal?.aborted) return 'it was stopped.';
    if (code !== 0)
      return `the script failed.\n${said
        .replace(/^ {2}File .*verify\.py.*\n(?: {4}.*\n)*/gm, '')
        .replaceAll(file, 'the script')
        .trim()}`;
    return JSON.parse(await readFile(answer, 'utf8').catch(() => '{}'));
  } finally {
    await Promise.all([file, answer].map((each) => rm(each, { force: true })));
  }
}

function compare(names: string[], own: Digests, fresh: Digests): Verdict {
  const held = names.filter((name) => own[name]);
  const compared = held.filter((name) => own[name]?.exact);
  const doubtful: string[] = [];
  for (const name of compared) {
    const [mine, its] = [own[name], fresh[name]];
    if (!its) return unverified(`the script ran, but did not make ${name}.`);
    if (mine?.exact === its.exact || mine?.rounded === its.rounded) continue;
    if (mine?.library) {
      doubtful.push(name);
      continue;
    }
    const values =
      mine?.text && its.text ? `: ${mine.text} in the session, and ${its.text} in the script` : '';
    return unverified(
      `the script ran, but ${name} differs${values}. ${doubtful.length ? `Before it, the insides of ${nameList(doubtful)} differ too.` : 'It is the first that does.'}`,
    );
  }
  if (doubtful.length) {
    const libraries = nameList([...new Set(doubtful.map((name) => own[name]?.library as string))]);
    const rest = doubtful.length < compared.length ? 'All else that can be compared is the same. ' : '';
    return unverified(
      `the script ran, but the insides of ${nameList(doubtful)} differ. ${rest}An object of ${libraries} may hold a time or an id that differs between equal runs, so compare a result that is made from it.`,
    );
  }
  if (compared.length === 0)
    return unverified(
      `the script ran, but ${held.length ? `${nameList(held)} cannot be compared` : 'the session has none of its values to compare'}.`,
    );
  const rounded = compared.filter((name) => own[name]?.exact !== fresh[name]?.exact);
  const skipped = held.filter((name) => !own[name]?.exact);
  const sentences = [
    `Verified: a fresh process gave the same ${compared.length > 6 ? plural(compared.length, 'value') : nameList(compared)}.`,
    rounded.length > 0 && `${nameList(rounded)} agreed to nine digits.`,
    skipped.length > 0 && `${nameList(skipped)} cannot be compared.`,
  ];
  return { isVerified: true, text: sentences.filter(Boolean).join(' ') };
}

export async function verify(trial: Trial, context: Context): Promise<Verdict> {
  const { live } = trial;
  const kernel = await live?.wake(context.caller);
  live?.requireIdle();
  const names = trial.names.filter(
    (name) => !/^(module|function|type|class)$/.test(live?.variables.get(name)?.type ?? ''),
  );
  // First, since the script may change a file that a value reads lazily.
  const own = kernel?.calls.has('handover.digests')
    ? await kernel.query('handover.digests', { names })
    : undefined;
  const fresh = await trial.around(() => runScript({ ...trial, names }, context));
  if (typeof fresh === 'string') return unverified(fresh);
  if (own) return compare(names, own, fresh);
  return unverified(
    `the script ran to its end, but ${live ? "a Jupyter session's values cannot be compared" : 'the session has closed, so there are no values to compare'}.`,
  );
}
