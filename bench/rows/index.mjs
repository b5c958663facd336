import { flood } from './flood.mjs';
import { graph } from './graph.mjs';
import { idle } from './idle.mjs';
import { frame, start, status } from './start-up.mjs';
import { scale, tasks } from './tasks.mjs';

/** Each gives one or more lines of the table: `{ measure, cloop, beside, target, met }`. */
export const ROWS = { status, frame, start, tasks, scale, flood, idle, graph };
