import { isUtf8 } from 'node:buffer';
import { existsSync } from 'node:fs';
import { access, constants, readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { writeAtomically } from '../../../../../files.ts';
import { invalid } from '../../../../../state/model/common/errors.ts';
import { plural } from '../../../../../state/model/common/text.ts';
import { REDACTED } from '../../../../../state/model/config/redact.ts';
import { clip, defineTool, fitting, type ToolContext } from './tool.ts';

const LARGEST_FILE = 8 * 1024 * 1024;
const LONGEST_LINE = 2000;

const path = z.string().min(1).describe('From the working directory');

export const read = defineTool({
  name: 'read',
  description:
    'Shows a text file, each line after its number and a tab, or lists a folder. A long file comes in parts, and the result says where to go on.',
  schema: z.object({
    path,
    from_line: z.int().min(1).default(1),
    lines: z.int().min(1).optional().describe('How many to show. Leave it out for as many as fit'),
  }),
  subject: (args) => args.path,
  async run(args, context) {
    const file = locate(args.path, context);
    const isFolder = existsSync(file) && (await stat(file)).isDirectory();
    const all = isFolder ? await entriesOf(file, context) : numbered(context.redact(await textOf(file, args.path)));
    if (all.length === 0) return `${args.path} is empty.`;
    if (args.from_line > all.length) throw invalid(`${args.path} has only ${plural(all.length, 'line')}.`);
    const shown = fitting(all.slice(args.from_line - 1).slice(0, args.lines), context.room);
    const next = args.from_line + shown.length;
    const more = next <= all.length ? [`[${all.length} lines in all. Go on with from_line ${next}.]`] : [];
    return [...shown, ...more].join('\n');
  },
});

export const write = defineTool({
  name: 'write',
  description: 'Creates a file, and any folders that it needs, or replaces all of an existing one.',
  schema: z.object({ path, content: z.string() }),
  subject: (args) => args.path,
  proposal: (args) => `${args.path}\n${marked('+', args.content)}`,
  async run(args, context) {
    const file = locate(args.path, context);
    const before = existsSync(file) ? await textOf(file, args.path) : null;
    if (before !== null && args.content.includes(REDACTED) && context.redact(before) !== before) {
      throw invalid(`That would replace a secret in ${args.path} with ${REDACTED}. Use edit on the text around it.`);
    }
    await save(file, args.content);
    return `${before === null ? 'Created' : 'Replaced'} ${args.path} (${plural(linesOf(args.content).length, 'line')}).`;
  },
});

export const edit = defineTool({
  name: 'edit',
  description:
    'Replaces a piece of a file. old_text must match exactly, indentation included and line numbers left out, and in one place only unless you set all.',
  schema: z.object({
    path,
    old_text: z.string().min(1),
    new_text: z.string(),
    all: z.boolean().default(false).describe('Replace every occurrence'),
  }),
  subject: (args) => args.path,
  proposal: (args) =>
    `${args.path}${args.all ? ', everywhere' : ''}\n${marked('-', args.old_text)}\n${marked('+', args.new_text)}`,
  async run(args, context) {
    const file = locate(args.path, context);
    const before = await textOf(file, args.path);
    // The model never sees carriage returns, so add them to its text for a CRLF file.
    const crlf = before.includes('\r\n') && !/(?<!\r)\n/.test(before);
    const native = (text: string): string => (crlf ? text.replace(/\r?\n/g, '\r\n') : text);
    const pieces = before.split(native(args.old_text));
    const count = pieces.length - 1;
    if (count === 0) {
      const next = args.old_text.includes(REDACTED)
        ? `Leave ${REDACTED} out of it.`
        : 'Read the file and copy it exactly.';
      throw invalid(`old_text is not in ${args.path}. ${next}`);
    }
    if (count > 1 && !args.all) {
      throw invalid(`old_text is in ${args.path} ${count} times. Include more of the lines around it, or set all.`);
    }
    await save(file, pieces.join(native(args.new_text)));
    return `Edited ${args.path} in ${plural(count, 'place')}.`;
  },
});

/** Resolves a path that the model named. Throws if the agent may not access it. */
export function locate(named: string, { guard }: ToolContext): string {
  const guarded = guard(named);
  if ('refused' in guarded) throw invalid(`Refused: ${named} ${guarded.refused}.`);
  return guarded.path;
}

async function textOf(file: string, named: string): Promise<string> {
  if (!existsSync(file)) throw invalid(`There is no ${named}. Find the file with search.`);
  const stats = await stat(file);
  // Opening a named pipe would block forever.
  if (!stats.isFile()) throw invalid(`${named} is not a regular file.`);
  if (stats.size > LARGEST_FILE) throw invalid(`${named} is over 8 MB. Use search to find lines in it.`);
  const bytes = await readFile(file);
  if (bytes.includes(0) || !isUtf8(bytes)) throw invalid(`${named} is not UTF-8 text.`);
  return bytes.toString();
}

async function entriesOf(folder: string, { guard }: ToolContext): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const allowed = entries.filter(({ name }) => 'path' in guard(join(folder, name)));
  return allowed.map((entry) => entry.name + (entry.isDirectory() ? '/' : '')).sort();
}

/** Writes atomically and keeps the file's mode. Fails if the file is read-only. */
async function save(file: string, text: string): Promise<void> {
  if (existsSync(file)) await access(file, constants.W_OK);
  writeAtomically(file, text, { durable: false });
}

function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
}

function numbered(text: string): string[] {
  return linesOf(text).map((line, index) => `${index + 1}\t${clip(line, LONGEST_LINE)}`);
}

function marked(sign: string, text: string): string {
  return linesOf(text)
    .map((line) => `${sign} ${line}`)
    .join('\n');
}
