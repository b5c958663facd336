import { runDetachedHost } from '../../host/transport/detach.ts';
import { controlled } from '../project.ts';

export function host(): Promise<void> {
  return runDetachedHost(controlled());
}
