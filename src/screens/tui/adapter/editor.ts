import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { failed } from '../../../state/model/common/errors.ts';

/** A temporary file for the user's editor. It stays on disk until `discard`. */
export class DraftFile {
  readonly path: string;

  constructor(name: string, text: string) {
    this.path = join(mkdtempSync(join(tmpdir(), 'cloop-')), name);
    writeFileSync(this.path, text);
  }

  /** Runs the editor. The caller must have released the terminal. */
  async edit(): Promise<void> {
    const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
    // Use a shell, because the variable may include arguments, as in `code --wait`.
    const [code] = await once(spawn('sh', ['-c', `${editor} "$1"`, 'sh', this.path], { stdio: 'inherit' }), 'exit');
    if (code === 127) throw failed(`The editor "${editor}" was not found. Set EDITOR to one that is installed.`);
    if (code !== 0) throw failed(`The editor "${editor}" ended with an error, so the plan was left as it is.`);
  }

  /** Returns an empty string if the file was deleted. */
  read(): string {
    return existsSync(this.path) ? readFileSync(this.path, 'utf8') : '';
  }

  discard(): void {
    rmSync(dirname(this.path), { recursive: true, force: true });
  }
}
