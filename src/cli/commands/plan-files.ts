import { readPlanFile, sourceName } from '../../host/services/files.ts';
import { folderLayout, projectAbove } from '../../host/services/project.ts';
import { note, printRaw, warn } from '../../screens/text/output.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { oneLine, plural } from '../../state/model/common/text.ts';
import { formatFor, writePlan } from '../../state/model/formats/plan-export.ts';
import type { MarkedPlan } from '../../state/model/formats/plan-file.ts';
import { applyEdit } from '../../state/model/plan/apply-edit.ts';
import { newProject } from '../../state/model/project.ts';
import { writeDocument } from '../io.ts';
import { type JsonFlag, readCurrent, sendAndPrint } from '../project.ts';

interface ImportFlags {
  merge?: boolean;
  replace?: boolean;
  goal?: string;
  tag?: string;
  dryRun?: boolean;
}

export async function importPlan(file: string, flags: ImportFlags): Promise<void> {
  const inProject = projectAbove(process.cwd()) !== null;
  const existing = inProject && flags.merge ? readCurrent().project.plan.tasks.map((task) => task.id) : [];
  const { tasks, ...plan } = await readPlanFile(file, { existing, tag: flags.tag });
  note(`Read ${sourceName(file)} as ${plan.format}: ${describeTasks(tasks)}.`);
  for (const line of plan.notes) note(`  ${oneLine(line)}`);
  warn(...plan.warnings);

  // A goal that was only guessed from a heading must not replace the project's own.
  const goal = flags.goal?.trim() || (plan.states_goal || !inProject ? plan.goal?.trim() : undefined) || undefined;
  const mode = (flags.merge && 'merge') || (flags.replace && 'replace') || undefined;
  const edit = { type: 'plan.import', goal, tasks, mode } as const;
  if (flags.dryRun) {
    const before = inProject ? readCurrent().project : newProject({ goal: '' }, new Date());
    printRaw(writePlan(applyEdit(before, { ...edit, mode: mode ?? 'replace' }).project, 'yaml'));
    return;
  }
  if (!inProject) await startProject(goal, file);
  await sendAndPrint(edit);
}

function describeTasks(tasks: MarkedPlan['tasks']): string {
  const count = (mark: string): number => tasks.filter((task) => task.mark === mark).length;
  const links = tasks.reduce((sum, task) => sum + task.depends_on.length, 0);
  const marks = ['done', 'skipped'].filter(count).map((mark) => `${count(mark)} ${mark}`);
  const marked = marks.length > 0 ? ` (${marks.join(', ')})` : '';
  return `${plural(tasks.length, 'task')}${marked} and ${links || 'no'} ${links === 1 ? 'dependency' : 'dependencies'}`;
}

async function startProject(goal: string | undefined, file: string): Promise<void> {
  if (!goal) {
    throw invalid(
      `There is no cloop project here, and ${sourceName(file)} gives no goal to start one with. Add --goal "what you want built".`,
    );
  }
  const layout = folderLayout(process.cwd());
  await (await import('../../host/services/init.ts')).initProject(layout, { goal });
  note(`Started a project in ${oneLine(layout.dir)}, with the goal: ${oneLine(goal, 100)}`);
}

export function exportPlan(
  named: string | undefined,
  { json, format, output }: JsonFlag & { format?: string; output?: string },
): void {
  if (named !== undefined && output !== undefined)
    throw invalid(`Both ${named} and ${output} are named to write to. Give one.`);
  const file = named ?? output;
  writeDocument(writePlan(readCurrent().project, json ? 'json' : formatFor(format ?? file)), file);
}
