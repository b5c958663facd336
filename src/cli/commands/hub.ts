import { requireProject } from '../../host/services/project.ts';
import { createToken, listTokens, revokeToken } from '../../host/web/tokens.ts';
import { printListing } from '../../screens/text/listing.ts';
import { note, print } from '../../screens/text/output.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { oneLine, parseDuration } from '../../state/model/common/text.ts';
import type { Scope } from '../../state/model/views/dashboard.ts';
import { type JsonFlag, projectToChange } from '../project.ts';

const LONGEST_DAYS = 3650;

export function create(name: string | undefined, { scope, expires }: { scope: Scope; expires: string }): void {
  const { token, info } = createToken(projectToChange(), { name, scope, lifetime_ms: lifetimeOf(expires) });
  print(token);
  note(`Token ${info.name} has the ${scope} scope until ${minuteOf(info.expires_at)}. It is not shown again.`);
}

export function list({ json }: JsonFlag): void {
  printListing(listTokens(requireProject(process.cwd())), {
    json,
    header: ['ID', 'SCOPE', 'STATUS', 'EXPIRES', 'NAME'],
    row: ({ id, scope, status, expires_at, name }) => [id, scope, status, minuteOf(expires_at), oneLine(name)],
    none: 'There are no tokens. Make one with: cloop hub token create',
  });
}

export function revoke(which: string): void {
  print(`Revoked token ${oneLine(revokeToken(projectToChange(), which).name)}`);
}

function lifetimeOf(text: string): number {
  const ms = parseDuration(text.replace(/^(\d+(?:\.\d+)?)d/, (_, days) => `${Number(days) * 24}h`));
  if (ms === null || ms > LONGEST_DAYS * 86_400_000) {
    throw invalid(`--expires takes a duration such as 12h or 90d, of at most ${LONGEST_DAYS}d.`);
  }
  return ms;
}

function minuteOf(time: string): string {
  return `${time.slice(0, 16).replace('T', ' ')} UTC`;
}
