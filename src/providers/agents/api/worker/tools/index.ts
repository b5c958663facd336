import { edit, read, write } from './files.ts';
import { search } from './search.ts';
import { shell } from './shell.ts';

export const READING_TOOLS = [read, search];
export const WORKING_TOOLS = [read, search, edit, write, shell];
