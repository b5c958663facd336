/** Describes changes to a project's files as data. */

export type Files = Record<string, string>;
type Rewrite = (text: string, files: Files) => string;
/** For each path: its new text, a rewrite of its old text, or null to delete it. */
export type Edits = Record<string, string | Rewrite | null>;
/** One thing that a worker does: edits, or a shell script that is safe to run twice. */
export type Step = Edits | string;

/** The text of a file, written indented in a template. Backslashes stay as they are. */
export function code(template: TemplateStringsArray, ...values: unknown[]) {
  const lines = String.raw(template, ...values)
    .split('\n')
    .slice(1, -1);
  const indent = lines[0].search(/\S/);
  return `${lines.map((line) => line.slice(indent)).join('\n')}\n`;
}

export const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

/** Replaces the first match of each pair: from, to, from, to. Throws when one is missing, so no case goes stale. */
export function replace(...pairs: (string | RegExp)[]): Rewrite {
  return (text) => {
    let result = text;
    for (let index = 0; index < pairs.length; index += 2) {
      const next = result.replace(pairs[index], () => String(pairs[index + 1]));
      if (next === result) throw new Error(`Found no ${pairs[index]} to replace in:\n${result}`);
      result = next;
    }
    return result;
  };
}

export const before = (mark: string, added: string) => replace(mark, added + mark);
export const after = (mark: string, added: string) => replace(mark, mark + added);
export const prepend = (added: string) => (text: string) => added + text;
/** Adds text at the end, after a blank line. */
export const append = (added: string) => (text: string) => `${text}\n${added}`;

export function move(from: string, to: string, rewrite: Rewrite = (text) => text): Edits {
  return { [from]: null, [to]: (_, files) => rewrite(files[from], files) };
}

export function edited(files: Files, ...all: Edits[]): Files {
  const result = { ...files };
  for (const edits of all) {
    const old = { ...result };
    for (const [path, edit] of Object.entries(edits)) {
      if (edit === null) delete result[path];
      else result[path] = typeof edit === 'string' ? edit : edit(old[path], old);
    }
  }
  return result;
}

const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** A shell script for the steps. It writes whole files, so a retry leaves the same result. */
export function script(files: Files, steps: Step[]) {
  const lines = ['set -e'];
  let current = files;
  for (const step of steps) {
    if (typeof step === 'string') {
      lines.push(step);
      continue;
    }
    current = edited(current, step);
    for (const path of Object.keys(step)) {
      const file = quote(path);
      if (path in current) lines.push(`mkdir -p "$(dirname ${file})"`, `printf %s ${quote(current[path])} > ${file}`);
      else lines.push(`rm -f ${file}`);
    }
  }
  return `${lines.join('\n')}\n`;
}
