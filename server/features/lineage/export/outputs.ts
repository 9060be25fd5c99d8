// A run's stored output, with secrets masked, for a notebook or a report.
import { maskOutput } from '../../../base/masking/mask.ts';
import { TABLE_TYPE } from '../../../protocol/outputs/kinds.ts';
import type { MimeBundle, OutputChunk, Stream } from '../../../protocol/runs.ts';
import { MASK } from '../../../protocol/secrets.ts';
import { plainText } from '../../../protocol/terminal-text.ts';
import type { Hub } from '../needs.ts';
import type { Step } from '../steps.ts';

const OUTPUT_CHARS = 200_000;

export interface Shown {
  stream: Stream;
  text: string;
  bundle?: MimeBundle;
}

/** A table's header, or half a secret, may have come in an earlier chunk. */
function joined(chunks: OutputChunk[]): OutputChunk[] {
  const whole: OutputChunk[] = [];
  for (const chunk of chunks) {
    const last = whole.at(-1);
    if (last?.stream === chunk.stream && /^std/.test(chunk.stream)) last.text += chunk.text;
    else whole.push({ ...chunk });
  }
  return whole;
}

export class Outputs {
  private readonly secrets: string[];
  /** The first run that had a secret which is not among those. */
  private readonly firstUnknown: number;

  constructor(
    private readonly hub: Hub,
    all: Step[],
    folder: string,
  ) {
    const { secrets, secretsSince } = hub.runs.store;
    secrets.addFromFolder(folder);
    this.secrets = secrets.list();
    this.firstUnknown =
      all.find(({ info }) => info.created_at < secretsSince && info.code.includes(MASK))?.id ?? Infinity;
  }

  masked(bundle: MimeBundle): MimeBundle {
    const { [TABLE_TYPE]: _table, ...forms } = bundle;
    const entries = Object.entries(forms);
    return Object.fromEntries(
      entries.map(([type, content]) => [
        type,
        /^image\/(?!svg)/.test(type) ? content : maskOutput(content, this.secrets),
      ]),
    );
  }

  async of({ id, info }: Step): Promise<Shown[]> {
    const { output, displays } = await this.hub.runs.get(id);
    const mayReadLog = id < this.firstUnknown || info.created_at >= this.hub.runs.store.secretsSince;
    const chunks = mayReadLog ? (await output.read(0, OUTPUT_CHARS)).chunks : [];
    if (chunks.length === 0) return this.previewsOf(id);
    if (output.end.offset > OUTPUT_CHARS)
      chunks.push({ stream: 'stderr', text: '\n[… the rest was not exported …]\n' });
    const shown: Shown[] = [];
    for (const { stream, text, display } of joined(chunks)) {
      const bundle = display === undefined ? undefined : await displays.get(display);
      const plain = stream === 'input' ? '\n' : maskOutput(plainText(text), this.secrets);
      shown.push({ stream, text: plain, bundle: bundle && this.masked(bundle) });
    }
    return shown;
  }

  /** They were masked while their secrets were still known, and they outlast the log. */
  private previewsOf(id: number): Shown[] {
    const row = this.hub.db
      .prepare<[number], Record<string, string>>('SELECT stdout, stderr FROM run_previews WHERE id = ?')
      .get(id);
    return (['stdout', 'stderr'] as const).flatMap((stream) =>
      row?.[stream] ? { stream, text: row[stream] } : [],
    );
  }
}
