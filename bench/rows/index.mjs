import { flood, redraw } from './flood.mjs';
import { graph } from './graph.mjs';
import { idle } from './idle.mjs';
import { prompts } from './prompts.mjs';
import { frame, start, status } from './start-up.mjs';
import { marathon, scale, tasks } from './tasks.mjs';

/** Each gives one or more lines of the table: `{ measure, cloop, beside, target, met }`. */
export const ROWS = { status, frame, start, tasks, scale, flood, redraw, idle, graph, prompts, marathon };

/** The marathon takes minutes by itself, so it runs only by name. */
export const USUAL_ROWS = Object.keys(ROWS).filter((name) => name !== 'marathon');
