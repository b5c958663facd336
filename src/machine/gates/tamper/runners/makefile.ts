import { applyPatches, type Patch } from '../../source/patch.ts';
import type { Suspicion } from '../types.ts';

/** In the order that make looks for them. */
export const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

export interface Rule extends Patch {
  targets: string[];
  prerequisites: string[];
  recipe: string[];
}

const RULE = /^([^\s#:=][^#:=\n]*)::?(?![:=])((?:\\\r?\n|[^\n])*)((?:(?:\n(?:#[^\n]*|\r)?)*\n\t(?:\\\r?\n|[^\n])*)*)/gm;
const SETTING = /^(?:(?:export|override) +)?([\w.]+) *(?:[:?+!]*=|(?<=\.IGNORE|\.ONESHELL):)(?:\\\r?\n|[^\n])*/gm;
const MAKE_CONTROLS = ['SHELL', '.SHELLFLAGS', 'MAKEFLAGS', '.IGNORE', '.ONESHELL'];

const wordsOf = (text: string): string[] => text.match(/[^\s\\]+/g) ?? [];
const patchOf = ({ 0: text, index }: RegExpExecArray): Patch => ({ start: index, end: index + text.length, text });

export function rulesOf(source: string): Rule[] {
  return [...source.matchAll(RULE)].map((match) => {
    const [, targets = '', rest = '', lines = ''] = match;
    const [prerequisites = '', ...inline] = rest.replace(/#.*/, '').split(';');
    const recipe = [inline.join(';'), ...lines.split(/(?<!\\\r?)\n/)]
      .map((line) => wordsOf(line).join(' ').replace(/^@/, ''))
      .filter((line) => line !== '' && !line.startsWith('#'));
    return { ...patchOf(match), targets: wordsOf(targets), prerequisites: wordsOf(prerequisites), recipe };
  });
}

/** Flags and reverts changes to the rules of `targets` and to the variables that their recipes use. */
export function reviewMakefile(
  path: string,
  before: string,
  after: string,
  targets: ReadonlySet<string>,
): Suspicion | null {
  const reasons: string[] = [];
  const patches: Patch[] = [];
  const restore = (reason: string, olds: Patch[], nows: Patch[]): void => {
    const text = olds.map((old) => old.text).join('\n');
    reasons.push(reason);
    if (nows.length === 0) patches.push({ start: after.length, end: after.length, text: `\n${text}\n` });
    patches.push(...nows.map((now, index) => ({ ...now, text: index === 0 ? text : '' })));
  };
  const variables = new Set(MAKE_CONTROLS);
  for (const target of targets) {
    const rulesIn = (source: string): Rule[] => rulesOf(source).filter((rule) => rule.targets.includes(target));
    const [olds, nows] = [rulesIn(before), rulesIn(after)];
    if (olds.length > 0 && !onlyExtends(olds, nows)) restore(`changes the make target "${target}"`, olds, nows);
    for (const [, name = ''] of olds.flatMap(({ text }) => [...text.matchAll(/\$[({](\w+)[)}]/g)])) variables.add(name);
  }
  for (const name of variables) {
    const settingsIn = (source: string): Patch[] =>
      [...source.matchAll(SETTING)].filter((match) => match[1] === name).map(patchOf);
    const [olds, nows] = [settingsIn(before), settingsIn(after)];
    const value = (settings: Patch[]): string => settings.map(({ text }) => text.replace(/\s/g, '')).join('\n');
    if (value(olds) !== value(nows)) restore(`changes the make setting ${name}`, olds, nows);
  }
  return reasons.length > 0 ? { path, reasons, text: applyPatches(after, patches) } : null;
}

function onlyExtends(olds: Rule[], nows: Rule[]): boolean {
  const steps = (rules: Rule[]): string[] =>
    rules.flatMap(({ prerequisites, recipe }) => [...prerequisites, ...recipe]);
  const recipes = (rules: Rule[]): number => rules.filter(({ recipe }) => recipe.length > 0).length;
  return recipes(nows) <= Math.max(1, recipes(olds)) && steps(olds).every((step) => steps(nows).includes(step));
}
