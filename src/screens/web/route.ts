/** What is on screen lives in the address, so that Back works and a link can name a task. */

export const PAGES = ['tasks', 'live', 'graph', 'cost', 'log', 'changes', 'projects'] as const;
export const TASK_TABS = ['details', 'terminal', 'diff', 'proof'] as const;
export type Page = (typeof PAGES)[number];
export type TaskTab = (typeof TASK_TABS)[number];

/** With no `tab`, the task's status decides which one is shown. */
export type Route = { page: Page } | { page: 'task'; id: number; tab?: TaskTab } | { page: 'review'; id: string };

export function routeOf(hash: string): Route {
  const [page, id, tab] = hash.slice(1).split('/');
  if (page === 'task') return { page, id: Number(id), tab: TASK_TABS.find((each) => each === tab) };
  if (page === 'review' && id) return { page, id };
  return { page: PAGES.find((each) => each === page) ?? 'tasks' };
}

export function taskHref(id: number, tab?: TaskTab): string {
  return `#task/${id}${tab ? `/${tab}` : ''}`;
}

export function reviewHref(questionId: string): string {
  return `#review/${questionId}`;
}
