import { runDetachedHost } from '../../host/transport/detach.ts';
import { projectToChange } from '../project.ts';

export function host(): Promise<void> {
  return runDetachedHost(projectToChange());
}
