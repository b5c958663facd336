import { version } from '../../../package.json';
import { Bridge } from '../../host/transport/remote/bridge.ts';
import { changeDirectory, migrateIfNeeded } from '../folder.ts';

export function bridge(): Promise<void> {
  return new Bridge(process.stdin, process.stdout, (folder) => {
    changeDirectory(folder);
    return migrateIfNeeded('tui');
  }).serve(version);
}
