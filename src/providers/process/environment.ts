type Variables = Readonly<Record<string, string | undefined>>;

/** cloop's own environment with each layer laid over it in turn. Undefined removes a variable. */
export function environmentWith(...layers: (Variables | undefined)[]): Record<string, string> {
  const merged: Variables = Object.assign({}, process.env, ...layers);
  return Object.fromEntries(
    Object.entries(merged).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
}
