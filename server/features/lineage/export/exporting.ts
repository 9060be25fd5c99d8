// Writes a session as a script, a notebook or a report.
import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, rmdir } from 'node:fs/promises';
import { basename, dirname, extname, join } from 'node:path';
import { maskSecrets } from '../../../base/masking/mask.ts';
import { writeFileAtomic } from '../../../base/platform/files.ts';
import { askKernel } from '../../../core/sessions/inspection.ts';
import { DeckError } from '../../../protocol/errors.ts';
import { LANGUAGES, languageOf } from '../../../protocol/languages.ts';
import type { ExportKind } from '../../../protocol/lineage.ts';
import type { MimeBundle } from '../../../protocol/runs.ts';
import type { SessionSpec } from '../../../protocol/sessions.ts';
import { isTakenBack } from '../deletions.ts';
import type { Context } from '../needs.ts';
import { outsideEffectsIn } from '../outside-effects.ts';
import { type SessionRuns, settledRuns } from '../steps.ts';
import { inputsOf } from '../story.ts';
import { notebookOf } from './notebook.ts';
import { Outputs } from './outputs.ts';
import { commandLine } from './plain.ts';
import { commandOf, deletionNotes, programOf, scriptOf } from './program.ts';
import { reportOf } from './report.ts';
import { type Choice, select } from './selection.ts';
import { sparingFiles } from './sparing.ts';
import { type Verdict, verify } from './verification.ts';

export interface ExportRequest extends Choice {
  session: string;
  path: string;
  kind: ExportKind;
  title?: string;
  notes?: string;
  /** Called with the outside effects that verifying will repeat, before it does. */
  beforeVerifying?(effects: string[]): void;
}

export interface Exported {
  steps: number;
  /** How many runs the session has had. */
  of: number;
  dataFolder?: string;
  notes: string[];
  outsideEffects: string[];
  verdict?: Verdict;
}

export const dataFolderOf = (path: string): string =>
  join(dirname(path), `${basename(path).replace(/\.(?=\w+$)/, '_')}_data`);

function commandScript(runs: SessionRuns, { only, path }: ExportRequest, context: Context): Exported {
  const commands = runs.all.filter(
    ({ id, info }) => info.kind === 'shell' && info.status !== 'refused' && (!only || only.includes(id)),
  );
  const blocks = commands.map((step) => {
    const { run, status, code } = step.info;
    const call = commandOf(step, context);
    const lacks = status === 'ok' ? step.effects.repeat?.lacks : status;
    if (isTakenBack(step, runs.all)) return `# %% run ${run} (taken back)\n${code.replace(/^/gm, '# ')}`;
    if (lacks)
      return `# %% run ${run} (${status === 'ok' ? `history lacks ${lacks}` : status})\n${code.replace(/^/gm, '# ')}`;
    return `# %% run ${run}\n${languageOf(path) === 'shell' ? commandLine(call) : `Set-Location '${call.cwd.replaceAll("'", "''")}'\n${code}`}`;
  });
  writeFileAtomic(path, `${blocks.join('\n\n')}\n`);
  const replayed = commands.filter((step) => step.info.status === 'ok' && !isTakenBack(step, runs.all));
  return {
    steps: commands.length,
    of: runs.all.length,
    notes: deletionNotes(replayed, false),
    outsideEffects: [],
  };
}

function requireOwnLanguage(path: string, session: string, language: string): void {
  const [named, own] = [languageOf(path), /python/.test(language) ? 'python' : language];
  if (!named || named === own || !Object.hasOwn(LANGUAGES, own)) return;
  const [ending] = LANGUAGES[own as keyof typeof LANGUAGES].endings;
  throw new DeckError(
    'invalid',
    `"${session}" ran ${language}, so a ${extname(path)} script of it would not run. End the path in ${ending}.`,
  );
}

