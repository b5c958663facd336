/** A statechart as a Mermaid diagram. */
const id = (node) => node.path.join('_');
const below = (parent) => Object.values(parent.states).flatMap((node) => [node, ...below(node)]);

function labelOf({ eventType, guard }) {
  const condition =
    guard &&
    (guard.type ? [guard.type, typeof guard.params === 'string' && guard.params].filter(Boolean).join(' ') : guard);
  return [eventType.startsWith('xstate.') ? '' : eventType, condition].filter(Boolean).join(', ');
}

/** One for each state that this one leads to, with every reason to go there. */
function arrowsFrom(from) {
  const transitions = [...[...from.transitions.values()].flat(), ...(from.always ?? [])].filter(
    ({ target, eventType }) => target && !eventType.startsWith('xstate.error'),
  );
  const reasonOf = (each) =>
    labelOf(each) ||
    (transitions.some(({ eventType, guard }) => guard && eventType === each.eventType) ? 'otherwise' : '');
  return [...new Set(transitions.map(({ target }) => target[0]))].map((to) => ({
    from,
    to,
    reasons: transitions
      .filter(({ target }) => target[0] === to)
      .map(reasonOf)
      .filter(Boolean),
  }));
}

function stateLines(parent, indent: string) {
  return [
    `${indent}[*] --> ${id(parent.initial.target[0])}`,
    ...Object.values(parent.states).flatMap((node) => {
      const name = `${indent}state "${node.key}" as ${id(node)}`;
      return node.type === 'compound' ? [`${name} {`, ...stateLines(node, `${indent}  `), `${indent}}`] : [name];
    }),
  ];
}

/** So many states lead to `exit` that their arrows would hide the rest. Each box gets one, and a table has them all. */
export function chartBlocks(chart, exit: string, grid) {
  const arrows = below(chart.root).flatMap(arrowsFrom);
  const exits = arrows.filter(({ to }) => to.key === exit);
  const boxOf = (node, to) => (node.parent === to.parent ? node : boxOf(node.parent, to));
  const lines = arrows.map(({ from, to, reasons }) =>
    to.key === exit
      ? `  ${id(boxOf(from, to))} --> ${id(to)}: see below`
      : `  ${id(from)} --> ${id(to)}${reasons.length > 0 ? `: ${reasons.join(' or ')}` : ''}`,
  );
  const sources = (when: string) =>
    exits
      .filter(({ reasons }) => reasons.join(', ') === when)
      .map(({ from }) => `\`${from.path.slice(1).join('.') || from.key}\``);
  const rows = [...new Set(exits.map(({ reasons }) => reasons.join(', ')))].map((when) => [
    sources(when).join(', '),
    when,
  ]);
  return [
    ['```mermaid', 'stateDiagram-v2', ...stateLines(chart.root, '  '), ...new Set(lines), '```'].join('\n'),
    `These lead to \`${exit}\`. An arrow from a box stands for those of the states in it.`,
    grid(['From', 'When'], rows),
  ];
}
