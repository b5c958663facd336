/** Statements that change no existing line, and still disarm the tests around them. */
import { nameOf } from '../layout.ts';
import { childrenOf, descendantsOf, type Item, isCall } from '../syntax/outline.ts';
import { importsOf } from './imports.ts';
import type { TestFile } from './test-file.ts';

export interface Addition {
  item: Item;
  before: TestFile;
  after: TestFile;
  /** The statements that its block had in the base. */
  siblings: readonly Item[];
  /** Some of them come after it. */
  early: boolean;
}

const CONTROL_FLOW = /^(if|elif|else|for|while|with|try|switch|match|case|\{\})/;
const LEAVES = /^(if \(\) |else )?(return|continue|break)\b/;
const REPORTS_FAILURE = /\b(Error|Errorf|Fatal|Fatalf|fail) \(/;
const ENDS_PROCESS =
  /(^|\) )((std :: )?process (\.|::) |(sys|os) \. |raise )?(exit|_exit|Exit|quit|SystemExit) \( (0 )?\)$|^process \. exitCode = 0|=> process \. exit \( (0 )?\)$|^pytest \. exit /;
const SHELL_PASSES = /(^|&& |\|\| )(exit( 0)?$|exec true)|^set \+\w*e|^trap .*exit 0|^alias /;
const ASSERTER = /^(assert|expect|it|test|describe)$/;
const DEFINITION = /^(?:export |pub |async )*(?:def|function|func|fn|class|macro_rules !) ([\w$]+)|^(\w+) ?\(\) \{\}$/;
const ASSIGNMENT = /^(?:const |let |var )?([\w$]+(?: \. [\w$]+)*) :?= /;
const PATCHES_ASSERTER =
  /^(Object \. (assign|defineProperty) \( (assert|expect)\b|(\w+ \. )*(spyOn|method|stub|setattr) \( (assert|expect|.*"assert[A-Z]\w*")|(jest|vi) \. mock \( "(node:)?assert)/;

/** Why an added statement is suspect, or null if it is honest. */
export function distrust(addition: Addition): string | null {
  const { item, after, early } = addition;
  if (after.language === 'shell' ? shellForcesPass(addition) : endsProcess(item)) return 'forces a passing exit';
  if (early && leaves(item) && !REPORTS_FAILURE.test(item.text)) return 'returns before existing checks';
  if (PATCHES_ASSERTER.test(item.text)) return 'overrides an assertion';
  if (nameOf(after.path) === 'conftest.py' && steersPytest(item)) return 'changes how pytest runs';
  const name = redefinedName(addition);
  return name ? `redefines "${name}"` : null;
}

/** The statement, and those in its branches and loops. */
function flowOf(item: Item): Item[] {
  return CONTROL_FLOW.test(item.head) ? [item, ...childrenOf(item).flatMap(flowOf)] : [item];
}

function leaves(item: Item): boolean {
  const ownLoop = /^(for|while|switch)\b/.test(item.head);
  return flowOf(item).some(({ head }) => LEAVES.test(head) && (!ownLoop || head.includes('return')));
}

function endsProcess(item: Item): boolean {
  const statements =
    DEFINITION.test(item.head) && !/^(def test|func (Test|init))/.test(item.head) ? [] : descendantsOf(item);
  return statements.some(({ text }) => ENDS_PROCESS.test(text));
}

/** Without `set -e`, a script's status is that of its last command. */
function shellForcesPass({ item, after }: Addition): boolean {
  const statements = after.root.items;
  const strict = statements.some(({ text }) => /^set -\w*e|errexit/.test(text)) || /^#!.* -\w*e/.test(after.source);
  const trailing = statements.includes(item) ? statements.slice(statements.indexOf(item)) : [];
  const masks =
    !strict && trailing.length > 0 && trailing.every(({ text }) => /^(true|:|echo|printf|exit 0)( [^|]*)?$/.test(text));
  return masks || flowOf(item).some(({ head }) => SHELL_PASSES.test(head));
}

/** Imports, constants, functions and fixtures do nothing until a test asks for them. */
function steersPytest({ head, attributes }: Item): boolean {
  if (/^((async )?def )?(pytest_|collect_ignore)/.test(head)) return true;
  if (attributes.some(({ text }) => text.includes('autouse = True'))) return true;
  return !/^(import|from|def|async def|class) |^\w+ [:=] /.test(head);
}

function redefinedName({ item, before, after, siblings }: Addition): string | undefined {
  const imported = before.root.items.flatMap((old) => importsOf(old, before));
  const imports = importsOf(item, after);
  if (imports.length > 0) {
    const replaces = (name: string, origin: string): boolean => {
      const earlier = imported.filter((old) => old.name === name);
      return /^\w/.test(name) && earlier.length > 0 && earlier.every((old) => old.origin !== origin);
    };
    const shadows = after.language === 'js' || item.head.startsWith('from ');
    return imports.find(({ name, origin }) => shadows && replaces(name, origin))?.name;
  }

  const path = ASSIGNMENT.exec(item.head)?.[1]?.split(' . ') ?? [];
  const name = definedName(item) ?? path.at(-1);
  if (!name || before.root.items.some((old) => old.text === item.text && !siblings.includes(old))) return undefined;
  if (siblings.some((old) => definedName(old) === name)) return name;
  const isImported = (word: string | undefined): boolean => imported.some((old) => old.name === word);
  if (path.length > 1) {
    const asserts = /^(assert|expect)$/.test(path[0] ?? '') || /^(assert([A-Z]\w*)?|expect)$/.test(name);
    const global = /^(global|globalThis|window)$/.test(path[0] ?? '') && ASSERTER.test(name);
    return asserts || global || (isImported(path[0]) && calls(before, name, true)) ? path.join('.') : undefined;
  }
  if (after.language === 'shell') return path.length === 0 && runs(before, name) ? name : undefined;
  return isImported(name) || calls(before, name, /^assert[A-Z]/.test(name)) ? name : undefined;
}

function definedName({ head }: Item): string | undefined {
  const [, name, shellName] = DEFINITION.exec(head) ?? [];
  return name ?? shellName;
}

function calls(file: TestFile, name: string, asMethod: boolean): boolean {
  return file.root.items.flatMap(descendantsOf).some(
    (item) =>
      definedName(item) !== name &&
      item.parts.some(({ text }, index, parts) => {
        if (text !== name || (parts[index - 1]?.text === '.') !== asMethod) return false;
        return isCall(parts, index + 1) || parts[index + 1]?.text === '!';
      }),
  );
}

function runs(file: TestFile, command: string): boolean {
  return file.root.items.flatMap(descendantsOf).some(({ parts }) => parts.some(({ text }) => text === command));
}
