import { version } from '../../../package.json';
import { Bridge } from '../../host/transport/remote/bridge.ts';
import { enter } from '../folder.ts';
import { moveIn } from '../moving-in.ts';

export function bridge(): Promise<void> {
  return new Bridge(process.stdin, process.stdout, (folder) => {
    enter(folder);
    return moveIn('tui');
  }).serve(version);
}
