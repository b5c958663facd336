import { join } from 'node:path';
import * as z from 'zod';
import { containsFile, has, quote, read, readJson } from './files.ts';
import type { Found, Script } from './scripts.ts';

/** The ways in which a Rakefile gets a `test` task: Rake's or Minitest's helper, by hand, from Rails, or from Hoe. */
const RAKE_TEST = /TestTask|\btask\W+test\b|\bload_tasks\b|\bHoe\.spec\b/;

export function ruby(dir: string): Found {
  const rakefile = read(dir, 'Rakefile');
  const specs = containsFile(dir, 'spec', /_spec\.rb$/, 3);
  // Minitest has specs too, with the same file names.
  const setup = rakefile + read(dir, 'Gemfile') + read(dir, 'spec/spec_helper.rb');
  const rspec = has(dir, '.rspec') || (specs && (/rspec/i.test(setup) || !/minitest|TestTask/.test(setup)));
  const rake =
    RAKE_TEST.test(rakefile) && ((specs && !rspec) || containsFile(dir, 'test', /^(test_.*|.*_test)\.rb$/, 3));
  const prefix = has(dir, 'Gemfile') || has(dir, 'gems.rb') ? 'bundle exec ' : '';
  const commands = [...(rspec ? ['rspec'] : []), ...(rake ? ['rake test'] : [])];
  return { inferred: commands.map((command) => ({ run: prefix + command })) };
}

const composerSchema = z.object({
  // PHP writes an empty object as `[]`.
  scripts: z.record(z.string(), z.union([z.string(), z.array(z.string())]).catch([])).catch({}),
  config: z.object({ 'bin-dir': z.string().optional(), 'vendor-dir': z.string().optional() }).catch({}),
  'require-dev': z.record(z.string(), z.unknown()).catch({}),
});
const PHPUNIT_FILES = ['phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml'];

export function composer(dir: string): Found {
  if (!has(dir, 'composer.json')) return {};
  const manifest = readJson(dir, 'composer.json', composerSchema);
  // As with package.json, breaking the manifest must not remove the check.
  if (!manifest) return { inferred: [{ run: 'composer test' }] };
  const scripts = Object.entries(manifest.scripts).map(
    ([name, lines]): Script => ({
      tool: 'composer',
      name,
      run: name === 'test' ? 'composer test' : `composer run-script ${name}`,
      // `@name` calls another script, except for three names that Composer reserves.
      lines: [lines].flat().map((line) => line.replace(/^@(?=php |composer |putenv )/, '').replace(/^@/, 'composer ')),
      needs: [],
    }),
  );
  const declared = scripts.find(({ name }) => name === 'test');
  if (declared) return { scripts, declared };

  const pest = 'pestphp/pest' in manifest['require-dev'] || has(dir, 'tests/Pest.php');
  if (!pest && !PHPUNIT_FILES.some((file) => has(dir, file))) return { scripts };
  const bin = manifest.config['bin-dir'] ?? join(manifest.config['vendor-dir'] ?? 'vendor', 'bin');
  return { scripts, inferred: [{ run: quote(join(bin, pest ? 'pest' : 'phpunit')) }] };
}
