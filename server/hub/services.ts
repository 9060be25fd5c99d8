// The composition root: builds every service of a hub once, and ends them in the reverse order.

import type { Log } from '../base/platform/log.ts';
import { LoginEnvironment } from '../base/platform/login-environment.ts';
import { ProcessOwner } from '../base/platform/process-tree.ts';
import { openDatabase } from '../base/store/database.ts';
import { DiskBudget } from '../base/store/disk-budget.ts';
import { hasKeychain, KeychainSecretStore } from '../base/store/keychain.ts';
import { FileSecretStore } from '../base/store/secrets.ts';
import { SettingsStore } from '../base/store/settings.ts';
import { StateStore } from '../base/store/state.ts';
import { StoreWorker } from '../base/store/store-worker.ts';
import { FileKeeper } from '../core/files/file-keeper.ts';
import type { Catalogue, Feature, Services } from '../core/operations/operation.ts';
import { RunRegistry } from '../core/runs/run-registry.ts';
import { RunStore } from '../core/runs/run-store.ts';
import { KernelLauncher } from '../core/sessions/launch.ts';
import { RemoteKernels } from '../core/sessions/remote-kernels.ts';
import { SessionManager } from '../core/sessions/session-manager.ts';
import { historyFeature } from '../features/history/needs.ts';
import type { Invoke } from '../protocol/api.ts';
import { EventBus, type HubEvents } from '../protocol/events.ts';

interface Closable {
  close?(): unknown;
}

export function createServices(home: string, log: Log, invoke: Invoke, catalogue: Catalogue): Services {
  const events: HubEvents = new EventBus();
  const { db, warnings } = openDatabase(home, log);
  const storeWorker = new StoreWorker(home);
  const state = new StateStore(db);
  const settings = new SettingsStore(state, events);
  const secretsFile = new FileSecretStore(home);
  const secrets = hasKeychain(process.platform, process.env)
    ? new KeychainSecretStore(home, secretsFile)
    : secretsFile;
  const processes = new ProcessOwner();
  const login = new LoginEnvironment(processes);
  const isPrivate = (name: string): boolean => sessions.find(name)?.spec.private ?? false;
  const runs = new RunRegistry(home, new RunStore(db, state, log), events, isPrivate);
  const launcher = new KernelLauncher(
    home,
    processes,
    login,
    new RemoteKernels(state, secrets, login),
    settings,
    runs.store.secrets,
  );
  const disk = new DiskBudget(home, settings);
  const files = new FileKeeper({ home, db, log, settings, runs, disk });
  const sessions = new SessionManager({
    files,
    disk,
    home,
    db,
    state,
    settings,
    events,
    log,
    runs,
    launcher,
    invoke,
  });
  const features = new Map<Feature<unknown>, unknown>();

  const services: Services = {
    home,
    log,
    invoke,
    catalogue,
    warnings,
    events,
    db,
    state,
    settings,
    secrets,
    processes,
    login,
    runs,
    launcher,
    sessions,
    disk,
    files,
    storeWorker,
    use<Service>(feature: Feature<Service>): Service {
      if (!features.has(feature)) features.set(feature, feature(services));
      return features.get(feature) as Service;
    },
    async close(): Promise<void> {
      const owners = [
        db,
        storeWorker,
        processes,
        launcher,
        runs,
        disk,
        files,
        ...resident,
        { close: () => sessions.shutDown() },
        ...[...features.values()].filter((each) => !resident.includes(each)),
      ];
      for (const owner of owners.reverse() as Closable[]) {
        try {
          await owner.close?.();
        } catch (error) {
          log('A service failed to close', error);
        }
      }
    },
  };
  // These follow every run, so they are there from the start, and until the sessions have stopped.
  const resident: unknown[] = [services.use(historyFeature)];
  return services;
}
