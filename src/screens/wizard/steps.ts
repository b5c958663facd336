/** The types shared by the wizard's files. */
import type { AcpChoice, Choices, Side } from '../../state/model/config/choices.ts';
import type { ApiBackend, Backend, Config } from '../../state/model/config/config.ts';

export interface AccountStatus {
  installed: boolean;
  signed_in: boolean | null;
  detail: string;
  fix: string | null;
}

/** What the wizard needs from the host. Each `check…` method throws an error that says what is wrong. */
export interface Guide {
  config: Config;
  configIn(scope: Choices['scope']): Config;
  path(scope: Choices['scope']): string;
  account(backend: Backend): Promise<AccountStatus>;
  /** The well-known ACP agents that are on the PATH. */
  acpAgents(): AcpChoice[];
  keySource(api: ApiBackend): 'environment' | 'stored' | null;
  checkKey(key: string): void;
  checkAddress(api: ApiBackend, address: string, scope: Choices['scope']): void;
  checkProgram(program: string): void;
  signIn(backend: Backend, showProgress: (hint: string) => void): Promise<void>;
  models(side: Side, choices: Choices): Promise<string[]>;
  test(side: Side, choices: Choices, signal: AbortSignal): Promise<void>;
}

export interface Option {
  value: string;
  label: string;
  detail?: string;
  mark?: 'ready' | 'unready' | 'absent';
}

export interface StepContext {
  signal: AbortSignal;
  /** Shows a progress message. */
  showProgress(text: string): void;
  /** Hands the terminal to another program until `borrower` resolves. */
  lend(borrower: () => Promise<void>): Promise<void>;
}

interface Question {
  id: string;
  stage: string;
  title: string;
  help?: string;
  /** The initial answer. */
  preset: string;
  /** Validates the answer. If it throws, the error is shown and the step stays open. */
  accept?(answer: string, context: StepContext): void | Promise<void>;
}

export interface ChoiceStep extends Question {
  kind: 'choice';
  options: Option[];
  /** Shown above the options, as name and value. */
  facts?: [string, string][];
  /** Shown below the options. */
  status?: string;
  /** The text typed as a filter can be chosen as the answer, even if it matches no option. */
  open?: boolean;
}

export interface TextStep extends Question {
  kind: 'text';
  example: string;
  form?: 'secret' | 'lines';
}

export type Step = ChoiceStep | TextStep;

/** Keyed by step id. */
export type Answers = Record<string, string | undefined>;
