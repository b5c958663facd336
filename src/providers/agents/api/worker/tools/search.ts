import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod';
import { invalid } from '../../../../../state/model/common/errors.ts';
import { withoutGitVariables } from '../../../../git/plumbing/git.ts';
import { locate } from './files.ts';
import { clip, defineTool, fitting, type ToolContext } from './tool.ts';

const TIMEOUT_MS = 60_000;
const LONGEST_LINE = 300;
const MOST_HITS = 200;

/** `git grep` honours ignore files, follows no symlinks, and runs a runaway regex outside the host's process. */
const GREP = [
  ...['git', '-c', 'grep.fullName=false', '-c', 'grep.column=false', '--literal-pathspecs'],
  ...['grep', '--no-index', '--exclude-standard', '--no-color', '-z'],
];
/** Lists the files in which no line fails to match the empty pattern, which is every file. */
const EVERY_FILE = ['-L', '-v', '-e', ''];

interface Hit {
  file: string;
  /** Such as `:12: the line`. */
  detail: string;
}

export const search = defineTool({
  name: 'search',
  description:
    'Finds the lines that match a pattern, as path:line: text. Without a pattern it lists files. It skips what git ignores.',
  schema: z.object({
    pattern: z.string().default('').describe('A Perl-style regular expression'),
    path: z.string().default('.').describe('The folder or file to look in'),
    glob: z.string().default('').describe('Only files like this, such as *.ts or src/**/*.test.js'),
    ignore_case: z.boolean().default(false),
  }),
  subject: ({ pattern, path, glob }) => [pattern, glob, path === '.' ? '' : `in ${path}`].filter(Boolean).join(' '),
  async run({ pattern, path, glob, ignore_case }, context) {
    const place = locate(path, context);
    if (!existsSync(place)) throw invalid(`There is no ${path}.`);
    const within = relative(locate('.', context), place) || '.';
    const hits = pattern ? await matches(pattern, ignore_case, within, context) : await files(within, context);

    const like = picomatch(glob || '**', { dot: true, basename: !glob.includes('/') });
    const wanted = (file: string): boolean => like(file) || like(relative(within, file));
    const allowed = new Set(
      [...new Set(hits.map(({ file }) => file))].filter((file) => wanted(file) && 'path' in context.guard(file)),
    );
    const found = hits.filter(({ file }) => allowed.has(file));
    const lines = found
      .slice(0, MOST_HITS)
      .map(({ file, detail }) => file + clip(context.redact(detail), LONGEST_LINE));
    const shown = fitting(lines, context.room);
    const rest = found.length - shown.length;
    return [...shown, ...(rest > 0 ? [`[${rest} more. Narrow the search.]`] : [])].join('\n') || 'Nothing was found.';
  },
});

async function files(within: string, context: ToolContext): Promise<Hit[]> {
  const listing = await grep(EVERY_FILE, within, context);
  return listing.split('\0').flatMap((file) => (file ? { file, detail: '' } : []));
}

async function matches(pattern: string, ignoreCase: boolean, within: string, context: ToolContext): Promise<Hit[]> {
  const using = (syntax: string): Promise<string> =>
    grep([syntax, '-I', '-n', ...(ignoreCase ? ['-i'] : []), '-e', pattern], within, context);
  // Fall back to extended regexes if git was built without PCRE.
  const listing = await using('-P').catch((error: Error) =>
    error.message.includes('USE_LIBPCRE') ? using('-E') : Promise.reject(error),
  );
  return [...listing.matchAll(/([^\0]+)\0(\d+)\0([^\n]*)\n/gy)].map(([, file = '', line, text = '']) => ({
    file,
    detail: `:${line}: ${text.trimEnd()}`,
  }));
}

async function grep(args: string[], within: string, { exec, signal }: ToolContext): Promise<string> {
  const argv = [...GREP, ...args, '--', within];
  const result = await exec.run({ argv, cwd: exec.dir, env: withoutGitVariables(), timeout_ms: TIMEOUT_MS }, signal);
  if (result.exit_code === 0 || result.exit_code === 1) return result.stdout;
  throw invalid(`The search failed: ${result.problem ?? result.output.trim()}`);
}
