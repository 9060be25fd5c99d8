// A hub with its doors open. The desktop app and `repldeck serve` both host one through this.

import { existsSync } from 'node:fs';
import { makePrivateFolder } from '../../base/platform/files.ts';
import { trimHeap } from '../../base/platform/heap.ts';
import { VERSION } from '../../base/platform/installation.ts';
import { openLog } from '../../base/platform/log.ts';
import { refreshPythonCopy } from '../../base/platform/python-copy.ts';
import { lockFolder } from '../../base/store/folder-lock.ts';
import { launcherPath, writeLauncher } from '../../features/clients/launcher.ts';
import type { Hub } from '../../hub/hub.ts';
import { DeckError, messageOf } from '../../protocol/errors.ts';
import { followHttpSetting } from './http-setting.ts';

/** With no run for this long, a hub that has its process to itself gives back spare memory. */
const QUIET_MS = 10_000;

export interface Host {
  hub: Hub;
  /** Resolves once the hub and its children are gone, whoever asked for that. */
  stopped: Promise<void>;
  stop(): Promise<void>;
}

async function open(home: string, unlock: () => void): Promise<Host> {
  // Loaded only now, so that a hub that loses the race for the lock costs little.
  const [{ createHub }, { CATALOGUE }, { listen }, { resumeWorkflows }] = await Promise.all([
    import('../../hub/hub.ts'),
    import('./catalogue.ts'),
    import('../socket/listener.ts'),
    import('../../features/workflows/operations.ts'),
  ]);
  const log = openLog(home);
  refreshPythonCopy();
  const hub = createHub(home, log, CATALOGUE);
  // Before any client can ask, so that none sees such a run as crashed.
  await resumeWorkflows(hub).catch((error) => log('Workflows could not be resumed', error));
  const stopRequest = Promise.withResolvers<void>();
  const listener = await listen(hub, stopRequest.resolve);
  const closeHttp = followHttpSetting(hub);
  log(`ReplDeck ${VERSION} started, pid ${process.pid}`);

  try {
    if (existsSync(launcherPath(home))) writeLauncher(home);
  } catch (error) {
    hub.warnings.push(`Clients may not be able to start this copy of ReplDeck: ${messageOf(error)}`);
  }

  // One bug must not take every session with it.
  const onUncaught = (error: unknown): void => log('Uncaught', error);
  process.on('uncaughtException', onUncaught).on('unhandledRejection', onUncaught);

  const stopped = stopRequest.promise.then(async () => {
    listener.stopAccepting();
    hub.events.emit({ type: 'stopping' });
    await hub.close();
    await new Promise(setImmediate);
    await closeHttp();
    log('Stopped');
    listener.disconnectAll();
    unlock();
  });
  const stop = (): Promise<void> => {
    stopRequest.resolve();
    return stopped;
  };
  return { hub, stopped, stop };
}

/** Undefined if another hub has the data folder. */
export async function hostHub(home: string): Promise<Host | undefined> {
  let unlock: (() => void) | undefined;
  try {
    unlock = lockFolder(makePrivateFolder(home));
    return unlock && (await open(home, unlock));
  } catch (error) {
    unlock?.();
    if (error instanceof DeckError) throw error;
    throw new DeckError(
      'unavailable',
      `The data folder ${home} cannot be used: ${messageOf(error)}. Check its permissions and free space, or set REPLDECK_HOME to another folder.`,
    );
  }
}

/** For a process that exists to host: stops the hub on a signal, and resolves once it has stopped. */
export function hostUntilStopped(host: Host): Promise<void> {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, host.stop);
  const quiet = setTimeout(trimHeap, QUIET_MS).unref();
  host.hub.runs.store.saved.subscribe(() => quiet.refresh());
  return host.stopped.finally(() => clearTimeout(quiet));
}
