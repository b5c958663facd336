/** Turns a tracker's parents and blockers into dependencies. */
import { invalid } from '../../model/common/errors.ts';
import { MAX_DEPENDENCIES } from '../../model/common/limits.ts';
import { formatCount } from '../../model/common/text.ts';

export interface Issue {
  title: string;
  epic: boolean;
  parents: string[];
  blockers: string[];
}

export interface Hierarchy {
  /** Whether an issue is an epic with children. Its children become tasks instead of it. */
  isGroup(id: string): boolean;
  /** An issue's dependencies, its blockers that are not in the file, and a "Part of" line for each ancestor. */
  linksOf(id: string): { depends_on: string[]; missing: string[]; partOf: string[] };
}

const MOST_ANCESTORS = 100;

/**
 * Children inherit their parents' blockers. A parent depends on its children, as does any issue that an epic blocks.
 */
export function hierarchyOf(issues: ReadonlyMap<string, Issue>): Hierarchy {
  const children = new Map<string, string[]>();
  for (const [id, { parents }] of issues) {
    for (const parent of parents) if (!children.get(parent)?.push(id)) children.set(parent, [id]);
  }
  const isGroup = (id: string): boolean => children.has(id) && issues.get(id)?.epic === true;

  let links = 0;
  const linksOf: Hierarchy['linksOf'] = (own) => {
    const lineage = reach([own], (id) => issues.get(id)?.parents ?? []);
    if (lineage.length > MOST_ANCESTORS)
      throw invalid(`Issue ${own} has more than ${MOST_ANCESTORS} parents above it. Flatten the hierarchy.`);
    const blockers = lineage.flatMap((id) => issues.get(id)?.blockers ?? []).filter((id) => !lineage.includes(id));
    const needs = reach([...blockers, ...(children.get(own) ?? [])], (id) => (isGroup(id) && children.get(id)) || []);
    links += blockers.length + needs.length;
    if (links > 2 * MAX_DEPENDENCIES)
      throw invalid(
        `These issues have more than ${formatCount(MAX_DEPENDENCIES)} dependencies, the most that a plan holds. Import fewer at once.`,
      );
    return {
      depends_on: needs.filter((id) => issues.has(id) && !isGroup(id) && id !== own),
      missing: needs.filter((id) => !issues.has(id)),
      partOf: lineage
        .filter((id) => id !== own && issues.has(id))
        .map((id) => `Part of ${isGroup(id) ? 'the epic ' : ''}"${issues.get(id)?.title}".`),
    };
  };
  return { isGroup, linksOf };
}

function reach(start: string[], next: (id: string) => string[]): string[] {
  const found = new Set(start);
  for (const id of found) for (const each of next(id)) found.add(each);
  return [...found];
}
