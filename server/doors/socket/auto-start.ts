// Reaches the hub, starting one if none is running. Many clients may race; the folder's lock picks one hub.

import { spawn } from 'node:child_process';
import { homedir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { desktopCommand, hasDesktop } from '../../base/platform/desktop.ts';
import { isFolder } from '../../base/platform/files.ts';
import {
  BACKGROUND_HUB,
  CLI_SCRIPT,
  type Command,
  entryPath,
  nodeCommand,
} from '../../base/platform/installation.ts';
import { DeckError } from '../../protocol/errors.ts';
import { ALREADY_RUNNING } from '../../protocol/hello.ts';
import { connectToHub, type HubConnection, type Introduction } from './client.ts';

const START_TIMEOUT_MS = 45_000;
const RETRY_MS = 8;
/** The hub that beat ours may have been on its way out, so after this long we start another. */
const RESTART_MS = 2000;

/** The hub serves every client, so it inherits from this one only what describes the machine and the user. */
const SHARED_VARIABLE =
  /^(HOME|USER|USERNAME|USERPROFILE|LOGNAME|SHELL|PATH|PATHEXT|LANG|LC_.*|TZ|TMPDIR|TE?MP|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_.*|DBUS_.*|SSH_AUTH_SOCK|SYSTEM(ROOT|DRIVE)|WINDIR|COMSPEC|(LOCAL)?APPDATA|PROGRAM.*|HOME(DRIVE|PATH)|APPIMAGE|(HTTPS?|NO|ALL)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_.*|REPLDECK_(?!PARENT|LAUNCHER).*)$/i;

interface Attempt {
  /** Undefined while it runs. */
  exitCode(): number | undefined;
  errors(): string;
  release(): void;
}

type Way = () => Attempt;

/** A helper is ours, and ends when it is released. A hub is left running. */
function start({ command, args, env }: Command, home: string, isHelper: boolean): Attempt {
  const shared = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => SHARED_VARIABLE.test(name)),
  );
  // Detached, it has no console to hide, and `windowsHide` would hide the app's first window.
  const child = spawn(command, args, {
    env: { ...shared, ...env, REPLDECK_HOME: home },
    cwd: isFolder(homedir()) ? homedir() : undefined,
    detached: !isHelper,
    windowsHide: isHelper,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let errors = '';
  let exitCode: number | undefined;
  const addError = (error: unknown): void => {
    errors += String(error);
  };
  child.stderr?.on('data', addError);
  child.on('error', addError).on('close', (code) => {
    exitCode = code ?? 1;
  });
  return {
    exitCode: () => exitCode,
    errors: () => errors.trim(),
    release() {
      child.stderr?.destroy();
      child.unref();
      if (isHelper) child.kill();
    },
  };
}

/** The best first. The last is the one that can say why it failed. */
function waysToStart(home: string): Way[] {
  const desktop = hasDesktop(process.platform, process.env) ? desktopCommand('--hidden') : undefined;
  const hubs = [desktop ?? [], nodeCommand(CLI_SCRIPT, BACKGROUND_HUB)].flat();
  const helpers =
    process.platform === 'win32'
      ? hubs.map((hub) => nodeCommand(entryPath('outside-job'), JSON.stringify(hub)))
      : [];
  return [...helpers, ...hubs].map((command) => () => start(command, home, helpers.includes(command)));
}

export async function connectOrStart(
  home: string,
  introduction: Introduction,
  onLine?: (line: string) => void,
): Promise<HubConnection> {
  let ways: Way[] | undefined;
  let attempt: Attempt | undefined;
  let lostRaceAt: number | undefined;
  try {
    for (const deadline = Date.now() + START_TIMEOUT_MS; Date.now() < deadline; await sleep(RETRY_MS)) {
      const connection = await connectToHub(home, introduction, onLine);
      if (connection) return connection;
      ways ??= waysToStart(home);
      if (attempt) {
        const code = attempt.exitCode();
        if (code === undefined) continue;
        if (code === ALREADY_RUNNING || code === 0) {
          lostRaceAt ??= Date.now();
          if (Date.now() - lostRaceAt < RESTART_MS) continue;
        } else if (ways.shift() && ways.length === 0) {
          throw new DeckError('unavailable', `ReplDeck could not start. ${attempt.errors()}`);
        }
        attempt.release();
      }
      lostRaceAt = undefined;
      attempt = ways[0]?.();
    }
    throw new DeckError('unavailable', `ReplDeck did not start in time. See logs/hub.log in ${home}.`);
  } finally {
    attempt?.release();
  }
}
