import type { ParsedCommand, ResultOf } from '../../machine/protocol.ts';
import { isForOwner, isQuery } from '../../machine/protocol.ts';
import { failed } from '../../state/model/common/errors.ts';
import type { Host, Sender } from '../host.ts';
import { editHandlers } from './edits.ts';
import { goalHandlers } from './goals.ts';
import type { AllHandlers, Commands, CommandType } from './handlers.ts';
import { historyHandlers } from './history.ts';
import { paneHandlers } from './panes.ts';
import { queryHandlers } from './queries.ts';
import { questionHandlers } from './questions.ts';
import { repositoryHandlers } from './repository.ts';
import { runHandlers } from './run.ts';
import { settingsHandlers } from './settings.ts';
import { steeringHandlers } from './steering.ts';
import { supervisorHandlers } from './supervisor.ts';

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

/** Carries out a client's command. Secrets are redacted both in the command and in its result. */
export async function dispatch(host: Host, command: ParsedCommand, sender: Sender): Promise<unknown> {
  const { user } = sender;
  if (user !== undefined && isForOwner(command))
    throw failed('That is done only at a terminal, by the owner of the project.');
  // A secret on its way to `env.yaml` must arrive whole.
  const act = (): unknown => handle(host, command.type === 'settings.edit' ? command : host.redactor.data(command));
  const result = await host.onBehalfOf(sender, () => host.ownPlan.during(command, act));
  if (user && !isQuery(command)) {
    const target = 'task_id' in command ? `task ${command.task_id}` : 'id' in command ? command.id : null;
    host.store.note({ type: 'command.sent', user, command: command.type, target });
  }
  return host.redactor.data(result);
}

function handle<T extends CommandType>(
  host: Host,
  command: Commands[T] & { type: T },
): ResultOf<T> | Promise<ResultOf<T>> {
  return handlers[command.type](host, command);
}
