import { runDetachedHost } from '../../host/transport/serve.ts';
import { projectToChange } from '../project.ts';

export function host(): Promise<void> {
  return runDetachedHost(projectToChange());
}
