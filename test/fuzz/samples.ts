const json = (...values: unknown[]) => values.map((value) => JSON.stringify(value));

export const ERRORS = [
  'Usage limit reached, status: 429. Try again in 2 hours and 5.5 minutes.',
  'Your usage limit resets Mon, May 18th, 2031 at 6:30am (Europe/Kyiv)',
  'The model `m` does not exist',
];

export const CLAIMS = ['Added it.\n**TASK_DONE**: all of it', 'TASK_QUESTION: which one?', 'Shall I (really?)'];

export const KEYS = ['a字\x1b[1;5A\x1bOP\x1bb\x1b[<0;12;7M\x1b[M !!\x1b[200~one\rtwo\x1b[201~\x1b[3~\x1b[97;5u\r'];

const PLAN = {
  goal: 'Bake',
  tasks: [
    {
      id: 1,
      title: 'Mix',
      priority: 2,
      acceptance: ['Smooth'],
      checks: ['make mix'],
      files: ['src/**'],
      status: 'done',
    },
    { id: 2, title: 'Bake', depends_on: [1], deadline: '2031-01-05', checks: [{ run: 'make', timeout: '1m30s' }] },
  ],
};

export const REPLIES = [
  ...json(
    PLAN,
    { action: 'call_tool', tool_name: 'oven', tool_args: { heat: 200 }, next_steps: ['Wait'] },
    { add: PLAN.tasks, edit: [{ id: 1, title: 'Stir' }], remove: [2] },
  ),
  `Here is {the} plan:\n\`\`\`json\n${JSON.stringify(PLAN, null, 1)}\n\`\`\``,
];

const story = { id: 'US-1', title: 'Mix', passes: true, priority: 1, acceptanceCriteria: ['Smooth'], labels: ['a'] };
const bead = { id: 'b-1', title: 'Mix', issue_type: 'task', status: 'open', priority: 0, labels: ['a'] };
const blocked = [{ issue_id: 'b-2', depends_on_id: 'b-1', type: 'blocks' }];
const subtasks = [{ id: 1, title: 'Heat', dependencies: [], status: 'done' }];

export const JSON_PLANS = [
  ...json(
    PLAN,
    { project: 'Bakery', userStories: [story, { ...story, id: 'US-2', passes: false, dependsOn: ['US-1'] }] },
    [{ category: 'oven', description: 'It heats', steps: ['Turn it on'], passes: false }],
    [{ number: 7, title: 'Mix', body: 'Depends on #8\n- [ ] Smooth', state: 'OPEN', labels: [{ name: 'bug' }] }],
    {
      master: {
        tasks: [{ id: 1, title: 'Bake', testStrategy: 'Taste', priority: 'high', dependencies: [], subtasks }],
      },
    },
    { content: 'Bake', pendingTasks: [{ id: 'T-1.1', description: 'Mix', acceptanceCriteria: ['AC-1'] }] },
  ),
  json(bead, { ...bead, id: 'b-2', dependencies: blocked }).join('\n'),
];

export const TEXT_PLANS = [
  'My plan\n# a note\ngoal: Bake\ntasks:\n  - &mix\n    id: 1\n    title: Mix\n    checks: [make]\n  - <<: *mix\n    id: 2\n    depends_on: 1\n',
  'goal = "Bake"\n[[tasks]]\nid = 1\ntitle = "Mix"\ndeadline = 2031-01-05\n[[tasks]]\ntitle = "Bake"\ndepends_on = [1]\n',
];

export const MARKDOWN_PLANS = [
  '---\ntitle: x\n---\n# Plan: Bake\n\n<!-- a note -->\n- [x] **Mix** it (after 2)\n  - Check: `make mix`\n  - [ ] Smooth\n- [ ] Heat\n```\ncode\n```\n',
  '# Tasks: Bake\n\n## Phase 1: Setup\n\n- [ ] T001 [P] [US1] Mix in src/mix.ts\n\n## Phase 2: Oven\n\n- [ ] T002 Bake (depends on T001)\n',
  'Bake\n====\n\n### US-001: Mix\n**Description:** Stir\n\n**Acceptance Criteria:**\n- [ ] Smooth\n\n### US-002: Bake\n**Depends on:** US-001\n',
];

export const SPECS = [
  '---\na: b\n---\n# Bakery\n\nAcceptance\n---\n- [ ] It **bakes**\n  evenly\n| FR-1.2 | It cools |\n```\n- no\n```\n**Non-goals:**\n1. Cake\n',
];

export const JUDGES = [
  '---\nname: taste\ndescription: Says: how good\nthreshold: 0.8\nmetrics: {salt: 0.5}\npatterns: [bread]\n---\nTaste it.\n',
];

export const CHECKPOINT =
  '# Checkpoint\n\n## Completed\n- Mixing\n\n## Blockers\n- _(none)_\n* No flour\n\n## Mine\nKeep this\n';

export const COMMANDS = json(
  { type: 'run.start', options: { max_parallel: 3, config: { model: 'm' } } },
  { type: 'run.pause', when: 'now' },
  { type: 'task.retry', task_id: 4 },
);
