// Writes the chosen runs as source that needs no ReplDeck, piece by piece.
import { readFile } from 'node:fs/promises';
import { basename, dirname, relative } from 'node:path';
import { maskField, maskSecrets } from '../../../base/masking/mask.ts';
import { expandHome, isInside } from '../../../base/platform/paths.ts';
import { defaultShell, shellInvocation } from '../../../base/platform/shell-programs.ts';
import { nameList } from '../../../core/checkpoints/wording.ts';
import { changedBy, isModuleStamp, isSessionVariable } from '../../../protocol/effects.ts';
import { noteText } from '../../../protocol/lineage.ts';
import type { SessionSpec } from '../../../protocol/sessions.ts';
import { endangeredBy, mayDelete } from '../deletions.ts';
import { partsOfFailed } from '../failed-cells.ts';
import type { Context } from '../needs.ts';
import type { Step } from '../steps.ts';
import { gapsIn } from '../story.ts';
import { Autoreload } from './autoreload.ts';
import type { CellUse, CommandCall, Dialect } from './dialect.ts';
import { FileSetups } from './file-setup.ts';
import { freeze } from './frozen-values.ts';
import { node } from './node.ts';
import { requirementsOf } from './packages.ts';
import { other, r } from './plain.ts';
import { python } from './python.ts';
import { Secrets } from './secrets.ts';
import { type Form, type Selection, whyData } from './selection.ts';

export interface Piece {
  step: Step;
  form: Form;
  /** Such as "run 12 by person". */
  heading: string;
  source: string;
}

export interface Program {
  dialect: Dialect;
  header: string;
  prologue: string;
  pieces: Piece[];
  epilogue: string;
  packages: string[];
  /** The variables of the environment that it needs, where their values are known. */
  secrets: Record<string, string>;
  /** What it stands in for, and what it could not express. */
  notes: string[];
}

export interface Target {
  path: string;
  dataFolder: string;
  isNotebook: boolean;
}

