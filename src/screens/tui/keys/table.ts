/** Every key of the workbench. Dispatch, the footer, the help, the palette and docs/keys.md are all made from this. */

/** Where a key works. `MODES` lists the contexts that are active together. */
export type Context =
  'main' | 'history' | 'typing' | 'dialog' | 'pager' | 'steps' | 'form' | 'question' | 'approval' | 'review' | 'field';

export const MODES = {
  main: ['main'],
  history: ['main', 'history'],
  typing: ['typing'],
  menu: ['dialog', 'pager'],
  prompt: ['dialog', 'field'],
  form: ['dialog', 'field', 'steps', 'form'],
  question: ['dialog', 'field', 'steps', 'question'],
  approval: ['dialog', 'pager', 'steps', 'approval'],
  review: ['dialog', 'pager', 'steps', 'approval', 'review'],
} as const satisfies Record<string, readonly Context[]>;
export type Mode = keyof typeof MODES;

type Entry = readonly [keys: readonly string[], description: string];

const TABLE = [
  {
    title: 'The run',
    context: 'main',
    actions: {
      'run.toggle': [['p'], 'Start, pause now or resume'],
      'run.drain': [['P'], 'Pause once the running tasks finish'],
      'run.interrupt': [['ctrl+c'], 'Pause; with no run, quit'],
      'run.more': [['+', '='], 'More workers'],
      'run.fewer': [['-'], 'Fewer workers'],
      'run.workers': [[], 'Set the number of workers'],
      'run.inbox': [['i'], 'Open the inbox, or type to a worker that waits'],
      'run.goal': [['o'], 'Set the next goal; in a run, queue it or run it beside'],
      'goal.queue': [['Q'], 'See and edit the queued goals'],
      'goal.do': [['D'], 'Do one thing now, with no plan'],
      'run.providers': [['w'], 'Stop waiting for a limited provider, and try it now'],
      'run.reset': [[], 'Reset the project: archive its progress and start over'],
      'run.verify': [['V'], "Rerun the checks on today's tree"],
      'run.land': [['L'], "Land the work that waits on the run's branch"],
      'run.land_merge': [[], 'Land it, and mark its conflicts with your edits in the files'],
    },
  },
  {
    title: 'The selected task',
    context: 'main',
    actions: {
      'task.open': [['enter'], 'Type to its worker, answer it or open it'],
      'task.tell': [['c'], 'Tell its worker something, now'],
      'task.skip': [['s'], 'Skip the task'],
      'task.retry': [['r'], 'Retry the task'],
      'task.note': [['R'], 'Retry with a note to the worker'],
      'task.done': [['m'], 'Mark the task done, or land its work unverified'],
      'task.accept': [['y'], 'Accept a change that only a judge refused'],
      'task.fail': [[], 'Fail the task, with a reason'],
      'task.take_over': [['T'], 'Take over: reopen a headless worker in its own UI'],
      'task.tag': [[], 'Tag the task'],
      'task.untag': [[], 'Untag the task'],
      'task.annotate': [[], 'Annotate the task with a remark for its workers'],
      'task.revert': [['v'], "Revert the task's commit"],
      'task.worker': [[], "Choose the task's worker: a profile or a backend"],
      'task.race': [['x'], 'Race several workers on the task'],
      'task.restore': [[], "Restore the task's shelved files"],
    },
  },
  {
    title: 'The plan',
    context: 'main',
    actions: {
      'plan.add': [['a'], 'Add a task'],
      'plan.edit': [['e'], 'Edit the task'],
      'plan.delete': [['d'], 'Delete the task'],
      'plan.down': [['J'], 'Move the task down'],
      'plan.up': [['K'], 'Move the task up'],
      'plan.undo': [['u'], 'Undo the last edit'],
      'plan.redo': [['U', 'ctrl+r'], 'Redo an edit that was undone'],
      'plan.yaml': [['E'], 'Edit the whole plan as YAML in $EDITOR'],
    },
  },
  {
    title: 'With the supervisor',
    context: 'main',
    actions: {
      'plan.amend': [['A'], 'Amend the plan in your own words, or ask about it'],
      'plan.answer': [['I'], 'Read the answer or the offer that is waiting'],
      'plan.cancel': [['C'], 'Cancel the model call in progress'],
      'plan.draft': [[], 'Draft a new task from a sentence, and add it'],
      'plan.split': [[], 'Split the task into smaller ones'],
      'plan.decompose': [[], 'Decompose the task into subtasks, and keep it as skipped'],
      'plan.merge': [[], 'Merge several tasks into one'],
      'plan.reorder': [[], 'Reorder the tasks that are left'],
      'plan.critique': [[], 'Critique the plan, and revise it'],
      'plan.debate': [[], 'Debate the plan with a second model'],
      'plan.checks': [[], 'Write checks for the tasks that have none'],
      'judge.task': [[], "Judge the task's change"],
      'judge.plan': [[], 'Judge the plan'],
      'judge.spec': [[], 'Judge the spec'],
    },
  },
  {
    title: 'Terminals',
    context: 'main',
    actions: {
      'pane.reopen': [['t'], "Show the task's terminal, even a finished one"],
      'pane.shell': [['!'], "Open a shell in the task's workspace, or on its waiting change"],
      'pane.close': [['X'], 'Close a shell or a finished terminal'],
      'pane.follow': [['f'], 'Follow the tail, or hold still'],
      'pane.next_page': [[], 'Next page of terminals'],
      'pane.previous_page': [[], 'Previous page of terminals'],
    },
  },
  {
    title: 'Typing in a terminal',
    context: 'typing',
    actions: { 'typing.leave': [['ctrl+\\'], 'Take the keyboard back; all else goes to the terminal'] },
  },
  {
    title: 'Moving around',
    context: 'main',
    actions: {
      'move.down': [['j', 'down'], 'Next task, or scroll down'],
      'move.up': [['k', 'up'], 'Previous task, or scroll up'],
      'move.page_down': [['pagedown', 'ctrl+d'], 'A page down; from the task list, of the terminals'],
      'move.page_up': [['pageup', 'ctrl+u'], 'A page up'],
      'move.top': [['g', 'home'], 'To the top'],
      'move.bottom': [['G', 'end'], 'To the bottom'],
      'focus.next': [['tab', 'l', 'right'], 'Focus the next panel'],
      'focus.previous': [['shift+tab', 'h', 'left'], 'Focus the previous panel'],
      'focus.back': [['escape'], 'Leave the search, zoom, panel or filter'],
      'focus.zoom': [['z'], 'Zoom in or out'],
      'find.start': [['/'], 'Filter the tasks, or search a terminal or tab'],
      'find.next': [['n'], 'Next match'],
      'find.previous': [['N'], 'Previous match'],
    },
  },
  {
    title: 'Tabs',
    context: 'main',
    actions: {
      'tab.next': [[']'], 'Next tab'],
      'tab.previous': [['['], 'Previous tab'],
      'tab.details': [['1'], 'Details of the task'],
      'tab.diff': [['2'], 'Diff of the task'],
      'tab.proof': [['3'], 'Proof of the task'],
      'tab.prompt': [['4'], 'Prompt of the task'],
      'tab.attempts': [['5'], 'Attempts at the task'],
      'tab.plan': [['6'], 'Plan and its review; in supervisor mode, the loop'],
      'tab.history': [['7'], 'History of the plan'],
      'tab.log': [['8'], 'Log of the run'],
      'tab.summary': [['9'], 'Summary of the run'],
      'tab.goal': [['0'], "The whole goal's change"],
      'diff.next_file': [['>'], 'Next file of the diff'],
      'diff.previous_file': [['<'], 'Previous file of the diff'],
      'diff.next_hunk': [['}'], 'Next hunk of the diff'],
      'diff.previous_hunk': [['{'], 'Previous hunk of the diff'],
    },
  },
  {
    title: 'In the History tab',
    context: 'history',
    actions: {
      'history.mark': [['space'], 'Mark a snapshot to compare the others with'],
      'history.restore': [['b'], 'Bring the snapshot back'],
    },
  },
  {
    title: 'The workbench',
    context: 'main',
    actions: {
      'app.projects': [['O'], 'Switch to another project'],
      'app.palette': [[':'], 'Command palette'],
      'app.help': [['?'], 'Help'],
      'app.redraw': [['ctrl+l'], 'Draw the screen again'],
      'app.suspend': [['ctrl+z'], 'Suspend to the shell; a run goes on'],
      'app.quit': [['q'], 'Quit; during a run, detach or stop'],
    },
  },
  {
    title: 'In any dialog',
    context: 'dialog',
    actions: {
      'dialog.accept': [['enter'], 'Accept; in a field of several lines, a new line'],
      'dialog.cancel': [['escape'], 'Close the dialog'],
      'dialog.interrupt': [['ctrl+c'], 'Close it; in the inbox, pause too'],
      'dialog.down': [['down', 'ctrl+n'], 'Down'],
      'dialog.up': [['up', 'ctrl+p'], 'Up'],
      'dialog.page_down': [['pagedown'], 'A page down'],
      'dialog.page_up': [['pageup'], 'A page up'],
    },
  },
  {
    title: 'In a dialog with no text field',
    context: 'pager',
    actions: {
      'pager.down': [['j'], 'Down'],
      'pager.up': [['k'], 'Up'],
      'pager.close': [['q', '?'], 'Close the dialog'],
    },
  },
  {
    title: 'In the inbox and the task form',
    context: 'steps',
    actions: {
      'step.next': [['tab'], 'Next question or field'],
      'step.previous': [['shift+tab'], 'Back to the previous one'],
    },
  },
  { title: 'In a question', context: 'question', actions: { 'question.skip': [['ctrl+x'], 'Skip the question'] } },
  {
    title: 'In an approval',
    context: 'approval',
    actions: { 'approval.approve': [['y'], 'Approve'], 'approval.reject': [['n'], 'Reject, with a comment'] },
  },
  {
    title: 'In the review of a diff',
    context: 'review',
    actions: {
      'review.comment': [['c'], 'Comment on the line, or edit its comment'],
      'review.delete': [['d'], "Delete the line's comment"],
      'review.next_comment': [['C'], 'Next comment'],
      'review.next_file': [[']', '>'], 'Next file'],
      'review.previous_file': [['[', '<'], 'Previous file'],
      'review.next_hunk': [['}', 'l', 'right'], 'Next hunk'],
      'review.previous_hunk': [['{', 'h', 'left'], 'Previous hunk'],
      'review.page_down': [['space', 'ctrl+d'], 'A page down'],
      'review.page_up': [['b', 'ctrl+u'], 'A page up'],
      'review.top': [['g', 'home'], 'To the top'],
      'review.bottom': [['G', 'end'], 'To the bottom'],
      'review.find': [['/'], 'Search the diff'],
      'review.evidence': [['e'], 'Read all the evidence and caveats'],
      'review.zoom': [['z'], 'Give the diff the whole window'],
      'review.shell': [['!'], 'Try the change in a shell'],
    },
  },
  { title: 'In the task form', context: 'form', actions: { 'form.save': [['ctrl+s'], 'Save the task'] } },
  {
    title: 'In a text field',
    context: 'field',
    actions: {
      'field.left': [['left', 'ctrl+b'], 'A character left'],
      'field.right': [['right', 'ctrl+f'], 'A character right'],
      'field.word_left': [['alt+b', 'ctrl+left', 'alt+left'], 'A word left'],
      'field.word_right': [['alt+f', 'ctrl+right', 'alt+right'], 'A word right'],
      'field.start': [['home', 'ctrl+a'], 'To the start of the line'],
      'field.end': [['end', 'ctrl+e'], 'To the end of the line'],
      'field.erase_left': [['backspace'], 'Delete the character before'],
      'field.erase_right': [['delete', 'ctrl+d'], 'Delete the character after'],
      'field.erase_word_left': [['ctrl+w', 'alt+backspace'], 'Delete the word before'],
      'field.erase_word_right': [['alt+d'], 'Delete the word after'],
      'field.erase_start': [['ctrl+u'], 'Delete to the start of the line'],
      'field.erase_end': [['ctrl+k'], 'Delete to the end of the line'],
      'field.newline': [['ctrl+j', 'alt+enter', 'shift+enter'], 'A new line'],
    },
  },
] as const satisfies readonly { title: string; context: Context; actions: Record<string, Entry> }[];

type IdsOf<Group> = Group extends { actions: infer Actions } ? keyof Actions : never;

/** The ids of the actions in the given contexts. */
export type ActionIn<C extends Context> = IdsOf<Extract<(typeof TABLE)[number], { context: C }>>;
export type ActionId = ActionIn<Context>;
export type MainAction = ActionIn<'main' | 'history'>;

export interface Binding<Id extends ActionId = ActionId> {
  id: Id;
  context: Context;
  keys: readonly string[];
  description: string;
}

export const GROUPS: readonly { title: string; bindings: Binding[] }[] = TABLE.map(({ title, context, actions }) => ({
  title,
  bindings: Object.entries<Entry>(actions).map(([id, [keys, description]]) => ({
    id: id as ActionId,
    context,
    keys,
    description,
  })),
}));

export const BINDINGS: readonly Binding[] = GROUPS.flatMap((group) => group.bindings);

export function isMain(binding: Binding): binding is Binding<MainAction> {
  return binding.context === 'main' || binding.context === 'history';
}
