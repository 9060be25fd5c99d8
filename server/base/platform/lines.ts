// Newline-delimited framing, used on every socket and control channel.

import type { OnReadOpts } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { isObject } from '../../protocol/json.ts';
import { LIMITS } from '../../protocol/limits.ts';

const NEWLINE = 10;

export interface LineHandler {
  line(text: string): void;
  /** A line was over the limit and has been dropped. Its two ends are given, to find whom to tell. */
  tooLong?(start: string, end: string): void;
}

const EXCERPT_BYTES = 256;
const READ_BYTES = 65_536;

/** Cost is linear in the input however it is chunked, and memory is bounded by `maxBytes`. */
export function lineSplitter(
  handler: LineHandler,
  maxBytes: number = LIMITS.messageBytes,
): (chunk: Buffer) => void {
  let parts: Buffer[] = [];
  let size = 0;
  let droppedStart: string | undefined;

  const hold = (part: Buffer): void => {
    parts.push(part);
    size += part.length;
    if (size <= maxBytes) return;
    const held = Buffer.concat(parts);
    droppedStart ??= held.toString('utf8', 0, EXCERPT_BYTES);
    parts = [held.subarray(-EXCERPT_BYTES)];
  };

  return (chunk) => {
    let from = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, from)) {
      const isWhole = size === 0 && end - from <= maxBytes;
      if (!isWhole) hold(chunk.subarray(from, end));
      const text = isWhole ? chunk.toString('utf8', from, end) : Buffer.concat(parts).toString();
      const start = droppedStart;
      parts = [];
      size = 0;
      droppedStart = undefined;
      from = end + 1;
      if (start !== undefined) handler.tooLong?.(start, text);
      else if (text) handler.line(text);
    }
    // A copy, since the reader may use its buffer again.
    if (from < chunk.length) hold(Buffer.from(chunk.subarray(from)));
  };
}

export function readLines(stream: Readable, handler: LineHandler): void {
  stream.on('data', lineSplitter(handler)).resume();
}

/** A socket's `onread` option. It spares each message a new buffer and the machinery of a stream. */
export function directReader(onChunk: (chunk: Buffer) => void): OnReadOpts {
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  return {
    buffer,
    callback(size) {
      onChunk(buffer.subarray(0, size));
      return true;
    },
  };
}

export function writeLine(stream: Writable, message: unknown): void {
  if (stream.writable) stream.write(`${JSON.stringify(message)}\n`);
}

/** Undefined for anything but a JSON object. */
export function parseObject<Message>(line: string): Message | undefined {
  try {
    const parsed = JSON.parse(line);
    return isObject(parsed) ? (parsed as Message) : undefined;
  } catch {
    return undefined;
  }
}

/** Reads one line, and leaves the stream paused with the rest unread. Undefined if it closes first. */
export function readFirstLine(stream: Readable): Promise<string | undefined> {
  return new Promise((resolve) => {
    const parts: Buffer[] = [];
    let size = 0;
    const onClose = (): void => resolve(undefined);
    const onData = (chunk: Buffer): void => {
      const end = chunk.indexOf(NEWLINE);
      parts.push(end < 0 ? chunk : chunk.subarray(0, end));
      size += chunk.length;
      if (size > LIMITS.messageBytes) stream.destroy();
      if (end < 0) return;
      stream.pause().off('data', onData).off('close', onClose);
      if (end + 1 < chunk.length) stream.unshift(chunk.subarray(end + 1));
      resolve(Buffer.concat(parts).toString());
    };
    stream.on('data', onData).on('close', onClose);
  });
}
