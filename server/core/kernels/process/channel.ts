// The wires of a kernel process: RPC on descriptors 3 (to it) and 4 (from it), and output on 1 and 2.
// A message marked `fenced` takes its place in the output, at the fence that the kernel wrote for it.
// A kernel with a watchdog also has descriptor 5, for what must be heard while its main thread is held up.
import type { ChildProcess } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { parseObject, readLines, writeLine } from '../../../base/platform/lines.ts';
import { type RpcHandler, type RpcMessage, RpcPeer } from '../../../protocol/rpc.ts';
import type { Stream } from '../../../protocol/runs.ts';
import { OutputDemux } from './output-demux.ts';

export interface ChannelHandler {
  output(stream: Stream, text: string): void;
  /** Descriptor 2, which is not in order with the rest. */
  stderr(text: string): void;
  request: RpcHandler;
}

export function openChannel(child: ChildProcess, secret: string, handler: ChannelHandler): RpcPeer {
  const [stdout, stderr, replies] = [1, 2, 4].map((fd) => child.stdio[fd]) as [Readable, Readable, Readable];
  const requests = child.stdio[3] as Writable;
  const watchdog = child.stdio.at(5) as Writable | undefined;
  for (const pipe of child.stdio) pipe?.on('error', () => {});
  const peer = new RpcPeer((message) => {
    // A negative id is that of a request for which the main thread blocks.
    const isAwaited = (message.id ?? 0) < 0;
    writeLine(watchdog && isAwaited ? watchdog : requests, message);
    if (watchdog && message.method === 'interrupt') writeLine(watchdog, message);
  }, handler.request);

  // The two pipes race, so whichever side is ahead waits for the other.
  const messages: RpcMessage[] = [];
  const output: ({ stream: Stream; text: string } | { message?: RpcMessage })[] = [];
  const deliver = (): void => {
    for (let next = output[0]; next; next = output[0]) {
      if ('text' in next) {
        output.shift();
        handler.output(next.stream, next.text);
        continue;
      }
      const message = next.message ?? messages.shift();
      if (!message) return;
      output.shift();
      peer.receive(message);
    }
  };

  const demux = new OutputDemux(secret, {
    text: (stream, text) => output.push({ stream, text }),
    fence: (line) => output.push({ message: line === undefined ? undefined : (parseObject(line) ?? {}) }),
  });
  stdout.on('data', (chunk: Buffer) => {
    demux.push(chunk);
    deliver();
  });
  stderr.setEncoding('utf8').on('data', handler.stderr);
  const onFenced = (message: RpcMessage): void => {
    messages.push(message);
    deliver();
  };
  readLines(replies, {
    line(line) {
      const message = parseObject<RpcMessage & { fenced?: boolean }>(line);
      if (message?.fenced) onFenced(message);
      else if (message) peer.receive(message);
    },
  });
  return peer;
}
