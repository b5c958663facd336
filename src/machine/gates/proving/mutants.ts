/** Small wrong versions of the lines that a change wrote. */

import { oneLine } from '../../../state/model/common/text.ts';
import {
  ancestorsOf,
  fieldOf,
  isComment,
  isString,
  type Language,
  nodesOf,
  type Span,
  type SyntaxNode,
} from '../../../state/model/proof/syntax.ts';
import { isImport } from '../source/imports.ts';
import { applyPatches } from '../source/patch.ts';
import { type ChangedCode, isFunction } from './changed-code.ts';
import { isDocstring, isTyped } from './empty-bodies.ts';

export interface Mutant extends Span {
  path: string;
  /** Such as ``src/a.js:3: `<` became `>=` ``. */
  description: string;
  /** True if it changes what a function returns, so that it cannot be an equivalent mutant. */
  isSure: boolean;
  /** The whole file. */
  text(): string;
}

type Mutation = { text: string; at?: SyntaxNode; says?: string; isSure?: boolean };
type Mutator = (node: SyntaxNode, language: Language, path: string) => Mutation | null;

const OPPOSITES = new Map(
  ['=== !==', '== !=', '< >=', '> <=', '&& ||', 'and or', '+ -', '* /', '+= -=', 'is is not', 'in not in'].flatMap(
    (pair) => {
      const [, one = '', other = ''] = /^(\S+) (.+)$/.exec(pair) ?? [];
      return [[one, other] as const, [other, one] as const];
    },
  ),
);
const TRUTHS = new Map(Object.entries({ true: 'false', false: 'true', True: 'False', False: 'True' }));
/** Tests rightly ignore what is logged, and how an error is worded. */
const LOGGING =
  /^(console\.(warn|error|debug|info|trace)|(\w+\.)?_?log(ger|ging)?[.:]|debug[(!]|warnings\.|eprintln!|tracing::)/i;
const NO_BEHAVIOUR =
  /^(type_\w+|\w+_type|type|interface_declaration|decorator|attribute_item|annotation|package_clause|export_clause)$/;
const OPERATION =
  /^(binary(_expression|_operator)?|(comparison|boolean)_operator|(augmented|compound)_assignment(_expr\w*)?)$/;

const JS_WRONG_VALUE = `typeof v === 'number' ? v + 1 : typeof v === 'string' ? v + 'x' : typeof v === 'boolean' ? !v : Array.isArray(v) ? [...v, 0] : {}`;
const PYTHON_WRONG_VALUE = `(not v) if isinstance(v, bool) else v + 1 if isinstance(v, (int, float)) else v + 'x' if isinstance(v, str) else [*v, 0] if isinstance(v, list) else (*v, 0) if isinstance(v, tuple) else {0: 0}`;

/** For each line, the first that applies is tried first. */
const MUTATORS: Mutator[] = [
  (node) => {
    const isOperator = OPERATION.test(node.parent?.type ?? '') && node.field?.startsWith('operator');
    const joinsText = /^\+=?$/.test(node.text) && node.parent?.children.some(isString);
    const text = isOperator && !joinsText && OPPOSITES.get(node.text);
    return text ? { text } : null;
  },
  (node, language) => {
    if (node.field !== 'condition' || /^let_/.test(node.type) || language === 'shell') return null;
    const negated = language === 'python' ? `not (${node.text})` : `!(${node.text})`;
    const isLoop = /for|while/.test(node.parent?.type ?? '');
    return isLoop
      ? null
      : { text: node.text.startsWith('(') ? `(${negated})` : negated, says: `${quoted(node.text)} was negated` };
  },
  (node) => {
    const callee = fieldOf(node, 'function');
    const receiver = /^(member_expression|attribute|field_expression)$/.test(callee?.type ?? '') && callee?.children[0];
    if (
      !callee ||
      !receiver ||
      node.parent?.type === 'expression_statement' ||
      /^([A-Z]|(this|self|super)\b)/.test(receiver.text)
    )
      return null;
    return {
      text: receiver.text,
      says: `the call ${quoted(callee.text.slice(receiver.text.length).trim())} was dropped`,
    };
  },
  (node, language) => {
    const text = wrongLiteral(node, language);
    return text === null ? null : { text, isSure: isReturned(node) };
  },
  (node, language) => {
    const acts =
      node.type === 'expression_statement' && /call|assignment|await|update/.test(node.children[0]?.type ?? '');
    const isInFunction = ancestorsOf(node).some(isFunction);
    if (!isInFunction || !(acts || /^(throw|raise)_statement$/.test(node.type)) || /^super\b/.test(node.text))
      return null;
    // In Python an assignment also defines its name, and any test notices a name that is missing.
    if (language === 'python' && /^\w+\s*[:=]/.test(node.text)) return null;
    return {
      text: language === 'python' ? 'pass' : language === 'js' ? ';' : '',
      says: `${quoted(node.text)} was dropped`,
    };
  },
  (node, language, path) => {
    if (
      !isReturned(node) ||
      /function|lambda|jsx|^(null|undefined|None|this|self)$/.test(`${node.type}`) ||
      /^(this|self)$/.test(node.text)
    )
      return null;
    const wrong = {
      js: `((v${isTyped(path) ? ': any): any' : ')'} => (${JS_WRONG_VALUE}))`,
      python: `(lambda v: ${PYTHON_WRONG_VALUE})`,
    };
    const call = language === 'js' || language === 'python' ? wrong[language] : null;
    return call
      ? { text: `${call}((${node.text}))`, says: `a wrong value was returned for ${quoted(node.text)}`, isSure: true }
      : null;
  },
];

/**
 * The mutants in the order in which to try them: spread over the change, one for each line before any line gets a
 * second.
 */
export function mutantsOf(files: readonly ChangedCode[]): Mutant[] {
  const byLine = spread(files.flatMap(mutantsByLine));
  const rounds = Math.max(0, ...byLine.map(({ length }) => length));
  return Array.from({ length: rounds }, (_, round) => byLine.flatMap((line) => line[round] ?? [])).flat();
}

function mutantsByLine({ path, text, tree, lineAt, touches }: ChangedCode): Mutant[][] {
  const isDull = (node: SyntaxNode): boolean =>
    !touches(node) ||
    isComment(node) ||
    isImport(node) ||
    isDocstring(node) ||
    NO_BEHAVIOUR.test(node.type) ||
    (/call|macro|invocation|expression_statement/.test(node.type) &&
      (LOGGING.test(node.text) || /^(require|import)\(\s*\S+\)$/.test(node.text)));
  const nodes = nodesOf(tree.root, (node) => isDull(node) || isString(node)).filter((node) => !isDull(node));
  const lines = new Map<number, Mutant[]>();
  for (const mutate of MUTATORS) {
    for (const node of nodes) {
      const line = lineAt(node.start) ?? lineAt(node.end);
      const mutation = line && mutate(node, tree.language, path);
      if (!line || !mutation) continue;
      const { start, end } = node;
      const says = mutation.says ?? `${quoted(node.text)} became ${quoted(mutation.text)}`;
      const mutant = {
        path,
        start,
        end,
        description: `${path}:${line.number}: ${says}`,
        isSure: mutation.isSure === true,
        text: () => applyPatches(text, [{ start, end, text: mutation.text }]),
      };
      if (!lines.get(line.number)?.push(mutant)) lines.set(line.number, [mutant]);
    }
  }
  return [...lines].sort(([a], [b]) => a - b).map(([, mutants]) => mutants);
}

function wrongLiteral(node: SyntaxNode, language: Language): string | null {
  const { text, type, field } = node;
  if (node.children.length === 0 && TRUTHS.has(text)) return TRUTHS.get(text) ?? null;
  if (/^\d+(\.\d+)?$/.test(text) && node.children.length === 0)
    return text.replace(/^\d+/, (whole) => String(BigInt(whole) + 1n));
  if (type === 'regex' && language === 'js') return '/(?!)/';
  if (!isString(node) || field === 'key' || field === 'source') return null;
  const isErrorMessage = ancestorsOf(node)
    .slice(0, 4)
    .some((each) => /^(throw|raise)\b|^(new \w*Error|(fmt\.)?Errorf|errors\.New|panic)/.test(each.text));
  const [, open = '', content = '', close = ''] = /^(\w*["'`]{1,3}?)([\s\S]*?)(["'`]+)$/.exec(text) ?? [];
  if (isErrorMessage || open === '' || close.length > 1) return null;
  return /char|rune/.test(type)
    ? content === 'x'
      ? "'y'"
      : "'x'"
    : `${open}${content === '' ? 'x' : content.length === 1 ? (content === 'x' ? 'y' : 'x') : ''}${close}`;
}

/** Whether the node is a function's whole return value. */
function isReturned(node: SyntaxNode): boolean {
  const parent =
    node.parent?.type === 'expression_list' && node.parent.children.length === 1 ? node.parent.parent : node.parent;
  if (/^(return|;|\{|\})$/.test(node.type) || isComment(node)) return false;
  if (parent?.type === 'arrow_function') return node.field === 'body' && node.type !== 'statement_block';
  const isTail = parent?.type === 'block' && parent.parent?.type === 'function_item' && parent.children.at(-2) === node;
  return isTail || /^return_(statement|expression)$/.test(parent?.type ?? '');
}

/** Reorders the items so that any prefix of the result is spread evenly over the input. */
function spread<T>(items: readonly T[]): T[] {
  const GOLDEN_RATIO = 0.618034;
  const place = (index: number): number => (index * GOLDEN_RATIO) % 1;
  return items
    .map((item, index) => ({ item, at: place(index) }))
    .sort((a, b) => a.at - b.at)
    .map(({ item }) => item);
}

function quoted(code: string): string {
  return `\`${oneLine(code, 60)}\``;
}
