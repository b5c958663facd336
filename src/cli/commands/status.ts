import { configuredIn } from '../../host/services/config-reading.ts';
import { undoneWarnings } from '../../host/services/project.ts';
import { specWarnings } from '../../host/services/spec.ts';
import { note, print, printJson, warn } from '../../screens/text/output.ts';
import { statusLines } from '../../screens/text/status.ts';
import { statusJson } from '../../state/model/views/status.ts';
import { type JsonFlag, readCurrentWithGit } from '../project.ts';

export async function status({ json }: JsonFlag): Promise<void> {
  const { layout, project, host_pid } = await readCurrentWithGit();
  warn(...specWarnings(layout, project), ...undoneWarnings(layout));
  if (!json && layout.folder !== process.cwd()) note(`The project in ${layout.root}:`);
  const configured = configuredIn(layout, warn);
  if (json) printJson(statusJson(project, configured, host_pid));
  else print(...statusLines(project, configured, host_pid));
}
