import type { Command, ResultOf } from '../../machine/protocol.ts';

/** Data that a view needs from the host. It is fetched again whenever `stamp` changes. */
export interface Query<C extends Command = Command> {
  command: C;
  stamp: string | number;
}

export type Reply<Value = unknown> = { value: Value } | { error: string };

/** The last reply to each query, by `keyOf`. */
export type Replies = ReadonlyMap<string, Reply>;

export function keyOf({ command }: Query): string {
  return JSON.stringify(command);
}

/** Undefined until the first reply arrives. */
export function replyTo<C extends Command>(replies: Replies, query: Query<C>): Reply<ResultOf<C['type']>> | undefined {
  return replies.get(keyOf(query)) as Reply<ResultOf<C['type']>> | undefined;
}

export function valueFor<C extends Command>(replies: Replies, query: Query<C>): ResultOf<C['type']> | undefined {
  const reply = replyTo(replies, query);
  return reply && 'value' in reply ? reply.value : undefined;
}
