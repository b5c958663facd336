import { spawn } from 'node:child_process';

/** Opens an address in the user's browser. `onFailure` is called if there turns out to be none. */
export function openBrowser(address: string, onFailure: () => void): void {
  const opener = spawn(process.platform === 'darwin' ? 'open' : 'xdg-open', [address], {
    detached: true,
    stdio: 'ignore',
  });
  // A missing opener is an error and then a close, with a negative code.
  opener.once('error', () => {});
  opener.once('close', (code) => code !== 0 && onFailure());
  opener.unref();
}
