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

/**
 * Variables that only say who the user is, or where git and its config are. Any other `GIT_*` could point at other
 * files.
 */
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

/**
 * A pathspec that spares git a scan of every file, if the paths fit on a command line. The caller must still filter the
 * output.
 */
export function pathspecFor(paths: ReadonlySet<string>): string[] {
  const fits = paths.size <= PATHS_ON_COMMAND_LINE && ![...paths].some((path) => path.includes('\uFFFD'));
  return fits ? ['--', ...paths] : [];
}

/** Runs git in one folder, without hooks, and ignoring the user's output settings. */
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

  /** A copy that is pinned to another checkout. */
  movedTo(top: string, gitDir: string): Git {
    return new Git(top, { GIT_DIR: gitDir, GIT_WORK_TREE: top }, [], this.inherited);
  }

  /** Undefined unless it is pinned. */
  get gitDir(): string | undefined {
    return this.env.GIT_DIR;
  }

  /** A copy that uses an index file of ours, which is never split or sparse. */
  onIndex(file: string): Git {
    const whole = ['core.splitIndex=false', 'core.sparseCheckout=false', 'index.sparse=false'];
    return new Git(this.cwd, { ...this.env, GIT_INDEX_FILE: file }, whole, this.inherited);
  }

  /**
   * A copy for commands that only compare trees. Git would load the index anyway, which is slow in a large repository.
   */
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

  /** Returns the output without its last newline. Throws if git fails. */
  async run(args: readonly string[], options?: GitOptions): Promise<string> {
    return chomp(await this.bytes(args, options));
  }

  /** Like `run`, but null if git exits with an error. */
  async ask(args: readonly string[], options?: GitOptions): Promise<string | null> {
    const { code, stdout } = await this.attempt(args, options);
    return code === 0 ? chomp(stdout) : null;
  }

  /** The lines of the output. None if git exits with an error. */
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
