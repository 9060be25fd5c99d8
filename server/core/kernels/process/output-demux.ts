// Splits a kernel's one output pipe into streams. Anything in the process tree may write to the pipe,
// which is what keeps output in order; the kernel adds marks, each a secret prefix and one letter.
import { outputDecoder } from '../../../base/platform/program-output.ts';
import type { Stream } from '../../../protocol/runs.ts';

const STREAM_OF_LETTER: Record<string, Stream> = { o: 'stdout', e: 'stderr', b: 'background' };
const FENCE = 'f';
/** A fence that has its message with it, up to the end of the line. */
const MESSAGE = 'm';

export interface DemuxHandler {
  text(stream: Stream, text: string): void;
  /** Everything written before the kernel's next fenced message has been delivered. */
  fence(message?: string): void;
}

export class OutputDemux {
  private readonly prefix: Buffer;
  private readonly decoder = outputDecoder();
  private stream: Stream = 'stdout';
  private held?: Buffer;

  constructor(
    secret: string,
    private readonly handler: DemuxHandler,
  ) {
    this.prefix = Buffer.from(`\0${secret}`);
  }

  push(incoming: Buffer): void {
    const chunk = this.held ? Buffer.concat([this.held, incoming]) : incoming;
    let from = 0;
    let mark = chunk.indexOf(this.prefix);
    for (; mark >= 0 && mark + this.prefix.length < chunk.length; mark = chunk.indexOf(this.prefix, from)) {
      if (mark > from) this.emit(chunk.subarray(from, mark));
      from = mark + this.prefix.length + 1;
      const letter = String.fromCharCode(chunk[from - 1] as number);
      let message: string | undefined;
      if (letter === MESSAGE) {
        const end = chunk.indexOf('\n', from);
        if (end < 0) {
          this.held = chunk.subarray(mark);
          return;
        }
        message = chunk.toString('utf8', from, end);
        from = end + 1;
      } else if (letter !== FENCE) {
        this.stream = STREAM_OF_LETTER[letter] ?? 'stdout';
        continue;
      }
      // A character that a cell left unfinished must not spill into the next one.
      const unfinished = this.decoder.end();
      if (unfinished) this.handler.text(this.stream, unfinished);
      this.stream = 'stdout';
      this.handler.fence(message);
    }
    this.held = undefined;
    if (from === chunk.length) return;
    // The chunk may end inside a mark.
    const last = chunk.lastIndexOf(0);
    const isPartial =
      last >= from && this.prefix.subarray(0, chunk.length - last).equals(chunk.subarray(last));
    if (isPartial) this.held = chunk.subarray(last);
    this.emit(chunk.subarray(from, isPartial ? last : undefined));
  }

  private emit(bytes: Buffer): void {
    const text = bytes.length ? this.decoder.write(bytes) : '';
    if (text) this.handler.text(this.stream, text);
  }
}
