// The other end of the local socket, for the bridge, the CLI and the panel's hosts.
import { readFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { VERSION } from '../../base/platform/installation.ts';
import {
  directReader,
  lineSplitter,
  parseObject,
  readFirstLine,
  readLines,
  writeLine,
} from '../../base/platform/lines.ts';
import { addressFile } from '../../base/platform/paths.ts';
import type { Environment } from '../../protocol/caller.ts';
import { DeckError } from '../../protocol/errors.ts';
import { type Hello, type HubAddress, type Welcome, WIRE_VERSION } from '../../protocol/hello.ts';
import { type RpcHandler, type RpcMessage, RpcPeer } from '../../protocol/rpc.ts';

export type Introduction = Pick<Hello, 'role' | 'id' | 'profile' | 'interactive'>;

export interface HubConnection {
  /** With the welcome already read. It is paused, unless its lines go to an `onLine`. */
  socket: Socket;
  version: string;
  pid: number;
}

function readAddress(home: string): HubAddress | undefined {
  try {
    return parseObject(readFileSync(addressFile(home), 'utf8'));
  } catch {
    return undefined;
  }
}

function workingFolder(): string {
  try {
    return process.cwd();
  } catch {
    // It has been deleted.
    return '/';
  }
}

function open(path: string, onLine?: (line: string) => void): [Socket, Promise<string | undefined>] {
  if (!onLine) {
    const socket = connect(path);
    return [socket, readFirstLine(socket)];
  }
  const first = Promise.withResolvers<string | undefined>();
  let take: (line: string) => void = first.resolve;
  const line = (text: string): void => {
    take(text);
    take = onLine;
  };
  const socket = connect({ path, onread: directReader(lineSplitter({ line })) });
  return [socket.on('close', () => first.resolve(undefined)), first.promise];
}

/** Undefined if no hub is running. Throws if one is, and turns us away. */
export async function connectToHub(
  home: string,
  introduction: Introduction,
  onLine?: (line: string) => void,
): Promise<HubConnection | undefined> {
  const address = readAddress(home);
  if (!address?.socket) return undefined;
  const [socket, firstLine] = open(address.socket, onLine);
  socket.on('error', () => {});
  const hello: Hello = {
    ...introduction,
    wire: WIRE_VERSION,
    version: VERSION,
    token: address.token,
    pid: process.pid,
    cwd: workingFolder(),
    env: process.env as Environment,
  };
  writeLine(socket, hello);
  const welcome = parseObject<Welcome>((await firstLine) ?? '');
  if (welcome?.ok) return { socket, version: welcome.version, pid: welcome.pid };
  socket.destroy();
  // A new hub may have taken the old one's place since the address was read.
  if (!welcome || readAddress(home)?.token !== address.token) return undefined;
  throw new DeckError('conflict', welcome.message);
}

export function rpcOverSocket(socket: Socket, handle: RpcHandler): RpcPeer {
  const peer = new RpcPeer((message) => writeLine(socket, message), handle);
  socket.on('close', () => peer.close(new DeckError('unavailable', 'ReplDeck stopped before it answered.')));
  readLines(socket, {
    line: (line) => peer.receive(parseObject<RpcMessage>(line) ?? {}),
    tooLong: () => socket.destroy(),
  });
  return peer;
}
