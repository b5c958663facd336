/** Environment variables. In a layer that is laid over others, undefined removes one. */
export type Env = Readonly<Record<string, string | undefined>>;
