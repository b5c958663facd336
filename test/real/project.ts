import { startMock } from '../support/mock-model.ts';
import { folder } from '../support/project.ts';
import { writeFiles } from '../support/scratch.ts';
import { cliEnv, reading } from './clis.ts';

const SCORES = { metrics: [{ metric_name: 'criteria_met', score: 1, justification: 'It does.' }] };

/** Passes whatever a judge is shown, and leaves the rest to `model`. */
const judging = (model) => (request) => (request.prompt.includes('{"metrics"') ? [{ json: SCORES }] : model(request));

/** A repository whose user has these CLIs, all pointed at `model`. The first is the provider. */
export async function realProject(names: string[], model, config = {}) {
  const mock = await startMock({ scenario: typeof model === 'string' ? model : reading(judging(model)) });
  const project = folder({ config: { provider: names[0], verify: { judges: ['acceptance'] }, ...config } });
  Object.assign(project.env, cliEnv(names, { home: project.home, project: project.dir, url: mock.url }));
  return {
    ...project,
    mock,
    plan(tasks: object[]) {
      project.ok('init', 'Build the thing');
      writeFiles(project.home, { 'plan.json': JSON.stringify({ tasks }) });
      project.ok('plan', 'import', `${project.home}/plan.json`);
    },
    /** The mock model lives in this process, so a command that calls it must not block. */
    async run(...args: string[]) {
      const { exited, output } = project.start('run', ...args);
      return { code: await exited, output: output() };
    },
  };
}
