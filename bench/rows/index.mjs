import { files } from './files.mjs';
import { flood, redraw } from './flood.mjs';
import { graph } from './graph.mjs';
import { history } from './history.mjs';
import { idle } from './idle.mjs';
import { prompts } from './prompts.mjs';
import { proving } from './proving.mjs';
import { queue, suite } from './queue.mjs';
import { frame, start, status } from './start-up.mjs';
import { marathon, scale, tasks } from './tasks.mjs';
import { workspace } from './workspace.mjs';

/** Each gives one or more lines of the table: `{ measure, cloop, beside, target, met }`. */
export const ROWS = {
  status,
  frame,
  start,
  workspace,
  tasks,
  scale,
  files,
  queue,
  suite,
  proving,
  prompts,
  history,
  flood,
  redraw,
  idle,
  graph,
  marathon,
};

/** The marathon takes minutes by itself, so it runs only by name. */
export const USUAL_ROWS = Object.keys(ROWS).filter((name) => name !== 'marathon');
