import type { QuestionDraft } from '../../state/model/run/question.ts';
import type { Tool } from '../../state/model/run/tool.ts';
import { askUser } from '../../state/model/transitions/questions.ts';
import type { Ports } from '../ports.ts';
import { inChecksPane } from '../run/checks-pane.ts';

/** The tools whose present files the user has neither approved, rejected nor been asked about. */
export function newTools({ store, library }: Ports): Tool[] {
  const { approved_tools, questions } = store.project();
  const known = new Set([...approved_tools, ...questions.map(({ subject }) => subject)]);
  return library
    .tools()
    .tools.filter(({ command, digest, confirmed }) => command !== null && !confirmed && !known.has(digest));
}

/** Opens an approval for each new tool. False if there is none. */
export function askAboutTools(ports: Ports): boolean {
  const { store, redact } = ports;
  const drafts = newTools(ports).map(
    ({ name, description, command, listing, digest }): QuestionDraft => ({
      topic: 'tool',
      text: redact(`May the supervisor run the tool ${name} (\`${command?.replaceAll('\n', '; ')}\`)? ${description}`),
      diff: redact(listing),
      subject: digest,
    }),
  );
  store.update(askUser, ...drafts);
  return drafts.length > 0;
}

export function callableTools({ store, library }: Ports): Tool[] {
  const { approved_tools } = store.project();
  return library
    .tools()
    .tools.filter(
      ({ command, digest, confirmed }) => command !== null && (confirmed || approved_tools.includes(digest)),
    );
}

export async function callTool(
  ports: Ports,
  name: string,
  args: string,
  signal: AbortSignal,
): Promise<{ ok: boolean; output: string }> {
  const { panes, repository } = ports;
  const tool = callableTools(ports).find((each) => each.name === name);
  if (!tool) return { ok: false, output: 'The tool has changed, and has to be approved again.' };
  const check = { run: `printf %s "$CLOOP_TOOL_ARGS" | (\n${tool.command}\n)` };
  const { status, exit_code, output } = await inChecksPane(panes, (pane) => {
    panes.say(pane, `Tool ${name} ${args}`);
    return ports.runCommand(repository.userCheckout().exec, check, pane, signal, {
      CLOOP_TOOL_ARGS: args,
      CLOOP_TOOL_DIR: tool.dir,
    });
  });
  return { ok: status === 'passed', output: status === 'failed' ? `${output}\nExit code ${exit_code}.` : output };
}
