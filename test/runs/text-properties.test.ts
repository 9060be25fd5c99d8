import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { lineSplitter } from '../../server/base/platform/lines.ts';
import { OutputDemux } from '../../server/core/kernels/process/output-demux.ts';
import { OutputFolder } from '../../server/core/runs/output/output-folder.ts';
import { OutputLog } from '../../server/core/runs/output/output-log.ts';
import { startAndEnd } from '../../server/core/runs/report/budget.ts';

const SEEDED = { seed: 20261225, numRuns: 200 };
const text = fc.string({ unit: fc.constantFrom('a', 'é', '雪', '😀', '\0', ' '), size: 'medium' });
const cuts = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 });

function feed(bytes: Buffer, sizes: number[], push: (chunk: Buffer) => void) {
  for (let at = 0, turn = 0; at < bytes.length; at += sizes[turn++ % sizes.length]) {
    push(bytes.subarray(at, at + sizes[turn % sizes.length]));
  }
}

function scratchFolder(capBytes?: number) {
  const root = mkdtempSync(join(tmpdir(), 'rd-'));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  return new OutputFolder(root, () => false, capBytes);
}

test('framing gives back every line however it is chunked, and drops only those over the limit', () => {
  const property = fc.property(fc.array(text.filter(Boolean)), cuts, (lines, sizes) => {
    const seen = [];
    const push = lineSplitter({ line: (line) => seen.push(line), tooLong: () => seen.push(null) }, 60);
    feed(Buffer.from(lines.map((line) => `${line}\n`).join('')), sizes, (chunk) => {
      push(chunk);
      // As a reader does that uses its buffer again.
      chunk.fill(0);
    });
    expect(seen).toEqual(lines.map((line) => (Buffer.byteLength(line) > 60 ? null : line)));
  });
  fc.assert(property, SEEDED);
});

test("a kernel's streams are told apart however the pipe is chunked", () => {
  const property = fc.property(fc.array(fc.tuple(fc.constantFrom('o', 'e'), text)), cuts, (writes, sizes) => {
    const seen = { stdout: '', stderr: '', fences: [] };
    const demux = new OutputDemux('aa1', {
      text: (stream, part) => {
        seen[stream] += part;
      },
      fence: (message) => seen.fences.push(message),
    });
    feed(
      Buffer.from(
        `${writes.map(([letter, part]) => `\0aa1${letter}${part}`).join('')}\0aa1m{"id":1}\n\0aa1f`,
      ),
      sizes,
      (chunk) => demux.push(chunk),
    );
    const written = (wanted) => writes.flatMap(([letter, part]) => (letter === wanted ? part : [])).join('');
    expect(seen).toEqual({ stdout: written('o'), stderr: written('e'), fences: ['{"id":1}', undefined] });
  });
  fc.assert(property, SEEDED);
});

test('trimming keeps to its budget, keeps both ends, and splits no character', () => {
  const line = fc.tuple(text, fc.integer({ min: 1, max: 20 })).map(([part, times]) => part.repeat(times));
  const property = fc.property(
    fc.array(line, { minLength: 1 }),
    fc.integer({ min: 300, max: 2000 }),
    (texts, budget) => {
      const trimmed = startAndEnd(
        1,
        budget,
        texts.map((each, index) => ({ number: index + 1, text: each })),
      );
      const whole = texts.join('\n');
      expect(trimmed.length).toBeLessThanOrEqual(budget);
      expect(trimmed.isWellFormed()).toBe(true);
      const [start, end = ''] = trimmed.split(/\n\[….*…\]\n/);
      expect(whole.startsWith(start) && whole.endsWith(end)).toBe(true);
      expect(trimmed === whole || trimmed.includes('omitted')).toBe(true);
    },
  );
  fc.assert(property, SEEDED);
});

test('a stored log reads back any stretch, with its line number', async () => {
  const folder = scratchFolder();
  let run = 0;
  const write = fc.tuple(
    fc.constantFrom('stdout', 'stderr'),
    fc.constantFrom('ab', 'é\n', '\n'),
    fc.integer({ min: 1, max: 200_000 }),
  );
  const property = fc.asyncProperty(
    fc.array(write, { minLength: 1, maxLength: 6 }),
    fc.nat(),
    fc.nat(700_000),
    async (writes, seed, size) => {
      const log = new OutputLog(++run, folder);
      for (const [stream, part, times] of writes) log.append({ stream, text: part.repeat(times) });
      log.flush();
      const whole = writes.map(([, part, times]) => part.repeat(times)).join('');
      const offset = seed % whole.length;
      const { start, chunks } = await (await OutputLog.load(run, folder)).read(offset, size + 1);
      expect(chunks.map((chunk) => chunk.text).join('') === whole.slice(offset, offset + size + 1)).toBe(
        true,
      );
      expect(start).toEqual({ offset, line: whole.slice(0, offset).split('\n').length });
    },
  );
  await fc.assert(property, { ...SEEDED, numRuns: 25 });
});

test("over the folder's cap, the oldest runs' output goes first", async () => {
  const folder = scratchFolder(2500);
  for (const run of [9, 10, 1001]) {
    const log = new OutputLog(run, folder);
    log.append({ stream: 'stdout', text: 'x'.repeat(1000) });
    log.flush();
  }
  await folder.sweep();
  expect(await Promise.all([9, 10, 1001].map(async (run) => (await folder.filesOf(run)).length))).toEqual([
    0, 1, 1,
  ]);
});
