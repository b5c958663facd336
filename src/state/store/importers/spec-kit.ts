/** Derives dependencies from spec-kit's conventions: phases run in order, and only `[P]` tasks run in parallel. */

import type { Line } from '../../model/formats/markdown.ts';
import type { Draft } from './format.ts';
import type { Block } from './markdown-tasks.ts';

const LABELS = /^(?:\[(?:P|US\d+)\]\s*)+/i;
const PATH = /(?<![\w/:.-])[\w.@-]+(?:\/[\w.@-]+)+\.[A-Za-z]\w*/g;

export function isSpecKit(drafts: Draft[], blocks: Block[]): boolean {
  const numbered = drafts.filter(({ fields }) => /^T\d{3,}$/i.test(fields.id ?? '')).length > drafts.length / 2;
  return numbered && blocks.every(({ head }) => head.kind === 'item');
}

interface Step {
  id: string;
  parallel: boolean;
  stories: string[];
  phase: Line | undefined;
  section: Line | undefined;
}

export function withSpecKitOrder(drafts: Draft[], blocks: Block[]): Draft[] {
  const steps = drafts.map(({ fields }, index): Step => {
    const labels = LABELS.exec(String(fields.title))?.[0].toUpperCase() ?? '';
    const headings = blocks[index]?.headings ?? [];
    return {
      id: fields.id ?? '',
      parallel: labels.includes('[P]'),
      stories: labels.match(/US\d+/g) ?? [],
      phase: headings.find((heading) => /^\W*phase\b/i.test(heading.text)) ?? headings.at(-1),
      section: headings.at(-1),
    };
  });
  const waits = order(steps);
  return drafts.map(({ fields, where }, index) => {
    const title = String(fields.title).replace(LABELS, '');
    const [implied = [], stated] = [waits.get(fields.id ?? ''), [fields.depends_on ?? []].flat()];
    // Share one array within a group, so that a huge number of dependencies is rejected before it is allocated.
    const depends_on = stated.length > 0 ? [...implied, ...stated] : implied;
    return {
      fields: {
        ...fields,
        title,
        depends_on,
        tags: [...(steps[index]?.stories ?? []), ...[fields.tags ?? []].flat()],
        files: title.match(PATH),
      },
      where,
    };
  });
}

/** Each task's direct predecessors. User story phases all depend on the phase before the first of them. */
function order(steps: Step[]): Map<string, string[]> {
  const waits = new Map<string, string[]>();
  let foundation: string[] = [];
  let storyEnds: string[] = [];
  for (const phase of runs(steps, (a, b) => a.phase === b.phase)) {
    const isStory = /user story/i.test(phase[0]?.phase?.text ?? '') || phase.every((step) => step.stories.length > 0);
    let before = isStory || storyEnds.length === 0 ? foundation : storyEnds;
    for (const group of runs(phase, (a, b) => a.parallel && b.parallel && a.section === b.section)) {
      for (const { id } of group) waits.set(id, before);
      before = group.map(({ id }) => id);
    }
    if (isStory) storyEnds = [...storyEnds, ...before];
    else [foundation, storyEnds] = [before, []];
  }
  return waits;
}

function runs<T>(items: T[], together: (a: T, b: T) => boolean): T[][] {
  const groups: T[][] = [];
  for (const item of items) {
    const group = groups.at(-1);
    const last = group?.at(-1);
    if (last !== undefined && together(last, item)) group?.push(item);
    else groups.push([item]);
  }
  return groups;
}
