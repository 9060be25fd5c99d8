// The functions that the hub can call, in a run (`execute`) or outside one (`query`).

import { runInThisContext } from 'node:vm';
import type { AnswerOf, ArgumentsOf, CallName } from '../../contract.ts';
import { giveValues, takeValue } from './cell-values.ts';
import { complete } from './completion.ts';
import { completeDeck } from './deck.ts';
import { bundleOf } from './display.ts';
import { Grid } from './grid.ts';
import { isList, isRecord, listMembers, valueAt } from './members.ts';
import { isComplete } from './parse.ts';
import { describe, detail } from './previews.ts';
import type { Scope } from './scope.ts';
import { describeCall } from './signatures.ts';

const QUERY_MS = 5000;

type NodeCall = Exclude<CallName, 'variables.list_private' | 'packages.refresh' | `data.${string}`>;

type Targets = {
  [Name in NodeCall]: (kernel: Scope, given: ArgumentsOf<Name>) => AnswerOf<Name> | Promise<AnswerOf<Name>>;
};

export const TARGETS: Targets = {
  'cell_values.give': giveValues,
  'cell_values.take': takeValue,
  'code.complete': async (kernel, { before }) => (await completeDeck(kernel, before)) ?? complete(before),
  'code.is_complete': (_kernel, { code }) => isComplete(code),
  'code.signature': (_kernel, { name }) => describeCall(name),
  'exchange.bind': async ({ bindings }, { name, parcel }) =>
    (await import('./exchange/variables.ts')).bind(bindings, name, parcel),
  'exchange.export': async ({ bindings }, { name }) =>
    (await import('./exchange/variables.ts')).exportVariable(bindings, name),
  'folder.enter': (_kernel, { path }) => process.chdir(path),
  'grid.export': ({ bindings }, request) =>
    new Grid(valueAt(bindings, request.path), request).export(request),
  'grid.page': ({ bindings }, request) => new Grid(valueAt(bindings, request.path), request).page(request),
  'grid.profile': ({ bindings }, request) =>
    new Grid(valueAt(bindings, request.path), request).profile(request.column),
  'handover.digests': async (kernel, given) =>
    (await import('./handover/data-files.ts')).digests(kernel, given),
  'handover.texts': async (kernel, given) => (await import('./handover/texts.ts')).nextTexts(kernel, given),
  'handover.write_values': async (kernel, given) =>
    (await import('./handover/data-files.ts')).writeValues(kernel, given),
  'variables.list': ({ bindings }) => [...bindings.all()].map(([name, value]) => describe(name, value)),
  'variables.detail'(_kernel, { expression }) {
    const value = runInThisContext(`(${expression}\n)`, { timeout: QUERY_MS, displayErrors: false });
    const isRecords =
      isList(value) && isRecord(value[0]) && Object.getPrototypeOf(value[0]) === Object.prototype;
    return { ...detail(expression, value), ...(isRecords && new Grid(value).summary()) };
  },
  'variables.display': ({ bindings }, { name }) => bundleOf(valueAt(bindings, [name])),
  'variables.members': ({ bindings }, { path }) => listMembers(valueAt(bindings, path)),
  'variables.remove'({ bindings }, { names }) {
    const missing = names.filter((name) => !bindings.all().has(name));
    if (missing.length) throw new Error(`There is no variable ${missing.join(', ')}. inspect lists them.`);
    for (const name of names) bindings.delete(name);
  },
};
