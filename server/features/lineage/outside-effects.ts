// What a step is known or likely to do outside its session, which running it again would repeat.

import { changesText } from '../../core/files/wording.ts';
import { TYPED_INPUT } from '../../protocol/effects.ts';
import { oneLine } from '../../protocol/format.ts';
import { DELETING_CODE, mayDelete } from './deletions.ts';
import type { Graph } from './graph.ts';
import type { Hub } from './needs.ts';
import type { Step } from './steps.ts';

const CHANGES_DATABASE =
  /\b(insert\s+(or\s+\w+\s+)?into|update\s+\S+\s+set|delete\s+from|merge\s+into|(create|drop|alter|truncate)\s+(or\s+replace\s+)?(table|view|index|schema))\b|\.to_sql\(|\.write_database\(/i;

/** Going by the source, since no record can show these. */
const SIGNS: [RegExp, string][] = [
  [
    /\bsubprocess\.|\bos\.(system|popen)\(|\b(exec|execFile|spawn)Sync\(|child_process|^\s*(\w+\s*=\s*)?![a-z]|^%%(ba)?sh/m,
    'starts a program',
  ],
  [
    /\.(post|put|patch|send_message|sendmail|upload\w*|put_object|delete_object|publish)\(|(requests|httpx|axios|session|client)\.delete\(|method\s*[:=]\s*['"](POST|PUT|PATCH|DELETE)|urlopen\(.*data=/i,
    'may send something over the network',
  ],
  [CHANGES_DATABASE, 'may change a database'],
];

/** `called` is the source of the functions that it used. */
function outsideEffectsOf(
  step: Step,
  called: string,
  folder: string,
  hub: Pick<Hub, 'catalogue'>,
): string | undefined {
  const { kind, code } = step.info;
  const { files, calls = [], repeat } = step.effects;
  const tools = [
    ...calls.filter((name) => name !== TYPED_INPUT),
    ...(repeat?.save_as ? [repeat.operation] : []),
  ];
  const acting = tools.filter((name) => hub.catalogue.get(name)?.effect !== 'read');
  const effects = [
    ...(kind === 'shell'
      ? [`runs the command ${oneLine(code, 80)}`]
      : SIGNS.flatMap(([sign, text]) => (sign.test(`${code}\n${called}`) ? text : []))),
    ...(acting.length ? [`calls ${acting.join(', ')}`] : []),
    ...(files?.changed?.length ? [changesText(files.changed, folder)] : []),
    ...(mayDelete(step) || DELETING_CODE.test(called) ? ['may delete files that have come since'] : []),
  ];
  return effects.length ? `run ${step.id} ${effects.join('; ')}` : undefined;
}

export function outsideEffectsIn(
  graph: Graph,
  steps: Step[],
  folder: string,
  hub: Pick<Hub, 'catalogue'>,
): string[] {
  return steps.flatMap((step) => {
    const definitions = graph
      .needsOf(step)
      .filter(({ name, step: { info } }) => name && /\b(def|function|class|lambda)\b|=>/.test(info.code));
    const called = definitions.map((need) => need.step.info.code).join('\n');
    return outsideEffectsOf(step, called, folder, hub) ?? [];
  });
}
