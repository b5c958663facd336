import { fileNames, has, read } from './files.ts';
import type { Found, Script } from './scripts.ts';

export function make(dir: string): Found {
  const file = ['GNUmakefile', 'makefile', 'Makefile'].find((name) => has(dir, name));
  if (!file) return {};
  const text = joinLines(read(dir, file));
  const values = variables(text, /^(?:export +)?(\w+)[ \t]*[:?]*=[ \t]*(.*)/gm).set('MAKE', 'make');
  const expand = (part: string) => substitute(part, /\$[({](\w+)[)}]/g, values);
  const targets = new Map<string, Script>();
  let current: Script[] = [];
  for (const line of text.split('\n')) {
    if (line.startsWith('\t')) {
      for (const target of current) target.lines.push(expand(recipeLine(line)));
      continue;
    }
    const [, names, needs = '', inline] = line.match(/^([^\s#:=][^#:=]*)::?(?![:=])([^#;]*)(?:;(.*))?/) ?? [];
    if (!names) continue;
    // A target may have several rules, which add up.
    current = words(names).map(
      (name) => targets.get(name) ?? { tool: 'make', name, run: `make ${name}`, lines: [], needs: [] },
    );
    for (const target of current) {
      targets.set(target.name, target);
      if (!needs.includes('=')) target.needs.push(...words(expand(needs).replace('|', ' ')));
      if (inline) target.lines.push(expand(recipeLine(inline)));
    }
  }
  return { scripts: [...targets.values()] };
}

export function just(dir: string): Found {
  const file = fileNames(dir).find((name) => /^\.?justfile$/i.test(name));
  if (!file) return {};
  const text = joinLines(read(dir, file));
  const values = variables(text, /^(?:export +)?([\w-]+) *:= *["'](.*)["'] *$/gm);
  const scripts: Script[] = [];
  const add = (name: string, needs: string[], lines: string[], takesArguments = false) =>
    scripts.push({ tool: 'just', name, run: `just ${name}`, needs, lines, takesArguments });

  for (const [, name = '', target = ''] of text.matchAll(/^alias +([\w-]+) *:= *([\w-]+)/gm)) add(name, [target], []);
  for (const block of text.split(/\n(?=\S)/)) {
    const [header = '', ...body] = block.split('\n');
    // Quoted defaults and arguments may hold colons and spaces.
    const bare = header.replace(/"[^"]*"|'[^']*'|`[^`]*`/g, '""');
    const [, name, parameters = '', needs = ''] = bare.match(/^@?([\w-]+)([^:#]*):(?!=)([^#]*)/) ?? [];
    const required = words(parameters.replace(/\(.*\)/, '')).some((each) => !/^\*|=/.test(each));
    if (!name) continue;
    const lines = body.map((line) => substitute(recipeLine(line), /\{\{ *([\w-]+) *\}\}/g, values));
    add(name, words(needs.replace(/\(\s*([\w-]+)[^)]*\)/g, '$1').replace('&&', ' ')), lines, required);
  }
  return { scripts };
}

function joinLines(text: string): string {
  return text.replace(/\\\n[ \t]*/g, ' ');
}

function words(text: string): string[] {
  return text.split(/\s+/).filter(Boolean);
}

/** Strips the `@`, `+` and `-` prefixes from a recipe line. */
function recipeLine(line: string): string {
  return line.replace(/^[\s@+-]+/, '');
}

function variables(text: string, assignment: RegExp): Map<string, string> {
  return new Map([...text.matchAll(assignment)].map(([, name = '', value = '']) => [name, value.replace(/ +#.*/, '')]));
}

/** Two rounds cover the usual `BLACK = $(VENV)/bin/black`, and end even if a variable refers to itself. */
function substitute(text: string, reference: RegExp, values: Map<string, string>): string {
  const once = (part: string) => part.replace(reference, (whole, name: string) => values.get(name) ?? whole);
  return once(once(text));
}
