import { invalid } from '../../model/common/errors.ts';
import { listSome } from '../../model/common/text.ts';
import { type Located, within } from '../../model/common/values.ts';
import { field, Records, type Translation, text, texts } from './format.ts';

/** Imports the output of Go cloop's `plan export`. */
export function goCloopExport(document: Located): Translation | null {
  const version = field(document.value, 'schema_version');
  if (version === undefined) return null;
  if (Number(version) > 1) {
    throw invalid(
      `${document.where(['schema_version'])}: this export is in version ${version}, and cloop reads version 1. Upgrade cloop.`,
    );
  }
  const records = new Records({
    ...{ id: text, title: text, description: text, priority: text, status: text, role: text },
    ...{ depends_on: texts, tags: texts, deadline: text, max_minutes: text, requires_approval: text },
  });
  const tasks = records.read(document, ['tasks'], field(document.value, 'tasks'));
  const drafts = tasks.map(({ at, requires_approval, ...task }) => ({
    fields: { ...task, max_minutes: Number(task.max_minutes) || undefined },
    where: () => at.where([]),
  }));
  const gated = tasks.filter((task) => task.requires_approval === 'true').map(({ id }) => id);
  const notes =
    gated.length > 0
      ? [`These tasks asked for approval: ${listSome(gated)}. To approve work here: cloop run --review`]
      : [];
  const goal = text.safeParse(field(document.value, 'goal')).data;
  return { name: "Go cloop's export", goal, drafts, notes: [...notes, ...records.notes()] };
}

/**
 * Extracts the plan from `status --json` (ours or Go cloop's) or Go cloop's `state.json`. Other documents pass through.
 */
export function planInStatus(document: Located): Located {
  const tasks = field(field(document.value, 'plan'), 'tasks');
  if (!Array.isArray(tasks)) return document;
  const goal = field(document.value, 'goal') ?? field(field(document.value, 'plan'), 'goal');
  return { ...within(document, ['plan'], { goal, tasks }), warnings: document.warnings };
}