const DIALECTS: Record<string, Dialect> = {
  python,
  python2: python,
  ipython: python,
  python3: python,
  node,
  r,
  ir: r,
};
const UNSEEDED = /default_rng\(\)|\bMath\.random\(|\buuid4\(|\brandomUUID\(/;
const ORDERS_SET = /\b(list|tuple|enumerate|zip|join)\(set\(|\bfor [\w, ]+ in set\(/;
const READS_CLOCK = /\.(now|today|utcnow)\(|\btime\.time\(|new Date\(\)/;

export function commandOf({ info, effects }: Step, { hub }: Context): CommandCall {
  const {
    argv,
    shell,
    env = {},
    stdin = '',
  } = (effects.repeat?.input ?? {}) as Partial<CommandCall> & { shell?: string };
  const { program, args } = shellInvocation(
    shell ?? (expandHome(hub.settings.current.shell) || defaultShell()),
    info.code,
    false,
  );
  return { argv: argv ?? [program, ...args], cwd: info.cwd ?? '.', env, stdin };
}

class Writer {
  readonly notes: string[] = [];
  readonly secrets: Secrets;
  private readonly asData: string[] = [];
  private readonly used = new Map<Step, Set<string>>();

  constructor(
    private readonly dialect: Dialect,
    private readonly selection: Selection,
    private readonly target: Target,
    private readonly context: Context,
  ) {
    const { graph, parts, names } = selection;
    this.secrets = new Secrets(dialect);
    const needs = parts.flatMap(({ step, form }) => (form === 'shown' ? [] : graph.needsOf(step)));
    for (const { step, name } of [...needs, ...names.map((name) => ({ name, step: graph.makerOf(name) }))])
      if (step && name) this.used.set(step, (this.used.get(step) ?? new Set<string>()).add(name));
  }

  async sourceOf(step: Step, form: Form): Promise<string> {
    const { dialect, secrets, context } = this;
    if (form === 'note') return dialect.comment(maskSecrets(noteText(step.info)));
    if (form === 'shown') return dialect.comment(maskSecrets(step.info.code));
    if (form === 'command') return secrets.unmask(dialect.command(commandOf(step, context)), step.id);
    return form === 'data' ? this.data(step) : this.code(step);
  }

  summary(): string[] {
    const { asData, secrets, target } = this;
    const variables = [...secrets.variables].map(([name, run]) => (run ? `${name} (run ${run})` : name));
    return [
      ...(asData.length
        ? [`Data files in ${basename(target.dataFolder)} stand in for ${nameList(asData)}.`]
        : []),
      ...(variables.length
        ? [`Masked secrets are read from the environment. Set ${nameList(variables)}.`]
        : []),
      ...this.notes,
    ];
  }

  private async code(step: Step): Promise<string> {
    const { dialect, secrets, target } = this;
    const { names, repeat } = step.effects;
    const code = secrets.unmask(
      maskSecrets(names?.code ?? step.info.code),
      step.id,
      names?.code ?? this.context.hub.runs.infoOf(step.id)?.code,
    );
    const use: CellUse = {
      step,
      givesResult: !!this.used.get(step)?.has('_'),
      isNotebook: target.isNotebook,
    };
    const { values = {}, argv } = (step.info.kind === 'cell' && repeat?.input) || {};
    const lines = [
      secrets.unmask(dialect.given(values as Record<string, unknown>, argv as string[] | undefined), step.id),
    ];
    if (step.info.status === 'ok')
      return [...lines, await dialect.cell(code, use)].filter(Boolean).join('\n');
    const { whole, failing } = partsOfFailed(step, code);
    if (whole.trim()) lines.push(await dialect.cell(whole, use));
    lines.push(
      dialect.comment(
        `The cell failed ${failing ? 'in what follows' : 'at its next statement'}, and what it had done by then stayed.`,
      ),
    );
    // A cell of an older release may not even parse.
    if (failing)
      lines.push(await Promise.resolve(dialect.tolerating(failing, { ...use, step })).catch(() => ''));
    return lines.filter(Boolean).join('\n');
  }

  private async data(step: Step): Promise<string> {
    const { dialect, selection, target, context } = this;
    const { code, failed } = await freeze(step, selection.graph, target.dataFolder, this.secrets, context);
    const used = this.used.get(step) ?? new Set();
    const reasons = Object.entries(failed).filter(([name]) => used.has(name));
    const unheld = [...used]
      .filter((name) => !isSessionVariable(name))
      .map((name) => [name, 'no data file holds it'] as const);
    for (const [name, reason] of [...reasons, ...unheld])
      this.notes.push(`Could not express ${name} as run ${step.id} left it (${whyData(step)}): ${reason}.`);
    if (code.includes(`run-${step.id}-`)) this.asData.push(`run ${step.id} (${whyData(step)})`);
    const heading = dialect.comment(
      `${code ? 'Its values are given as data' : 'Left out'}, since ${whyData(step)}:\n${maskSecrets(step.info.code)}`,
    );
    return [heading, this.secrets.unmask(maskSecrets(code), step.id, code)].filter(Boolean).join('\n');
  }
}

/** Why the same source may give other values. */
function doubtsAbout(steps: Step[]): string[] {
  const runsThat = (test: (step: Step) => boolean): string =>
    nameList(steps.filter(test).map(({ id }) => String(id)));
  const firstSeed = steps.find(({ info }) => /seed\(/.test(info.code))?.id ?? Infinity;
  const draws = ({ id, info, effects }: Step): boolean =>
    UNSEEDED.test(info.code) ||
    (id < firstSeed &&
      changedBy(effects.names).some((name) => /^@.*random$/.test(name)) &&
      /random|sample|shuffle/.test(info.code));
  const kinds: [string, string][] = [
    [runsThat(draws), 'draws random numbers with no seed'],
    [runsThat(({ info }) => info.kind === 'cell' && READS_CLOCK.test(info.code)), 'reads the clock'],
    [
      runsThat(({ effects }) =>
        changedBy(effects.names).some((name) => /^!.*(background|thread)/.test(name)),
      ),
      'started background work, which the export does not wait for',
    ],
    [runsThat(({ info }) => ORDERS_SET.test(info.code)), 'goes through a set, whose order is not fixed'],
    [runsThat(({ info }) => /getpass|password: true/.test(info.code)), 'asks for a password'],
  ];
  return kinds.flatMap(([runs, text]) => (runs ? `Run ${runs} ${text}, so values may differ.` : []));
}

export function deletionNotes(steps: Step[], isSpared: boolean): string[] {
  const runs = nameList(steps.filter(mayDelete).map(({ id }) => String(id)));
  const fate = isSpared
    ? 'At its end, the export puts back or sets aside those that it found in the folders that its steps name or change.'
    : 'The export will delete whatever is there when it is run.';
  return runs ? [`Run ${runs} deletes files. ${fate}`] : [];
}

export async function programOf(
  selection: Selection,
  spec: SessionSpec,
  target: Target,
  context: Context,
): Promise<Program> {
  const dialect = DIALECTS[spec.language] ?? other;
  const writer = new Writer(dialect, selection, target, context);
  const replayed = selection.parts.flatMap(({ step, form }) =>
    form === 'code' || form === 'command' ? step : [],
  );
  const first = replayed.find(({ info }) => info.kind !== 'shell')?.info.cwd ?? spec.cwd;
  const files = new FileSetups(replayed, target.dataFolder, first, writer.secrets, context.hub);
  const autoreload = new Autoreload(selection.graph.line);
  const pieces: Piece[] = [];
  let folder = first;
  for (const { step, form } of selection.parts) {
    const { run, author, status, cwd = folder } = step.info;
    const lines = form === 'code' || form === 'command' ? (await files.before(step)).map(dialect.setUp) : [];
    if (form === 'code' && cwd !== folder) {
      lines.push(dialect.enter(cwd));
      folder = cwd;
    }
    if (form === 'code') lines.push(...autoreload.before(step));
    const heading = `run ${run} by ${author}${status === 'ok' ? '' : ` (${status})`}`;
    pieces.push({
      step,
      form,
      heading,
      source: [...new Set(lines), await writer.sourceOf(step, form)].filter(Boolean).join('\n'),
    });
  }
  const body = pieces
    .flatMap(({ form, source }) => (form === 'shown' || form === 'note' ? [] : source))
    .join('\n');
  const names = [...new Set(replayed.flatMap(({ effects }) => changedBy(effects.names)))];
  const modules = replayed.flatMap(
    ({ effects }) => effects.files?.read?.filter(({ path }) => path.endsWith('.py')) ?? [],
  );
  const moduleSources = await Promise.all(
    modules.slice(0, 50).map(({ path }) => readFile(path, 'utf8').catch(() => '')),
  );
  const requirements = await requirementsOf([body, ...moduleSources].join('\n'), spec, context);
  const here = dirname(target.path);
  const { prologue, ...frame } = dialect.frame(body, {
    ...(requirements ?? { packages: [] }),
    folder: isInside(here, first) ? relative(here, first).replaceAll('\\', '/') || '.' : first,
    dataFolder: basename(target.dataFolder),
    isNotebook: target.isNotebook,
    env: Object.fromEntries(
      Object.entries(spec.env ?? {}).map(([name, value]) => [name, maskField(name, value)]),
    ),
    packageFolder: spec.language === 'node' ? context.hub.launcher.packageFolder(spec) : undefined,
    names: names.filter(isSessionVariable),
    endangered: endangeredBy(replayed, first),
    usesOwnModules:
      names.some(isModuleStamp) ||
      replayed.some(({ isUnrecorded }) => isUnrecorded) ||
      spec.language !== 'python',
  });
  return {
    ...frame,
    dialect,
    prologue: writer.secrets.unmask(prologue, 0),
    pieces,
    secrets: writer.secrets.values,
    packages: requirements?.packages ?? [],
    notes: [
      ...writer.summary(),
      ...new Set(files.caveats),
      ...doubtsAbout(replayed),
      ...(await autoreload.notes()),
      ...deletionNotes(replayed, dialect === python || dialect === node),
      ...gapsIn(
        selection.graph,
        selection.parts.map(({ step }) => step),
      ),
      ...(requirements ? [] : ['The versions of its packages are not known.']),
    ],
  };
}

export function scriptOf({ dialect, header, prologue, pieces, epilogue }: Program): string {
  const cells = pieces.map(
    ({ heading, form, source }) =>
      `${dialect.comment(form === 'note' ? '%% [markdown]' : `%% ${heading}`)}\n${source}`,
  );
  return `${[header, prologue, ...cells, epilogue].filter(Boolean).join('\n\n')}\n`;
}
