/** The sequence of steps in the set-up wizards. Earlier answers decide which steps follow. */

import { invalid } from '../../state/model/common/errors.ts';
import type { Choices, Side } from '../../state/model/config/choices.ts';
import { AgentSteps } from './agent-steps.ts';
import { Draft } from './draft.ts';
import type { Guide, Option, Step, StepContext } from './steps.ts';

export interface Brief {
  /** Where to save the settings. If undefined, the wizard asks. */
  scope?: Choices['scope'];
  /** Set for a new project: the goal given so far, and whether the folder is outside any git repository. */
  project?: { goal: string; bare: boolean };
  /** Offer to keep the backends that the config names. */
  configured: boolean;
}

export interface Outcome {
  goal: string;
  git_init: boolean;
  /** Null if the user kept the current set-up. */
  choices: Choices | null;
}

export class Flow {
  readonly draft: Draft;
  readonly agentSteps: AgentSteps;

  constructor(
    private readonly guide: Guide,
    private readonly brief: Brief,
  ) {
    this.draft = new Draft(guide, brief.scope);
    this.agentSteps = new AgentSteps(guide, this.draft);
  }

  get stages(): string[] {
    return [this.brief.project ? 'project' : 'scope', 'worker', 'supervisor', 'test', 'save'];
  }

  steps(): Step[] {
    const agentSteps = this.#keepsSetup
      ? []
      : [...this.agentSteps.stepsOf('worker'), ...this.agentSteps.stepsOf('supervisor'), this.#testStep()];
    return [...this.#openingSteps(), ...agentSteps, this.#reviewStep()];
  }

  outcome(): Outcome {
    const { goal = this.brief.project?.goal ?? '', git } = this.draft.answers;
    return { goal, git_init: git === 'yes', choices: this.#keepsSetup ? null : this.draft.choices() };
  }

  get #keepsSetup(): boolean {
    return this.draft.answers.keep === 'keep';
  }

  #openingSteps(): Step[] {
    const { project, scope, configured } = this.brief;
    const stage = project ? 'project' : 'scope';
    const steps: Step[] = [];
    const choice = (id: string, title: string, ...options: [Option, Option]): void => {
      steps.push({ kind: 'choice', id, stage, title, options, preset: options[0].value });
    };
    if (project) {
      const accept = (goal: string): void => {
        if (!goal) throw invalid('A project needs a goal.');
      };
      const example = 'Add rate limits to the public API';
      steps.push({
        kind: 'text',
        form: 'lines',
        id: 'goal',
        stage,
        title: 'What do you want built?',
        example,
        preset: project.goal,
        accept,
      });
    }
    if (project?.bare)
      choice(
        'git',
        'This folder is no git repository. Run git init?',
        { value: 'yes', label: 'Yes', detail: 'each finished task becomes a commit' },
        { value: 'no', label: 'No', detail: 'cloop keeps the history privately' },
      );
    if (configured)
      choice(
        'keep',
        'Keep the agents that are set up?',
        {
          value: 'keep',
          label: 'Keep them',
          detail: `${this.draft.describe('worker', true)} works, ${this.draft.describe('supervisor', true)} supervises`,
        },
        { value: 'change', label: 'Choose others' },
      );
    if (!scope && !this.#keepsSetup)
      choice(
        'scope',
        'Where do these settings apply?',
        { value: 'project', label: 'In this project', detail: '.cloop/config.yaml, which is safe to commit' },
        { value: 'global', label: 'In all my projects', detail: this.guide.path('global') },
      );
    return steps;
  }

  /** The sides that get a test call, each model once. A `command` worker cannot be tested without running a task. */
  get #sidesToTest(): Side[] {
    const same = this.draft.describe('worker') === this.draft.describe('supervisor');
    return same || this.draft.backend('worker') === 'command' ? ['supervisor'] : ['worker', 'supervisor'];
  }

  #testStep(): Step {
    const accept = async (answer: string, context: StepContext): Promise<void> => {
      for (const side of answer === 'call' ? this.#sidesToTest : []) {
        context.showProgress(`Calling ${this.draft.describe(side)}…`);
        await this.guide.test(side, this.draft.choices(), context.signal);
      }
    };
    const options = [
      { value: 'call', label: 'Make a test call', detail: 'one short prompt for each model' },
      { value: 'skip', label: 'Skip it' },
    ];
    return { kind: 'choice', id: 'test', stage: 'test', title: 'Does it answer?', options, preset: 'call', accept };
  }

  #reviewStep(): Step {
    const { goal, git_init, choices } = this.outcome();
    const answered = this.#sidesToTest.map((side) => this.draft.describe(side)).join(' and ');
    const facts: [string, string][] = [
      ['Goal', goal],
      ['Git', git_init ? 'a new repository' : ''],
      ['Worker', this.draft.describe('worker', this.#keepsSetup)],
      ['Supervisor', this.draft.describe('supervisor', this.#keepsSetup)],
      [
        'Server',
        Object.values(choices?.addresses ?? {})
          .filter(Boolean)
          .join(', '),
      ],
      ['New key', Object.keys(choices?.keys ?? {}).join(', ')],
      ['Test call', !choices ? '' : this.draft.answers.test === 'call' ? `✓ ${answered} answered` : 'skipped'],
      ['Saved in', choices ? this.guide.path(choices.scope) : ''],
    ];
    const options = [{ value: 'save', label: this.brief.project ? 'Start the project' : 'Save' }];
    return {
      kind: 'choice',
      id: 'save',
      stage: 'save',
      title: 'Ready',
      facts: facts.filter(([, value]) => value),
      options,
      preset: 'save',
    };
  }
}
