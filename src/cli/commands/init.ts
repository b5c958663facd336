import { existsSync, mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { initProject } from '../../host/services/init.ts';
import { folderLayout } from '../../host/services/project.ts';
import { isRepository, readSetup } from '../../host/services/setup.ts';
import { readSpec } from '../../host/services/spec.ts';
import { findTemplate } from '../../host/services/templates.ts';
import { askLine, canAsk, confirm } from '../../screens/text/ask.ts';
import { note, print, warn } from '../../screens/text/output.ts';
import type { Spec } from '../../state/model/spec.ts';
import { oneLine, plural } from '../../state/model/text.ts';
import { enter } from '../folder.ts';
import { moveIn } from '../moving-in.ts';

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
  yes?: boolean;
}

export async function init(word: string | undefined, flags: Flags): Promise<void> {
  const specFile = flags.spec && (flags.spec === '-' ? flags.spec : resolve(flags.spec));
  if (flags.goal !== undefined && word !== undefined) await enterNew(word);
  const layout = folderLayout(process.cwd());
  const asks = canAsk() && !flags.yes;
  const template =
    flags.template === undefined ? undefined : { ...findTemplate(layout, flags.template), name: flags.template };
  const bound = specFile ? await readSpec(layout, specFile) : null;
  const implied = bound?.goal || template?.goal || readSetup(layout).config.goal;
  const goal = flags.goal ?? word ?? (implied || (asks ? await askLine('What do you want built? ') : ''));
  const bare = !(await isRepository(layout));
  const offered = bare && asks && !flags.gitInit && goal.trim() !== '';
  const git_init = offered ? await confirm('This folder is no git repository. Run git init?') : bare && flags.gitInit;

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
  note('Next: cloop tui, or: cloop run');
}

async function enterNew(folder: string): Promise<void> {
  if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
  enter(folder);
  await moveIn('init');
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
