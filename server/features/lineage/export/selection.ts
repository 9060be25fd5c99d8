// Chooses the runs that an export holds, and how each is expressed.
import { changedBy, isSessionVariable, TYPED_INPUT } from '../../../protocol/effects.ts';
import { DeckError } from '../../../protocol/errors.ts';
import { isNote } from '../../../protocol/lineage.ts';
import { isTakenBack, onlyDeletesOthers } from '../deletions.ts';
import { hasChangedAnything } from '../failed-cells.ts';
import { Graph } from '../graph.ts';
import type { Hub } from '../needs.ts';
import type { SessionRuns, Step } from '../steps.ts';
import { requireMaker } from '../story.ts';

/** `data` stands in for a step that only ReplDeck could run. `shown` is there to be read, and changes nothing. */
export type Form = 'code' | 'command' | 'data' | 'note' | 'shown';

export interface Selection {
  graph: Graph;
  /** Oldest first. */
  parts: { step: Step; form: Form }[];
  /** The variables that the export is to make. */
  names: string[];
}

export interface Choice {
  variables?: string[];
  /** The runs that a filter of history matched. */
  only?: number[];
  /** It also shows the failures and the commands that changed nothing. */
  isHistory?: boolean;
  /** It also has the cells that only show the variables. */
  isReport?: boolean;
}

const USES_REPLDECK = /(?<![\w.'"/])deck\.\w+\(|\b(import|from)\s+repldeck_data\b|\brepldeck_data\./;
/** In a folder that is not watched, only its words tell whether a command writes. */
const WRITING_COMMAND =
  /(?<![2&])>(?!\s*(&|\/dev\/null))|\b(tee|cp|mkdir|touch|unzip|wget|Set-Content|Out-File)\b/;

/** Why its own source cannot be run without ReplDeck. */
export function whyData({
  info: { kind, status, code },
  effects: { names, calls = [], repeat },
}: Step): string | undefined {
  if (kind === 'shell') return undefined;
  if (status === 'interrupted') return 'it was interrupted';
  if (kind !== 'cell') return names?.code && status === 'ok' ? undefined : "it is a tool's result";
  // A password must not end up in a file.
  if (calls.includes(TYPED_INPUT)) return /getpass|password/i.test(code) ? undefined : 'it asked for input';
  if (calls.length || USES_REPLDECK.test(code)) return "it called ReplDeck's tools";
  return repeat && (repeat.lacks || JSON.stringify(repeat.input).includes('"$'))
    ? 'it was given values'
    : undefined;
}

function isWritingCommand({ info, effects: { files, repeat }, isUnrecorded }: Step): boolean {
  if (info.status !== 'ok' || repeat?.lacks || info.parent !== undefined || isUnrecorded) return false;
  return files?.is_unwatched ? WRITING_COMMAND.test(info.code) : !!files?.changed?.length;
}

export async function select(runs: SessionRuns, choice: Choice, hub: Hub): Promise<Selection> {
  const { variables, only, isHistory, isReport } = choice;
  const isReplayed = (step: Step): boolean =>
    step.info.kind === 'shell' ? step.info.status === 'ok' && !step.effects.repeat?.lacks : !whyData(step);
  const graph = new Graph(runs, runs.lineTo(runs.head), hub, isReplayed);
  const start =
    runs.all.findLast(
      ({ info }) => info.kind === 'tool' && info.code === 'restart' && graph.line[0]?.id === info.run,
    )?.id ?? 0;
  const beside = runs.all.filter(({ id, info }) => id > start && (info.kind === 'shell' || isNote(info)));
  const matched = only && new Set(only);
  const isMatched = ({ id }: Step): boolean => !matched || matched.has(id);
  const doesWork = (step: Step): boolean =>
    step.isUnrecorded ||
    (step.info.kind === 'cell' && step.info.status === 'ok' && !whyData(step)) ||
    (step.info.kind !== 'cell' && !!step.effects.names?.code) ||
    (hasChangedAnything(step) && step.effects.after !== null) ||
    !!step.effects.names?.wrote?.some(isSessionVariable);
  // It is still exported if another step needs it.
  const isNeedless = (step: Step): boolean =>
    (isTakenBack(step, runs.all) || onlyDeletesOthers(step, runs.all)) &&
    changedBy(step.effects.names).every(
      (name) => name === '_' || runs.live?.variables.get(name)?.type === 'module',
    );
  const wanted = variables
    ? variables.map((name) => requireMaker(graph, name))
    : [
        ...graph.line.filter(doesWork),
        ...beside.filter((step) => step.info.kind === 'shell' && isWritingCommand(step)),
      ].filter((step) => isMatched(step) && !isNeedless(step));
  const needed = new Set(graph.ancestry(wanted));
  const shown: Step[] = [];
  if (isHistory)
    shown.push(
      ...[...graph.line, ...beside].filter(
        (step) =>
          isMatched(step) && step.info.status !== 'refused' && ['cell', 'shell'].includes(step.info.kind),
      ),
    );
  for (const step of isReport && variables ? graph.line : []) {
    const showsOne = graph
      .needsOf(step)
      .some((need) => variables?.includes(need.name ?? '') && graph.makerOf(need.name ?? '') === need.step);
    if (showsOne && step.info.status === 'ok' && (await hub.runs.get(step.id)).output.end.offset > 0)
      shown.push(step);
  }
  const formOf = (step: Step): Form => {
    if (isNote(step.info)) return 'note';
    if (!needed.has(step)) return 'shown';
    return step.info.kind === 'shell' ? 'command' : whyData(step) ? 'data' : 'code';
  };
  const notes = beside.filter((step) => isNote(step.info) && isMatched(step));
  const parts = [...new Set([...needed, ...shown, ...notes])]
    .sort((one, other) => one.id - other.id)
    .map((step) => ({ step, form: formOf(step) }));
  if (parts.length === 0 && !isHistory)
    throw new DeckError(
      'not_found',
      `"${runs.name}" has no runs that lead to its present state, so there is nothing to export.`,
    );
  const made = graph.bound.filter(
    (name) => isSessionVariable(name) && needed.has(graph.lastWriter.get(name) as Step),
  );
  const all = graph.line.some(({ isUnrecorded }) => isUnrecorded)
    ? (runs.live?.slot.listVariables().map(({ name }) => name) ?? [])
    : [];
  const order = (name: string): number => graph.makerOf(name)?.id ?? 0;
  return {
    graph,
    parts,
    names: [...new Set(variables ?? [...made, ...all])].sort((a, b) => order(a) - order(b)),
  };
}
