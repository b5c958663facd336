/** The system's keychain, through its own command. A key never appears in an argument, where `ps` would show it. */
import { spawnSync } from 'node:child_process';

const SERVICE = 'cloop';
/** Long enough for the user to answer a dialog that unlocks the keychain. */
const TIMEOUT_MS = 30_000;

interface Call {
  args: string[];
  input?: string;
}

interface Tool {
  program: string;
  read(account: string): Call;
  write(account: string, key: string): Call;
  remove(account: string): Call;
}

const SECURITY: Tool = {
  program: 'security',
  read: (account) => ({ args: ['find-generic-password', '-s', SERVICE, '-a', account, '-w'] }),
  write: (account, key) => ({
    args: ['-i'],
    input: `add-generic-password -U -s ${SERVICE} -a ${account} -X ${Buffer.from(key).toString('hex')}\n`,
  }),
  remove: (account) => ({ args: ['delete-generic-password', '-s', SERVICE, '-a', account] }),
};

const SECRET_TOOL: Tool = {
  program: 'secret-tool',
  read: (account) => ({ args: ['lookup', 'service', SERVICE, 'account', account] }),
  write: (account, input) => ({
    args: ['store', `--label=cloop ${account}`, 'service', SERVICE, 'account', account],
    input,
  }),
  remove: (account) => ({ args: ['clear', 'service', SERVICE, 'account', account] }),
};

export class Keychain {
  readonly #tool: Tool;

  constructor(platform: NodeJS.Platform = process.platform) {
    this.#tool = platform === 'darwin' ? SECURITY : SECRET_TOOL;
  }

  /** Undefined if no key is stored, or the keychain is missing or locked. */
  read(account: string): string | undefined {
    return this.#call(this.#tool.read(account))?.trim() || undefined;
  }

  /** True only if the key then reads back, since `security -i` does not always report a failure. */
  write(account: string, key: string): boolean {
    return this.#call(this.#tool.write(account, key)) !== null && this.read(account) === key;
  }

  remove(account: string): boolean {
    return this.#call(this.#tool.remove(account)) !== null;
  }

  #call({ args, input = '' }: Call): string | null {
    const { status, stdout } = spawnSync(this.#tool.program, args, { input, encoding: 'utf8', timeout: TIMEOUT_MS });
    return status === 0 ? stdout : null;
  }
}
