import { listProjects } from '../../host/services/projects.ts';
import { printListing } from '../../screens/text/listing.ts';
import { oneLine } from '../../state/model/common/text.ts';
import type { JsonFlag } from '../project.ts';

export function projects({ json }: JsonFlag): void {
  printListing(listProjects(), {
    json,
    header: ['NAME', 'STATUS', 'DONE', 'NEEDS YOU', 'GOAL'],
    row: ({ name, status, done, total, needs_you, goal }) => [
      name,
      status,
      `${done}/${total}`,
      needs_you > 0 ? String(needs_you) : '',
      oneLine(goal, 70),
    ],
    none: 'There is no project yet. Start one in your repository with: cloop tui',
  });
}
