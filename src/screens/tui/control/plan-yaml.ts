/** Edits the whole plan in the user's editor. Loaded on first use, because it imports the YAML library. */

import { CloopError } from '../../../state/model/common/errors.ts';
import { parsePlanText, planToYaml } from '../../../state/model/formats/plan-file.ts';
import type { Edit } from '../../../state/model/plan/edit.ts';
import { DraftFile } from '../adapter/editor.ts';
import type { App } from './app.ts';
import { effectsOf } from './plan.ts';
import { sendAndShow } from './send.ts';

type Draft = NonNullable<App['draft']>;

const NAME = 'plan.yaml';

/** Reopens the unsaved draft if there is one. */
export async function editAsYaml(app: App): Promise<void> {
  const { project } = app.view;
  const original = planToYaml(project);
  const draft = app.draft ?? { file: new DraftFile(NAME, original), original, version: project.plan.version };
  app.draft = draft;
  await keepDraftOnError(app, draft, async () => {
    await app.tty.lend(() => draft.file.edit());
    const text = draft.file.read();
    if (text !== draft.original) return save(app, draft, text);
    discard(app, draft);
    app.say('The plan is unchanged.');
  });
}

async function save(app: App, draft: Draft, text: string): Promise<void> {
  const { goal, tasks, warnings } = parsePlanText(text, NAME);
  const edit: Edit = { type: 'plan.rewrite', goal, tasks, base_version: draft.version };
  const send = async (): Promise<void> => {
    await sendAndShow(app, edit, 'undo');
    discard(app, draft);
  };
  const planChanged = planToYaml(app.view.project) !== draft.original;
  if (planChanged) edit.base_version = app.view.project.plan.version;
  const cautions = [
    planChanged &&
      `The plan has changed since this draft was begun. Saving undoes that: see it in the History tab, after version ${draft.version}.`,
    effectsOf(app, edit),
    ...warnings,
  ].filter(Boolean);
  if (cautions.length === 0) return send();
  const anyway = { key: 'y', label: 'Save it', pick: () => keepDraftOnError(app, draft, send) };
  const choices = planChanged ? [...draftChoices(app, draft), anyway] : [anyway, ...draftChoices(app, draft)];
  app.menu({ title: 'Save the plan?', text: cautions.join('\n'), choices, cancel: () => sayDraftKept(app) });
}

async function keepDraftOnError(app: App, draft: Draft, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof CloopError)) throw error;
    if (draft.file.read() === draft.original) {
      discard(app, draft);
      throw error;
    }
    app.menu({
      title: 'The plan was not saved',
      text: error.message,
      choices: draftChoices(app, draft),
      cancel: () => sayDraftKept(app),
    });
  }
}

function draftChoices(app: App, draft: Draft): { key: string; label: string; pick(): unknown }[] {
  return [
    { key: 'e', label: 'Edit the draft again', pick: () => editAsYaml(app) },
    { key: 'd', label: 'Discard the draft', pick: () => discard(app, draft) },
  ];
}

function sayDraftKept(app: App): void {
  app.say(`The draft is kept. Press ${app.keymap.label('plan.yaml')} to go on with it.`);
}

function discard(app: App, draft: Draft): void {
  draft.file.discard();
  app.draft = null;
}
