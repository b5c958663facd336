import { existsSync, mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { initProject, refuseExisting } from '../../host/services/init.ts';
import { folderLayout, projectAbove } from '../../host/services/project.ts';
import { isRepository, readSetup, repositoryAbove } from '../../host/services/setup/readiness.ts';
import { readSpec } from '../../host/services/spec.ts';
import { findTemplate } from '../../host/services/templates.ts';
import { askLine, canAsk, confirm } from '../../screens/text/ask.ts';
import { note, print, warn } from '../../screens/text/output.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { oneLine, plural } from '../../state/model/common/text.ts';
import type { Spec } from '../../state/model/plan/spec.ts';
import { EXIT } from '../exit.ts';
import { changeDirectory, migrateIfNeeded } from '../folder.ts';
import { hasFullScreen } from '../io.ts';

interface Flags {
  goal?: string;
  template?: string;
  spec?: string;
  iters?: number;
  provider?: string;
  model?: string;
  instructions?: string;
  maxSteps?: number;
  maxMinutes?: number;
  skipClarify?: boolean;
  gitInit?: boolean;
  force?: boolean;
  interactive?: boolean;
  yes?: boolean;
}

export async function init(words: string[], flags: Flags): Promise<number> {
  const word = words.length > 0 ? words.join(' ') : undefined;
  if (flags.interactive && (flags.yes || flags.provider || flags.model))
    throw invalid('-i asks for the provider and the model. Leave out either -i, or --yes, --provider and --model.');
  const specFile = flags.spec && (flags.spec === '-' ? flags.spec : resolve(flags.spec));
  if (flags.goal !== undefined && word !== undefined) await createAndEnter(word);
  const layout = folderLayout(process.cwd());
  const above = projectAbove(layout.root);
  if (above && above.root !== layout.root)
    warn(`This is inside the project in ${above.root}. From here down, commands will find the new one.`);
  const asks = canAsk() && !flags.yes && flags.interactive !== false;
  const template =
    flags.template === undefined ? undefined : { ...findTemplate(layout, flags.template), name: flags.template };
  const bound = specFile ? await readSpec(layout, specFile) : null;
  const implied = bound?.goal || template?.goal || readSetup(layout).config.goal;
  const given = flags.goal ?? word ?? (implied || undefined);
  const bare = !(await isRepository(layout));
  const blank = given === undefined && !flags.provider && !flags.model;
  const guided = flags.interactive || (blank && asks && hasFullScreen());
  // Refuse before asking any question, so that the user's answers are not wasted.
  if (asks && !flags.force) refuseExisting(layout);
  const start = guided
    ? await (await import('../wizard.ts')).runProjectWizard(layout, given ?? '', flags.gitInit)
    : await askPlainly(given, { asks, bare, gitInit: flags.gitInit });
  if (typeof start === 'number') return start;
  const { goal, git_init } = start;

  await initProject(layout, {
    goal,
    instructions: flags.instructions,
    max_steps: flags.maxSteps || null,
    max_minutes: flags.maxMinutes || null,
    skip_clarify: flags.skipClarify,
    provider: flags.provider,
    model: flags.model,
    iterations: flags.iters,
    spec: bound?.spec,
    template,
    force: flags.force,
    git_init,
  });
  const { warnings, missing_agent } = readSetup(layout);
  print(`Started a project in ${oneLine(layout.dir)}`);
  if (template)
    note(
      `Its plan has the ${plural(template.tasks.length, 'task')} of ${template.name}. See them with: cloop task list`,
    );
  if (bound) describeSpec(bound.spec);
  warn(...warnings, ...(missing_agent ? [missing_agent] : []));
  if (bare && !git_init) note('With no git repository here, cloop keeps the history of its changes privately.');
  const top = bare ? null : await repositoryAbove(layout);
  if (top)
    note(
      `Workers and checks will run in this folder, not at the top of its repository. For that, delete .cloop here and run cloop init in ${oneLine(top)}.`,
    );
  note('Next: cloop tui, or: cloop run');
  return EXIT.ok;
}

async function askPlainly(
  given: string | undefined,
  { asks, bare, gitInit }: { asks: boolean; bare: boolean; gitInit?: boolean },
): Promise<{ goal: string; git_init?: boolean }> {
  const goal = given ?? (asks ? await askLine('What do you want built? ') : '');
  const offered = bare && asks && !gitInit && goal.trim() !== '';
  return {
    goal,
    git_init: offered ? await confirm('This folder is no git repository. Run git init?') : bare && gitInit,
  };
}

async function createAndEnter(folder: string): Promise<void> {
  if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
  changeDirectory(folder);
  await migrateIfNeeded('init');
}

function describeSpec({ path, criteria }: Spec): void {
  if (criteria.length === 0)
    warn(`${path} has no criteria to track. List them under a heading such as "Acceptance criteria".`);
  else
    note(
      [
        `The work is bound to ${path}, and these criteria:`,
        ...criteria.map(({ id, text }) => `  ${id} ${oneLine(text, 100)}`),
      ].join('\n'),
    );
}
