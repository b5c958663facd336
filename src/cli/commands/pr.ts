import { bodyWith } from '../../host/services/pr/body.ts';
import { describeCommit, type LivePlan, type Plan, type PullFlags, PullRequest } from '../../host/services/pr/index.ts';
import { specWarnings } from '../../host/services/spec.ts';
import { requireConsent } from '../../screens/text/ask.ts';
import { note, print, printRaw, warn } from '../../screens/text/output.ts';
import { reportMarkdown } from '../../screens/text/report.ts';
import { CloopError } from '../../state/model/common/errors.ts';
import { oneLine, plural } from '../../state/model/common/text.ts';
import { projectToChange, readCurrent, send } from '../project.ts';

const MOST_LISTED = 20;

interface Flags extends PullFlags {
  dryRun?: boolean;
  review?: boolean;
  anyone?: boolean;
  yes?: boolean;
}

export async function open(flags: Flags): Promise<void> {
  const reading = readCurrent();
  warn(...specWarnings(reading.layout, reading.project));
  const request = await PullRequest.open(reading, flags);
  if (flags.dryRun) return preview(request, flags);

  projectToChange();
  const plan = await request.plan();
  const updates = plan.hosted.pull?.state === 'OPEN';
  printOutgoing(plan);
  if (!updates || !plan.route.agreed) await requireConsent(questionFor(plan), flags.yes);
  await request.push(plan);
  const { number, url } = await request.describe(plan, reportMarkdown(request.report));
  note(`${updates ? 'Updated' : 'Opened'} pull request #${number}`);
  print(oneLine(url));
  if (!flags.review) return;
  const { findings, inline } = await request.review(plan, number);
  note(findings > 0 ? `Posted ${plural(findings, 'finding')}, ${inline} inline` : 'The judges have no new findings');
}

export async function comments(flags: Flags): Promise<void> {
  if (!flags.dryRun) projectToChange();
  const request = await PullRequest.open(readCurrent(), flags);
  const { url, fresh, known, strangers } = await request.remarks(flags.anyone ?? false);
  if (strangers > 0)
    warn(`Left out ${plural(strangers, 'comment')} from outside the repository. Take them too with --anyone.`);
  if (fresh.length === 0) {
    note(`${url} has no ${known > 0 ? `new unresolved comments (${known} imported before)` : 'unresolved comments'}`);
    return;
  }
  if (!flags.dryRun) {
    const add = fresh.map(({ task }, index) => ({ ...task, id: index + 1 }));
    await send({ type: 'plan.change', changes: { add }, reason: `Added ${plural(add.length, 'task')} from ${url}` });
    request.markImported(fresh);
  }
  print(...fresh.map(({ task, gist }) => `${task.title}: ${gist}`));
  const count = plural(fresh.length, 'task');
  note(flags.dryRun ? `Would add ${count}` : `Added ${count}. Read them with: cloop task list, then: cloop run`);
}

async function preview(request: PullRequest, { review }: Flags): Promise<void> {
  const plan = await request.preview();
  if (plan instanceof CloopError) warn(`cloop pr would stop here: ${plan.message}`);
  else printOutgoing(plan);
  note(`Title: ${request.title}`);
  for (const { path, line, text } of review ? request.findings : [])
    note(oneLine(`Finding at ${path}:${line}: ${text}`));
  printRaw(bodyWith(reportMarkdown(request.report)));
}

function printOutgoing({ route: { remote, branch }, range: { base, outgoing, warnings } }: Plan): void {
  warn(...warnings);
  note(`${plural(outgoing.length, 'new commit')} for ${remote}/${branch}, to merge into ${base}`);
  for (const commit of outgoing.slice(0, MOST_LISTED)) note(`  ${describeCommit(commit)}`);
  if (outgoing.length > MOST_LISTED) note(`  and ${outgoing.length - MOST_LISTED} more`);
}

function questionFor({ route: { remote, branch }, hosted: { pull, github } }: LivePlan): string {
  const push = `Push to ${remote}/${branch}`;
  if (pull?.state === 'OPEN') return `${push} and update ${pull.url}?`;
  const { owner, name } = github.repository;
  const earlier = pull ? `#${pull.number} is ${pull.state.toLowerCase()}. ` : '';
  return `${earlier}${push} and open a pull request in ${owner}/${name}?`;
}
