/** The shapes that a wizard is made of. */
import type { AcpChoice, Choices, Side } from '../../state/model/config/choices.ts';
import type { ApiBackend, Backend, Config } from '../../state/model/config/config.ts';

export interface Standing {
  installed: boolean;
  signed_in: boolean | null;
  detail: string;
  fix: string | null;
}

/** What a wizard needs from outside. Each check throws with what is wrong. */
export interface Guide {
  config: Config;
  configIn(scope: Choices['scope']): Config;
  path(scope: Choices['scope']): string;
  account(backend: Backend): Promise<Standing>;
  /** The well-known ACP agents that are on the PATH. */
  acpAgents(): AcpChoice[];
  keySource(api: ApiBackend): 'environment' | 'stored' | null;
  checkKey(key: string): void;
  checkAddress(api: ApiBackend, address: string, scope: Choices['scope']): void;
  checkProgram(program: string): void;
  signIn(backend: Backend, say: (hint: string) => void): Promise<void>;
  models(side: Side, choices: Choices): Promise<string[]>;
  test(side: Side, choices: Choices, signal: AbortSignal): Promise<void>;
}

export interface Option {
  value: string;
  label: string;
  detail?: string;
  mark?: 'ready' | 'unready' | 'absent';
}

export interface Work {
  signal: AbortSignal;
  /** Shows what is being waited for. */
  say(text: string): void;
  /** Hands the terminal to another program for a while. */
  lend(borrower: () => Promise<void>): Promise<void>;
}

interface Question {
  id: string;
  stage: string;
  title: string;
  help?: string;
  /** The answer that it opens with. */
  preset: string;
  /** Runs before the answer is taken. What it throws is shown, and the step stays. */
  accept?(answer: string, work: Work): void | Promise<void>;
}

export interface ChoiceStep extends Question {
  kind: 'choice';
  options: Option[];
  /** Shown above the options, as name and value. */
  facts?: [string, string][];
  /** Shown below them. */
  status?: string;
  /** What is typed as a filter can itself be the answer. */
  open?: boolean;
}

export interface TextStep extends Question {
  kind: 'text';
  example: string;
  form?: 'secret' | 'lines';
}

export type Step = ChoiceStep | TextStep;

/** By the id of their step. */
export type Answers = Record<string, string | undefined>;
