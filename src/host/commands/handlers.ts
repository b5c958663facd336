import type { ParsedCommand, ResultOf } from '../../machine/protocol.ts';
import type { Host } from '../host.ts';

export type CommandType = ParsedCommand['type'];
export type Commands = { [T in CommandType]: Extract<ParsedCommand, { type: T }> };
export type AllHandlers = {
  [T in CommandType]: (host: Host, command: Commands[T]) => ResultOf<T> | Promise<ResultOf<T>>;
};

/** The handlers of one feature. */
export type Handlers = Partial<AllHandlers>;
