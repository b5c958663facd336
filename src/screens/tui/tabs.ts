/** The tabs about the selected task, in display order. */
export const TASK_TABS = ['terminal', 'details', 'diff', 'proof', 'prompt', 'attempts'] as const;
/** The tabs about the whole run, which follow them. */
export const RUN_TABS = ['plan', 'history', 'log', 'summary', 'goal'] as const;
export type Tab = (typeof TASK_TABS)[number] | (typeof RUN_TABS)[number];
