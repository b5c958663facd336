import type { TuiOptions, TuiResult } from './options.ts';

export type { TuiOptions, TuiResult } from './options.ts';

/** Takes over the terminal until the user leaves. */
export async function runTui(options: TuiOptions): Promise<TuiResult> {
  (await options.connect())?.close();
  return { exit: 'quit', code: 1, farewell: 'The workbench is not built yet. Use: cloop run' };
}