async function resultsOf(
  runs: SessionRuns,
  names: string[],
  outputs: Outputs,
  { caller }: Context,
): Promise<[string, MimeBundle][]> {
  const results: [string, MimeBundle][] = [];
  for (const name of names) {
    const asked =
      runs.live && askKernel(runs.live, caller, (kernel) => kernel.query('variables.display', { name }));
    const bundle = await asked?.catch(() => undefined);
    if (bundle) results.push([name, outputs.masked(bundle)]);
  }
  return results;
}

export async function exportSession(request: ExportRequest, context: Context): Promise<Exported> {
  const { hub } = context;
  const { session, path, kind, variables, title, beforeVerifying } = request;
  const runs = await settledRuns(hub, session);
  if (kind === 'script' && ['shell', 'powershell'].includes(languageOf(path) ?? ''))
    return commandScript(runs, request, context);
  const language = runs.language ?? (kind === 'script' ? languageOf(path) : undefined) ?? 'python';
  if (kind === 'script') requireOwnLanguage(path, session, language);
  const cwd = runs.all.findLast(({ info }) => info.kind === 'cell')?.info.cwd ?? dirname(path);
  const spec: SessionSpec = runs.live?.spec ?? { name: session, language, cwd };
  const selection = await select(runs, { ...request, isReport: kind === 'report' }, hub);
  const dataFolder = dataFolderOf(path);
  const hadData = existsSync(dataFolder);
  await mkdir(dirname(path), { recursive: true });
  const target = { path, dataFolder, isNotebook: false };
  const program = await programOf(selection, spec, { ...target, isNotebook: kind === 'notebook' }, context);
  const { graph, parts, names } = selection;
  const steps = parts.flatMap(({ step, form }) => (form === 'note' ? [] : step));
  const replayed = parts.flatMap(({ step, form }) => (form === 'code' || form === 'command' ? step : []));
  const outsideEffects = outsideEffectsIn(graph, replayed, spec.cwd, hub);
  const inputs = await inputsOf(graph, steps, spec.cwd);
  if (kind === 'script') writeFileAtomic(path, scriptOf(program));

  let verdict: Verdict | undefined;
  if (beforeVerifying) {
    beforeVerifying(outsideEffects);
    const script = scriptOf(
      kind === 'notebook' ? await programOf(selection, spec, target, context) : program,
    );
    const trial = { script, path, names, secrets: program.secrets, spec, live: runs.live };
    verdict = await verify({ ...trial, around: (work) => sparingFiles(replayed, dataFolder, work) }, context);
  }
  const outputs = new Outputs(hub, runs.all, spec.cwd);
  const opening = request.notes && maskSecrets(request.notes);
  if (kind === 'notebook')
    writeFileAtomic(
      path,
      await notebookOf(
        program,
        language,
        outputs,
        [title && `# ${title}`, opening].filter(Boolean).join('\n\n'),
      ),
    );
  const notes =
    kind === 'report'
      ? program.notes.filter((note) => !/^(Data files|Masked secrets|Run .* deletes files)/.test(note))
      : program.notes;
  if (kind === 'report') {
    const results = await resultsOf(runs, variables ?? [], outputs, context);
    const remarks = [
      verdict?.text ?? 'The results have not been verified by running the code again.',
      ...notes,
    ];
    writeFileAtomic(
      path,
      await reportOf(program, outputs, { title: title ?? session, opening, results, inputs, remarks }),
    );
    // A report stands alone. What a verification has set aside there stays.
    for (const name of hadData ? [] : await readdir(dataFolder).catch(() => []))
      if (name.startsWith('run-')) await rm(join(dataFolder, name));
  }
  await rmdir(dataFolder).catch(() => {});
  const of = Math.max(
    steps.length,
    runs.all.filter(
      ({ info, effects }) => ['cell', 'shell'].includes(info.kind) || effects.after !== undefined,
    ).length,
  );
  return {
    steps: steps.length,
    of,
    dataFolder: existsSync(dataFolder) ? dataFolder : undefined,
    notes,
    outsideEffects,
    verdict,
  };
}
