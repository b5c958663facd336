import type { ParsedCommand, ResultOf } from '../../machine/protocol.ts';
import type { Host } from '../host.ts';
import { editHandlers } from './edits.ts';
import { goalHandlers } from './goals.ts';
import { historyHandlers } from './history.ts';
import { paneHandlers } from './panes.ts';
import { queryHandlers } from './queries.ts';
import { questionHandlers } from './questions.ts';
import { repositoryHandlers } from './repository.ts';
import { runHandlers } from './run.ts';
import { settingsHandlers } from './settings.ts';
import { steeringHandlers } from './steering.ts';
import { supervisorHandlers } from './supervisor.ts';

type Type = ParsedCommand['type'];
type Commands = { [T in Type]: Extract<ParsedCommand, { type: T }> };
type AllHandlers = { [T in Type]: (host: Host, command: Commands[T]) => ResultOf<T> | Promise<ResultOf<T>> };

export type Handlers = Partial<AllHandlers>;

/** A command with no handler is a compile error. */
const handlers: AllHandlers = {
  ...editHandlers,
  ...goalHandlers,
  ...steeringHandlers,
  ...historyHandlers,
  ...questionHandlers,
  ...runHandlers,
  ...settingsHandlers,
  ...repositoryHandlers,
  ...supervisorHandlers,
  ...paneHandlers,
  ...queryHandlers,
};

export function handle<T extends Type>(
  host: Host,
  command: Commands[T] & { type: T },
): ResultOf<T> | Promise<ResultOf<T>> {
  return handlers[command.type](host, command);
}
