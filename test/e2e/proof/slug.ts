/** A small project with node:test, and workers that write whole files. */
import { planned } from '../../support/project.ts';

export const SUITE = 'node --test test/';
export const SLUG = "exports.slug = (s) => s.replace(' ', '-');\n";
export const FIXED = "exports.slug = (s) => s.toLowerCase().replace(' ', '-');\n";

/** A file of tests, from titles and their bodies. */
export const tests = (bodies: Record<string, string>, module = 'slug') =>
  [
    "const test = require('node:test');",
    "const assert = require('node:assert');",
    `const lib = require('../src/${module}');`,
    ...Object.entries(bodies).map(([title, body]) => `test('${title}', () => { ${body}; });`),
    '',
  ].join('\n');

export const joins = { joins: "assert.equal(lib.slug('a b'), 'a-b')" };
export const lowers = { lowers: "assert.equal(lib.slug('Hi'), 'hi')" };

export const writes = (files: Record<string, string>) =>
  Object.entries(files)
    .map(([path, text]) => `mkdir -p "$(dirname ${path})"; cat > ${path} <<'END'\n${text.trimEnd()}\nEND`)
    .join('\n');

export function slugProject({ tasks = [{ id: 1, title: 'Work' }], files = {}, worker, verify = {}, ...options }) {
  return planned(tasks, {
    files: {
      '.gitignore': 'node_modules\nlib/\n.env\n',
      'src/slug.js': SLUG,
      'test/slug.test.js': tests(joins),
      ...files,
    },
    worker: typeof worker === 'string' ? worker : writes(worker),
    config: { verify: { commands: [SUITE], ...verify } },
    ...options,
  });
}
