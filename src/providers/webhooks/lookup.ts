import { execFile } from 'node:child_process';
import { isIP, type LookupFunction } from 'node:net';

const SCRIPT = `require('node:dns').lookup(process.argv[1], { all: true }, (error, found) =>
  console.log(error ? error.code : found.map(({ address }) => address).join(' ')))`;

/**
 * Resolves names in a child process that `signal` kills. An in-process lookup cannot be cancelled, so a hung resolver
 * would keep cloop from exiting.
 */
export function lookupUntil(signal: AbortSignal): LookupFunction {
  return (hostname, { all }, answer) => {
    execFile(process.execPath, ['-e', SCRIPT, '--', hostname], { signal }, (error, stdout) => {
      const words = stdout.trim().split(' ');
      const found = words.filter((word) => isIP(word)).map((address) => ({ address, family: isIP(address) }));
      if (!found[0]) answer(new Error(`its name could not be resolved (${error?.code ?? words[0]})`), []);
      else if (all) answer(null, found);
      else answer(null, found[0].address, found[0].family);
    });
  };
}
