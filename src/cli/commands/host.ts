import { runDetachedHost } from '../../host/detach.ts';
import { controlled } from '../project.ts';

export function host(): Promise<void> {
  return runDetachedHost(controlled());
}
