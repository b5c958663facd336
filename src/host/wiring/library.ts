import { join, resolve } from 'node:path';
import type { Learnings, Library } from '../../machine/ports.ts';
import type { Config } from '../../state/model/config/config.ts';
import { readText } from '../../state/store/disk.ts';
import { type Layout, settingsOwner } from '../../state/store/layout.ts';
import { LearningFolder } from '../../state/store/learnings.ts';
import { loadReviewers, loadRole } from '../../state/store/reviewers.ts';
import { copyTools, loadTools } from '../../state/store/tools.ts';
import { toolItem } from '../services/trust/items.ts';
import { isConfirmed } from '../services/trust/record.ts';

export function libraryOf(layout: Layout, config: Config): Library {
  const toolsDir = join('.cloop', config.tools.dir);
  const own = join(layout.root, toolsDir);
  return {
    reviewers: (folder) => loadReviewers(layout, folder),
    role: (name, worker) => loadRole(layout, name, worker),
    spec: ({ spec }) => spec && readText(resolve(layout.root, spec.path)),
    toolsDir,
    tools() {
      const { tools, problems } = loadTools(layout.root, own);
      return {
        tools: tools.map((tool) => ({
          ...tool,
          confirmed: isConfirmed(layout, toolItem(settingsOwner(layout), tool)),
        })),
        problems,
      };
    },
    lendTools(dir) {
      copyTools(own, join(dir, toolsDir));
      return () => copyTools(join(dir, toolsDir), own);
    },
  };
}

/** New learnings are saved in the project. The user's own learnings are also used and rated. */
export function learningsOf(layout: Layout, config: Config): Learnings {
  const project = new LearningFolder(settingsOwner(layout).dir);
  const folders = config.learnings.enabled ? [project, new LearningFolder(layout.home)] : [];
  return {
    all: () => [...new Map(folders.flatMap((folder) => folder.all()).map((each) => [each.id, each])).values()],
    add(pattern) {
      const learning = project.add(pattern);
      project.prune();
      return learning;
    },
    rate(ids, passed) {
      for (const folder of folders) folder.rate(ids, passed);
      return folders.flatMap((folder) => folder.prune());
    },
  };
}
