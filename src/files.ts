/** The file operations that Node lacks, and that more than one layer needs. */
import {
  closeSync,
  cpSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';

/**
 * Replaces a file whole or not at all. It follows a link, keeps the file's mode and owner, and creates missing folders.
 * With `durable`, the new contents also survive a power cut once this returns.
 *
 * write-file-atomic is not used because it ignores a short write, and so leaves a truncated file on a nearly full disk.
 */
export function writeAtomically(
  path: string,
  data: string | Buffer,
  options: { durable: boolean; mode?: number },
): void {
  mkdirSync(dirname(path), { recursive: true });
  const old = statSync(path, { throwIfNoEntry: false });
  const file = old ? realpathSync.native(path) : path;
  const draft = `${file}.${process.pid}`;
  const mode = options.mode ?? old?.mode;
  try {
    withDescriptor(openSync(draft, 'w', mode), (descriptor) => {
      if (mode !== undefined) ifAllowed(() => fchmodSync(descriptor, mode));
      if (old) ifAllowed(() => fchownSync(descriptor, old.uid, old.gid));
      writeFileSync(descriptor, data);
      if (options.durable) fsyncSync(descriptor);
    });
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
  // A rename is recorded in the folder, so the folder has to be synced too.
  if (options.durable) withDescriptor(openSync(dirname(file), 'r'), fsyncSync);
}

/** Copies a file, a folder or a link to a new place. From Node 22 on, `cpSync` alone refuses a dangling link. */
export function copyAsIs(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  if (lstatSync(from).isSymbolicLink()) symlinkSync(readlinkSync(from), to);
  else cpSync(from, to, { recursive: true, verbatimSymlinks: true });
}

function withDescriptor(descriptor: number, use: (descriptor: number) => void): void {
  try {
    use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Some file systems have no modes or owners, and only root may give a file away. */
function ifAllowed(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!['EPERM', 'EINVAL', 'ENOSYS', 'ENOTSUP'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
}
