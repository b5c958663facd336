import { join } from 'node:path';
import { parse as parseYaml } from 'yaml';
import * as z from 'zod';
import type { ProjectCheck } from '../../../state/model/plan/check.ts';
import { containsFile, has, memberFolders, read, readJson } from './files.ts';
import type { Found, Script } from './scripts.ts';

const globsSchema = z.array(z.string());
const packagesSchema = z.object({ packages: globsSchema }).transform(({ packages }) => packages);
const manifestSchema = z.object({
  scripts: z.object({ test: z.string().optional() }).catchall(z.string().catch('')).nullish(),
  packageManager: z.string().optional().catch(undefined),
  workspaces: z.union([globsSchema, packagesSchema]).catch([]),
});
type Manifest = z.infer<typeof manifestSchema>;

const NPM_PLACEHOLDER = /^echo "Error: no test specified"( && exit 1)?$/;
const LOCK_FILES = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'pnpm-workspace.yaml': 'pnpm',
};
const BUN_TEST = /[._](test|spec)\.[cm]?[jt]sx?$/;

export function node(dir: string): Found {
  if (!has(dir, 'package.json') && !has(dir, 'pnpm-workspace.yaml')) return {};
  const manifest = readJson(dir, 'package.json', manifestSchema);
  const manager =
    manifest?.packageManager?.match(/^(npm|pnpm|yarn|bun)(?:@|$)/)?.[1] ??
    Object.entries(LOCK_FILES).find(([file]) => has(dir, file))?.[1] ??
    'npm';
  // Keep the check when package.json is invalid, so that it fails: breaking the manifest must not be a way to pass.
  if (!manifest && has(dir, 'package.json')) {
    const run = runScript(manager, 'test');
    return { declared: { tool: 'package', name: 'test', run, lines: [run], needs: [] } };
  }

  const own = scriptsOf(manifest, manager);
  const members = memberFolders(
    dir,
    manager === 'pnpm' ? pnpmGlobs(dir) : (manifest?.workspaces ?? []),
    'package.json',
  );
  const theirs = members.flatMap((member) =>
    scriptsOf(readJson(join(dir, member), 'package.json', manifestSchema), manager, member),
  );
  const scripts = [...own, ...theirs];
  const declared = own.find(isRealTest);
  if (declared) return { scripts, declared };

  const tests = theirs.filter(({ name }) => name === 'test');
  if (tests.some(isRealTest)) {
    const run = tests.every(isRealTest) && testAllMembers(dir, manager, manifest, tests.length === members.length);
    const each = tests.filter(isRealTest).map((test): ProjectCheck => ({ run: test.run, cwd: test.member }));
    return { scripts, inferred: run ? [{ run }] : each };
  }
  return { scripts, inferred: manager === 'bun' && containsFile(dir, '.', BUN_TEST, 4) ? [{ run: 'bun test' }] : [] };
}

function runScript(manager: string, name: string): string {
  // `bun test` would start Bun's own runner instead of the script.
  return name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`;
}

function scriptsOf(manifest: Manifest | null, manager: string, member?: string): Script[] {
  const scripts = manifest?.scripts ?? {};
  return Object.entries(scripts).map(([name, line = '']) => ({
    tool: 'package',
    name,
    run: runScript(manager, name),
    lines: [line.trim()],
    needs: [`pre${name}`, `post${name}`].filter((hook) => hook in scripts),
    member,
  }));
}

function isRealTest({ name, lines: [line] }: Script): boolean {
  return name === 'test' && !!line && !NPM_PLACEHOLDER.test(line);
}

function pnpmGlobs(dir: string): string[] {
  try {
    return packagesSchema.parse(parseYaml(read(dir, 'pnpm-workspace.yaml'), { logLevel: 'error' }));
  } catch {
    return [];
  }
}

/** One command that tests a whole workspace, if its package manager has one. */
function testAllMembers(dir: string, manager: string, manifest: Manifest | null, allTested: boolean): string | null {
  if (manager === 'npm') return 'npm test --workspaces --if-present';
  if (manager === 'pnpm') return 'pnpm -r test';
  if (manager === 'bun') return "bun run --filter '*' test";
  const version = `${manifest?.packageManager} ${read(dir, '.yarnrc.yml')}`.match(/yarn[@-](\d+)\./)?.[1];
  if (Number(version) >= 4) return 'yarn workspaces foreach --all run test';
  // Yarn 2 and 3 need a plugin for `foreach`, and Yarn 1 fails on a member that lacks the script.
  const classic = version ? version === '1' : !has(dir, '.yarnrc.yml');
  return classic && allTested ? 'yarn workspaces run test' : null;
}

const denoTaskSchema = z.union([
  z.string().transform((command) => ({ command, dependencies: [] })),
  z.object({ command: z.string().default(''), dependencies: z.array(z.string()).default([]) }),
]);
const denoSchema = z.object({ tasks: z.record(z.string(), denoTaskSchema).default({}) });
const DENO_TEST = /(^|[._])test\.(m?[jt]s|[jt]sx)$/;

export function deno(dir: string): Found {
  const file = ['deno.json', 'deno.jsonc'].find((name) => has(dir, name));
  if (!file) return {};
  const tasks = Object.entries(readJson(dir, file, denoSchema)?.tasks ?? {});
  const scripts = tasks.map(
    ([name, task]): Script => ({
      tool: 'deno',
      name,
      run: `deno task ${name}`,
      lines: [task.command],
      needs: task.dependencies,
    }),
  );
  const declared = scripts.find(({ name }) => name === 'test');
  if (declared) return { scripts, declared };
  // A Node project may keep a deno.json only to publish with. Its test files are not Deno's.
  const { declared: script, inferred = [] } = node(dir);
  const tested = !script && inferred.length === 0 && containsFile(dir, '.', DENO_TEST, 4);
  return { scripts, inferred: tested ? [{ run: 'deno test' }] : [] };
}
