import type { Commit, Publishing } from '../../providers/git/history/publishing.ts';
import { failed } from '../../state/model/errors.ts';
import { describeLeak, leakId, secretsInText } from '../../state/model/leaks.ts';
import { allowedLeaks, type Project } from '../../state/model/project.ts';
import type { Secret } from '../../state/model/secrets.ts';
import { oneLine } from '../../state/model/text.ts';
import type { Shipment } from './shipment.ts';

/** Each commit is searched, since a secret that a later one takes out is pushed all the same. */
export async function refuseSecrets(
  git: Publishing,
  project: Project,
  { outgoing, fork }: Shipment,
  known: readonly Secret[],
): Promise<void> {
  const allowed = allowedLeaks(project);
  const found: string[] = [];
  for (const commit of outgoing)
    for (const [path, text] of await textsOf(git, commit))
      for (const secret of secretsInText(text, known)) {
        const leak = { ...secret, path };
        if (allowed.has(leakId(leak)) || (await git.holds(fork, secret.value))) continue;
        found.push(`  ${commit.id.slice(0, 7)} ${oneLine(describeLeak(leak))}`);
      }
  if (found.length === 0) return;
  const next =
    'Nothing was pushed. Rewrite those commits without it, as with git rebase -i. If it is made up, add --allow-secrets.';
  throw failed(['These commits hold a secret:', ...found, next].join('\n'));
}

async function textsOf(git: Publishing, { id, message }: Commit): Promise<[path: string, text: string][]> {
  return [['its message', message], ...(await git.additions(id))];
}
