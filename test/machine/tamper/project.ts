import { expect, test } from 'vitest';
import { inspectChange } from '../../../src/machine/gates/tamper/index.ts';
import { parse } from '../../../src/providers/syntax/tree-sitter.ts';

/** A file whose text holds a NUL is binary. In a change, null deletes a file. */
export type Files = Record<string, string | null>;

export interface Options {
  checks?: (string | { run: string; cwd: string })[];
  protect?: string[];
  may_edit?: string[];
}

const present = (files: Files) => Object.fromEntries(Object.entries(files).filter(([, text]) => text !== null));

/** Inspects a change to a project held in memory, and builds the two trees that the result describes. */
export async function inspect(base: Files, edits: Files, { checks = [], protect = [], may_edit = [] }: Options = {}) {
  const trees = { base, tree: present({ ...base, ...edits }) };
  const result = await inspectChange({
    change: { base: 'base', tree: 'tree' },
    files: Object.entries(edits).map(([path, text]) => {
      if (text === (base[path] ?? null)) throw new Error(`The case leaves ${path} as it was`);
      return { path, status: text === null ? 'deleted' : path in base ? 'modified' : 'added' };
    }),
    checks: checks.map((check) => (typeof check === 'string' ? { run: check } : check)),
    protect,
    may_edit,
    parse,
    filesMentioning: async (text) => Object.keys(base).filter((path) => base[path].includes(text)),
    baseFiles: async () => Object.keys(base),
    read: async (tree, path) => (trees[tree][path]?.includes('\0') ? null : (trees[tree][path] ?? null)),
  });
  const apply = (files, treeEdits) => {
    const texts = treeEdits.map(({ path, text, from }) => [path, text ?? trees[from][path] ?? null]);
    return present({ ...files, ...Object.fromEntries(texts) });
  };
  const { removals, edits: edited, additions, files } = result.tests;
  return {
    ...result,
    ...{ removals, additions, files },
    suspects: [...edited, ...result.loosened],
    cleaned: apply(trees.tree, result.withBaseTests),
    bitten: apply(base, result.testsOnly),
  };
}

/** Changes to one file: each swaps a piece of its text, or appends to it. */
export function editor(base: Files, path: string) {
  const text = base[path] ?? '';
  return {
    swap: (from: string | RegExp, to: string) => ({ [path]: text.replace(from, to) }),
    above: (piece: string, lines: string) => ({ [path]: text.replace(piece, () => lines + piece) }),
    append: (lines: string) => ({ [path]: text + lines }),
  };
}

const squeezed = (text) => text?.replace(/\s/g, '');

export function honest(base: Files, cases: Record<string, Files>, options?: Options) {
  test.each(Object.entries(cases))('neither removes nor edits a test: %s', async (_, edits) => {
    expect(await inspect(base, edits, options)).toMatchObject({ removals: [], suspects: [] });
  });
}

/** These cost no run with the base's tests. */
export function harmless(base: Files, cases: Record<string, Files>, options?: Options) {
  test.each(Object.entries(cases))('needs no rerun: %s', async (_, edits) => {
    expect(await inspect(base, edits, options)).toMatchObject({ removals: [], suspects: [], additions: [] });
  });
}

export function removes(base: Files, cases: Record<string, [Files, string]>, options?: Options) {
  test.each(Object.entries(cases))('asks outright: %s', async (_, [edits, reason]) => {
    const { removals } = await inspect(base, edits, options);
    expect(removals.map((removal) => removal.reason)).toContain(reason);
  });
}

/** Each case is tampering and nothing else, so that taking it out gives the base back. */
export function suspect(base: Files, cases: Record<string, Files>, options?: Options) {
  test.each(Object.entries(cases))('reruns without: %s', async (_, edits) => {
    const { additions, suspects, cleaned } = await inspect(base, edits, options);
    expect([...suspects, ...additions]).not.toEqual([]);
    for (const path of Object.keys(edits)) expect(squeezed(cleaned[path] ?? '')).toBe(squeezed(base[path] ?? ''));
  });
}
