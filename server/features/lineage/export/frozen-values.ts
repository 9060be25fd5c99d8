// Stands data files in for a step that only ReplDeck could run: the values as that step left them.
import { randomUUID } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Kernel } from '../../../core/kernels/kernel.ts';
import { checkpointFolderOf } from '../../../core/sessions/kernel-slot.ts';
import type { Session } from '../../../core/sessions/session.ts';
import { isSessionVariable } from '../../../protocol/effects.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { branch } from '../../undo/time-travel.ts';
import type { Graph } from '../graph.ts';
import type { Context } from '../needs.ts';
import type { Step } from '../steps.ts';
import { DataSecrets } from './data-secrets.ts';
import type { Secrets } from './secrets.ts';

export interface Frozen {
  code: string;
  /** Why, for each name that it could not write. */
  failed: Record<string, string>;
}

/** Lends a copy of the session as it was after a step. */
async function asAfter<Result>(
  live: Session,
  step: Step,
  { hub, caller }: Context,
  use: (copy: Session) => Promise<Result>,
): Promise<Result> {
  await live.whenSaved();
  const { folder } = live.slot;
  const timeline = folder.exists ? folder.read() : undefined;
  const index = timeline?.steps.findIndex((_changes, at) => timeline.runAt(at) === step.id) ?? -1;
  if (!timeline || index < 0) throw new Error('it has changed since, and no checkpoint of that step is kept');
  const name = `export-${randomUUID().slice(0, 8)}`;
  const package_folder = live.spec.language === 'node' ? hub.launcher.packageFolder(live.spec) : undefined;
  const copy = await hub.sessions.create(caller, { ...live.spec, name, package_folder }, async () => {
    await branch(folder, timeline.stateAt(index), step.id, checkpointFolderOf(hub.home, name));
    if (live.spec.sandbox) await hub.launcher.sandboxes.copyEnvironment(live.name, name);
  });
  try {
    return await use(copy);
  } finally {
    // Its values' finalizers must not remove what the session itself still uses.
    await copy.slot.checkpoints?.handOver().catch(() => {});
    await hub.sessions.close(name);
  }
}

async function secretsOf(name: string, code: string, kernel: Kernel, known: string[]): Promise<DataSecrets> {
  const found = new DataSecrets(known);
  for (let is_first = true; ; is_first = false) {
    const page = await kernel.query('handover.texts', { name, code, is_first });
    if (page.length === 0) return found;
    await found.readAll(page);
  }
}

export async function freeze(
  step: Step,
  graph: Graph,
  dataFolder: string,
  secrets: Secrets,
  context: Context,
): Promise<Frozen> {
  const { wrote = [], may_have_written = [], read = [] } = step.effects.names ?? {};
  const names = [...wrote, ...may_have_written].filter(isSessionVariable);
  if (names.length === 0) return { code: '', failed: {} };
  const code = step.info.kind === 'cell' ? step.info.code : '';
  const write = async (session: Session): Promise<Frozen> => {
    const kernel = await session.wake(context.caller);
    session.requireIdle();
    await mkdir(dataFolder, { recursive: true });
    const known = context.hub.runs.store.secrets.list();
    const refused: Record<string, string> = {};
    const marks: [string, string][] = [];
    for (const name of names) {
      const found = await secretsOf(name, code, kernel, known).catch((error) => ({
        all: [],
        refusal: messageOf(error),
      }));
      if (found.refusal) refused[name] = found.refusal;
      else marks.push(...secrets.marksFor(found.all, step.id));
    }
    const frozen = await kernel.query('handover.write_values', {
      names: names.filter((name) => !Object.hasOwn(refused, name)),
      marks,
      together: names.filter((name) => read.includes(name)),
      prefix: join(dataFolder, `run-${step.id}`),
      code,
    });
    Object.assign(frozen.failed, refused);
    for (const name of names)
      if (!name.startsWith('_') && !session.variables.get(name))
        frozen.failed[name] = 'it could not be saved';
    return frozen;
  };
  try {
    const { live } = graph.runs;
    if (!live) throw new Error('the session has closed');
    const isCurrent =
      names.every((name) => graph.lastWriter.get(name) === step) &&
      !live.currentRun &&
      graph.runs.head === graph.line.at(-1)?.id;
    return await (isCurrent ? write(live) : asAfter(live, step, context, write));
  } catch (error) {
    return {
      code: '',
      failed: Object.fromEntries(names.map((name) => [name, messageOf(error).replace(/\.$/, '')])),
    };
  }
}
