// Seeing and taking back what a run did to files.
import { z } from 'zod';
import { shownPath, whyNotKept } from '../../core/files/wording.ts';
import { awaitOwnRun } from '../../core/operations/awaiting.ts';
import { runId, waitSeconds } from '../../core/operations/fields.ts';
import { callText } from '../../core/operations/presentation.ts';
import { itsRunsSession } from '../../core/operations/targets.ts';
import { DeckError, messageOf } from '../../protocol/errors.ts';
import { type ChangedFile, type FileState, verbOf } from '../../protocol/files.ts';
import { diffOf } from './diff.ts';
import { type Context, defineOperation } from './needs.ts';
import { type NetChange, whyGone } from './restoring.ts';
import { changesOf, chosenFrom, folderOfRun, takeBack } from './taking-back.ts';

async function requireChanges(id: number, context: Context): Promise<NetChange[]> {
  const run = await context.hub.runs.get(id);
  if (!run.isFinished)
    throw new DeckError(
      'conflict',
      `Run ${id} has not ended. Wait for it, or stop it with interrupt(run=${id}).`,
    );
  const changes = changesOf([id], context);
  if (changes.length) return changes;
  throw new DeckError(
    'not_found',
    `No change to a file is recorded for run ${id}. A command's changes are followed only in a project folder, outside its dependency folders and large build folders.`,
  );
}

export const fileOperations = [
  defineOperation({
    name: 'restore_files',
    description:
      'Put back the files that a cell, command or tool created, overwrote or deleted. A file that has changed since is left alone. This can itself be taken back.',
    keywords:
      'I overwrote a file by accident, get a deleted file back, undelete, recover files, revert file changes, undo rm, the command clobbered my csv, roll back what a script did on disk, previous version of a file',
    effect: 'write',
    access: 'public',
    input: z.object({
      run: runId,
      paths: z.array(z.string().min(1)).min(1).optional().describe('Only these files or folders'),
      force: z.boolean().default(false).describe('Even a file that has changed since'),
      wait_seconds: waitSeconds(40),
    }),
    actsOn: itsRunsSession,
    fromSandbox: 'own-session',
    async handle({ run, paths, force, wait_seconds }, context) {
      const { hub, caller } = context;
      const all = await requireChanges(run, context);
      const changes = paths ? chosenFrom(all, paths, run, context) : all;
      const code = callText('restore_files', { run, paths, force: force || undefined });
      const session = hub.sessions.find(hub.runs.infoOf(run)?.session ?? '');
      const own = hub.runs.create({
        kind: 'tool',
        caller,
        code,
        session: session?.name,
        cwd: folderOfRun(run, context),
      });
      own.setStatus('running');
      session?.activity.record(caller, `restored the files of run ${run}, in run ${own.id}`);
      takeBack(own, { runs: [run], changes, force }, context).then(
        () => own.finish('ok'),
        (error) => {
          own.write('traceback', `${messageOf(error)}\n`);
          own.finish('error');
        },
      );
      return awaitOwnRun(own, wait_seconds, context);
    },
  }),

  defineOperation({
    name: 'list_run_files',
    description: 'Every file that a run read, created, overwrote or deleted.',
    keywords:
      'which files did that command touch, what did the cell write, files changed by a run, files modified',
    effect: 'read',
    access: 'public',
    input: z.object({ run: runId }),
    actsOn: itsRunsSession,
    fromSandbox: 'own-session',
    async handle({ run }, context) {
      const { runs, files } = context.hub;
      await runs.get(run);
      const folder = folderOfRun(run, context);
      const { changed = [], read = [], doubt } = runs.effects.get(run)?.files ?? {};
      return {
        changed: changed.map(
          (change): ChangedFile => ({
            path: change.path,
            name: shownPath(change.path, folder),
            kind: ((change.after ?? change.before) as FileState).kind,
            change: verbOf(change),
            not_kept:
              whyNotKept(change) ??
              (change.before?.not_kept ? undefined : whyGone(change.before, files.contents)),
          }),
        ),
        read: read.map(({ path }) => shownPath(path, folder)),
        doubt,
      };
    },
    present: ({ changed, read, doubt }) =>
      [
        ...read.map((name) => `read ${name}`),
        ...changed.map(
          ({ change, name, not_kept }) => `${change} ${name}${not_kept ? ` (not kept: ${not_kept})` : ''}`,
        ),
        ...(doubt ? [`${doubt}.`] : []),
      ].join('\n') || 'No file is recorded for that run.',
  }),

  defineOperation({
    name: 'diff_run_file',
    description: 'The lines that a run changed in a text file.',
    effect: 'read',
    access: 'panel',
    input: z.object({ run: runId, path: z.string() }),
    actsOn: itsRunsSession,
    async handle({ run, path }, context) {
      const [change] = chosenFrom(await requireChanges(run, context), [path], run, context);
      return diffOf(change as NetChange, context.hub.files.contents);
    },
  }),
];
