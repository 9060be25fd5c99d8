// serve, status and stop.
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, InvalidArgumentError } from 'commander';
import { CLI_SCRIPT, VERSION } from '../../../base/platform/installation.ts';
import { dataFolder } from '../../../base/platform/paths.ts';
import { isAlive } from '../../../base/platform/process-tree.ts';
import { formatBytes, formatDuration, plural } from '../../../protocol/format.ts';
import { connectToHub } from '../../socket/client.ts';
import { cliIntroduction, printJson, withHub } from '../hub-client.ts';
import type * as Serving from '../serve.ts';

/** How long a hub's process may linger after it has closed everything. */
const EXIT_WAIT_MS = 5000;

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) < 65_536) return Number(text);
  throw new InvalidArgumentError('Give a number up to 65535, or 0 for any free port.');
}

export const serve: typeof Serving.serve = (options) =>
  createRequire(CLI_SCRIPT)('./serve.cjs').serve(options);

async function status({ json }: { json?: boolean }): Promise<void> {
  const connection = await connectToHub(dataFolder(), cliIntroduction());
  const hub =
    connection &&
    (await withHub(
      async (call) => ({
        ...(await call('hub_status', {})),
        disk: await call('disk_usage', {}).catch(() => undefined),
      }),
      connection,
    ));
  if (!hub) process.exitCode = 1;
  if (json) return printJson({ running: Boolean(hub), ...hub });
  if (!hub) return console.log(`ReplDeck is not running in ${dataFolder()}.`);
  console.log(
    `ReplDeck ${hub.version} is running (${hub.host}, pid ${hub.pid}, up ${formatDuration(hub.uptime_seconds * 1000)}).`,
  );
  console.log(
    `${plural(hub.sessions, 'session')}, ${plural(hub.runs_in_progress, 'run')} in progress. Data folder: ${hub.data_folder}`,
  );
  const { bytes = 0, undo_bytes = 0, budget_bytes = 0 } = hub.disk ?? {};
  // An older hub cannot say.
  if (hub.disk)
    console.log(
      `Saved state takes ${formatBytes(bytes)}, of which undo has ${formatBytes(undo_bytes)} of its ${formatBytes(budget_bytes)}.${undo_bytes > 1e6 ? ' "repldeck call free_disk" gives that back.' : ''}`,
    );
  if (hub.version !== VERSION)
    console.log(`This command is ReplDeck ${VERSION}. To switch to it, run "repldeck stop".`);
  for (const warning of hub.warnings) console.log(warning);
}

async function stop(): Promise<void> {
  const connection = await connectToHub(dataFolder(), { role: 'stop' });
  if (!connection) return console.log('ReplDeck is not running.');
  await new Promise((resolve) => connection.socket.on('close', resolve).resume());
  for (const deadline = Date.now() + EXIT_WAIT_MS; isAlive(connection.pid) && Date.now() < deadline; )
    await sleep(10);
  console.log('ReplDeck has stopped.');
}

export function addHubCommands(program: Command): void {
  program
    .command('serve')
    .description('run the hub in the foreground, with no desktop')
    .option('--http <port>', 'also serve the panel and MCP on loopback, behind a token', parsePort)
    .action(serve);
  program
    .command('status')
    .description('say whether the hub is running; exit 1 if not')
    .option('--json', 'print JSON')
    .action(status);
  program.command('stop').description('stop the hub and everything that it started').action(stop);
}
