import type { Command } from 'commander';

/** Receives the command's arguments and then its options. It may return an exit code. */
type Handler = (...args: never[]) => unknown;

/** A commander action that imports its code only when it runs, to keep start-up fast. */
export function lazy<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Handler>>,
  name: Name,
): (this: Command) => Promise<void> {
  return async function act() {
    const handler = (await load())[name];
    const code: unknown = await Reflect.apply(handler, undefined, [...this.processedArgs, this.optsWithGlobals()]);
    if (typeof code === 'number') process.exitCode = code;
  };
}
