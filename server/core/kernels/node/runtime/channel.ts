// The kernel's end of the control channel. docs/architecture.md has the messages.
import { Socket } from 'node:net';
import { Worker } from 'node:worker_threads';
import { directReader, lineSplitter } from '../../../../base/platform/lines.ts';
import { LIMITS } from '../../../../protocol/limits.ts';
import type { RpcMessage } from '../../../../protocol/rpc.ts';
import { writeAll } from './output.ts';

/** A write up to this size is never interleaved with another process's. */
const ATOMIC_BYTES = 512;

export class Channel {
  private readonly awaited = new Map<number, (reply: RpcMessage) => void>();
  private nextId = 1;
  /** Shared with the watchdog: the last interrupt that was taken, and the last blocking request answered. */
  private readonly taken = new Int32Array(new SharedArrayBuffer(8));

  constructor(private readonly secret: string) {}

  listen(onRequest: (request: RpcMessage) => void): void {
    const { taken } = this;
    const watchdog = new Worker(new URL('watchdog.mjs', import.meta.url), {
      workerData: taken,
      execArgv: [],
      env: {},
      stdout: true,
      stderr: true,
    });
    // An interrupt can unwind any handler, so lines wait here, and each gets a turn of the event loop to itself.
    const inbox: string[] = [];
    const takeNext = (): void => {
      const line = inbox.shift();
      if (line === undefined) return;
      if (inbox.length) setImmediate(takeNext);
      const message: RpcMessage = JSON.parse(line);
      const id = message.id as number;
      if (message.method === 'interrupt' && id > Atomics.load(taken, 0)) Atomics.store(taken, 0, id);
      if (message.method !== undefined) {
        onRequest(message);
        return;
      }
      this.awaited.get(id)?.(message);
      this.awaited.delete(id);
    };
    watchdog.on('message', (line: string) => {
      inbox.push(line);
      takeNext();
    });
    const split = lineSplitter({ line: (line) => inbox.push(line) });
    const onread = directReader((chunk) => {
      split(chunk);
      takeNext();
    });
    new Socket({ fd: 3, readable: true, writable: false, onread }).on('error', () => {}).resume();
  }

  /** Sends a message, in its place among the output. A short one goes in whole, which saves the hub a read. */
  send(message: RpcMessage): void {
    const mark = `\0${this.secret}m`;
    const marked = Buffer.from(`${mark}${JSON.stringify({ ...message, fenced: true })}\n`);
    if (marked.length <= ATOMIC_BYTES) {
      writeAll(1, marked);
      return;
    }
    const line = marked.subarray(mark.length);
    if (line.length >= LIMITS.messageBytes) {
      throw new Error(`That is ${line.length >> 20} MiB, too much to send at once. Write it to a file.`);
    }
    writeAll(1, `\0${this.secret}f`);
    writeAll(4, line);
  }

  /** Stops this thread until the hub has answered. The watchdog knows such a request by its negative id. */
  requestBlocking(method: string, params: unknown): void {
    const id = this.nextId++;
    this.send({ id: -id, method, params });
    for (let last = Atomics.load(this.taken, 1); last < id; last = Atomics.load(this.taken, 1))
      Atomics.wait(this.taken, 1, last);
  }

  request<Result>(method: string, params: unknown): Promise<Result> {
    return new Promise((resolve, reject) => {
      const id = this.nextId++;
      this.send({ id, method, params });
      this.awaited.set(id, ({ result, error }) =>
        error ? reject(new Error(error.message)) : resolve(result as Result),
      );
    });
  }
}
