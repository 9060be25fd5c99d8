// `repldeck serve`. It is bundled apart, so that the other commands start without reading the whole hub.
import { once } from 'node:events';
import { VERSION } from '../../base/platform/installation.ts';
import { dataFolder } from '../../base/platform/paths.ts';
import { DeckError } from '../../protocol/errors.ts';
import { hostHub, hostUntilStopped } from '../host/host.ts';
import { connectToHub } from '../socket/client.ts';

export async function serve({ http }: { http?: number }): Promise<void> {
  const home = dataFolder();
  const host = await hostHub(home);
  if (!host && http === undefined) {
    throw new DeckError('conflict', `ReplDeck is already running in ${home}. "repldeck stop" stops it.`);
  }
  // So that a hub that would turn the panel away says so now.
  if (!host) (await connectToHub(home, { role: 'panel' }))?.socket.destroy();
  const stopped = host && hostUntilStopped(host);
  try {
    const door =
      http === undefined
        ? undefined
        : await (await import('../http/http-server.ts')).serveHttp(home, http, {
            hub: host?.hub,
            panel: true,
          });
    console.log(
      host
        ? `ReplDeck ${VERSION} is serving ${home}. Ctrl+C stops it.`
        : `Attached to the ReplDeck that is running in ${home}.`,
    );
    if (door?.mcpUrl) console.log(`MCP: ${door.mcpUrl}`);
    if (door) console.log(`Panel: ${door.panelUrl}`);
    await (stopped ?? once(process, 'SIGINT'));
    door?.close();
  } finally {
    await host?.stop();
  }
}
