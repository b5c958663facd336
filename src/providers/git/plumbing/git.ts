import { join } from 'node:path';
import { failed, messageOf } from '../../../state/model/common/errors.ts';
import type { Env } from '../../../state/model/common/values.ts';
import { defined } from '../../process/environment.ts';
import { runShortProgram } from '../../process/short-programs.ts';
import { remedyAt } from './disk.ts';

export interface GitOptions {
  input?: string | Uint8Array;
  env?: Env;
  /** `key=value` pairs that override the user's config for this call. */
  config?: readonly string[];
  /** A shell script to run instead, which gets the git command as `"$@"`. It runs to its end even if cloop is killed. */
  script?: string;
}

export interface GitResult {
  code: number;
  stdout: Buffer;
  stderr: string;
}

/** Settings that would change what plumbing prints or sees, or have it run programs of the user's. */
const NEUTRAL_CONFIG = [
  'color.ui=false',
  'core.checkStat=default',
  'core.fsmonitor=',
  'core.hooksPath=/dev/null',
  'core.ignoreStat=false',
  'core.quotePath=false',
  'core.safecrlf=false',
  'core.trustctime=true',
  'diff.suppressBlankEmpty=false',
  'gc.auto=0',
  'i18n.logOutputEncoding=UTF-8',
  'log.showSignature=false',
  'maintenance.auto=false',
];

export const PATHS_ON_COMMAND_LINE = 200;

const NEUTRAL_ENV = { GIT_LITERAL_PATHSPECS: '1', GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C' };

/** Says who the user is, or where git and its config are installed. Any other `GIT_*` could point at other files. */
const HARMLESS =
  /^GIT_((AUTHOR|COMMITTER)_(NAME|EMAIL)|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+)|EXEC_PATH|CEILING_DIRECTORIES|SSH.*|SSL_.*|ASKPASS|LFS_.*)$/;

/** Lay this over cloop's own environment to remove the inherited variables that would misdirect git. */
export function withoutGitVariables(): Env {
  const names = Object.keys(process.env).filter((name) => name.startsWith('GIT_') && !HARMLESS.test(name));
  return Object.fromEntries(names.map((name) => [name, undefined]));
}

export function identityEnv(role: 'AUTHOR' | 'COMMITTER', name: string, email: string): Record<string, string> {
  return { [`GIT_${role}_NAME`]: name, [`GIT_${role}_EMAIL`]: email };
}

export function configArguments(config: readonly string[]): string[] {
  return config.flatMap((pair) => ['-c', pair]);
}

export function nulTerminated(records: readonly string[]): string {
  return records.map((record) => `${record}\0`).join('');
}

/** Spares git a look at every file, where the paths fit on a command line. The caller still has to pick them out. */
export function pathspecFor(paths: ReadonlySet<string>): string[] {
  const fits = paths.size <= PATHS_ON_COMMAND_LINE && ![...paths].some((path) => path.includes('\uFFFD'));
  return fits ? ['--', ...paths] : [];
}

/** Runs git in one folder, without hooks and unmoved by the user's taste in output. */
export class Git {
  constructor(
    readonly cwd: string,
    private readonly env: Env = {},
    private readonly config: readonly string[] = [],
    /** Reading the environment is slow enough to be done once. */
    private readonly inherited = defined({ ...process.env, ...withoutGitVariables() }),
  ) {}

  /** Pinned to a git directory, so that it can never stray into a repository further up. */
  static at(top: string, gitDir: string): Git {
    return new Git(top).movedTo(top, gitDir);
  }

  /** Pinned to other files. */
  movedTo(top: string, gitDir: string): Git {
    return new Git(top, { GIT_DIR: gitDir, GIT_WORK_TREE: top }, [], this.inherited);
  }

  /** Undefined unless it is pinned. */
  get gitDir(): string | undefined {
    return this.env.GIT_DIR;
  }

  /** The same, on an index of ours: one whole file that lists every path. */
  onIndex(file: string): Git {
    const whole = ['core.splitIndex=false', 'core.sparseCheckout=false', 'index.sparse=false'];
    return new Git(this.cwd, { ...this.env, GIT_INDEX_FILE: file }, whole, this.inherited);
  }

  /** For what compares trees alone. Git would load the index all the same, and in a large repository that takes longest. */
  withoutIndex(): Git {
    return this.onIndex(join(this.gitDir ?? this.cwd, 'cloop-no-index'));
  }

  /** For calls whose exit code is an answer. */
  async attempt(args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    const config = configArguments([...NEUTRAL_CONFIG, ...this.config, ...(options.config ?? [])]);
    const command = ['git', ...config, ...args] as const;
    const { code, stdout, stderr } = await runShortProgram({
      argv: options.script === undefined ? command : ['sh', '-c', options.script, 'sh', ...command],
      cwd: this.cwd,
      inherited: this.inherited,
      env: defined({ ...NEUTRAL_ENV, ...this.env, ...options.env }),
      input: options.input,
    }).catch((error: unknown) => {
      const cause = messageOf(error);
      throw failed(`Could not run git in ${this.cwd}: ${cause}\nCheck that the folder exists and git is installed.`);
    });
    return { code, stdout, stderr: stderr.toString() };
  }

  async bytes(args: readonly string[], options?: GitOptions): Promise<Buffer> {
    const { code, stdout, stderr } = await this.attempt(args, options);
    if (code === 0) return stdout;
    const next = `${remedyAt(this.cwd)}, then run the command again.`;
    throw failed(`git ${args[0]} failed in ${this.cwd}: ${stderr.trim()}\n${next}`);
  }

  /** What it prints, less the last newline. */
  async run(args: readonly string[], options?: GitOptions): Promise<string> {
    return chomp(await this.bytes(args, options));
  }

  /** Like `run`, but null if git says no. */
  async ask(args: readonly string[], options?: GitOptions): Promise<string | null> {
    const { code, stdout } = await this.attempt(args, options);
    return code === 0 ? chomp(stdout) : null;
  }

  /** The lines that it prints. None if git says no. */
  async lines(args: readonly string[], options?: GitOptions): Promise<string[]> {
    const printed = await this.ask(args, options);
    return printed ? printed.split('\n') : [];
  }

  /** The NUL-terminated records that it prints. */
  async records(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.bytes(args, options)).toString().split('\0').slice(0, -1);
  }
}

function chomp(output: Buffer): string {
  return output.toString().replace(/\n$/, '');
}
