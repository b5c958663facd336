/** Which judges and critics there are, and which of them are called. */

import { invalid } from '../../../state/model/common/errors.ts';
import { canonicalName } from '../../../state/model/config/config.ts';
import { parseReviewer, type Reviewer } from '../../../state/model/proof/reviewer.ts';
import type { Library, SupervisorChoice } from '../../ports.ts';
import missingWork from '../../prompts/critics/missing-work.md?raw';
import riskyOrdering from '../../prompts/critics/risky-ordering.md?raw';
import weakChecks from '../../prompts/critics/weak-checks.md?raw';
import acceptance from '../../prompts/judges/acceptance.md?raw';
import codeQuality from '../../prompts/judges/code-quality.md?raw';
import plan from '../../prompts/judges/plan.md?raw';
import security from '../../prompts/judges/security.md?raw';
import spec from '../../prompts/judges/spec.md?raw';
import testQuality from '../../prompts/judges/test-quality.md?raw';
import type { Policy, Runtime } from '../../run/policy.ts';

const DEFAULT_THRESHOLD = 0.8;
const BUILT_IN = {
  judges: { acceptance, 'code-quality': codeQuality, 'test-quality': testQuality, security, plan, spec },
  critics: { 'missing-work': missingWork, 'weak-checks': weakChecks, 'risky-ordering': riskyOrdering },
};
/** Agent files written for Claude Code use these model names, which mean nothing to another backend. */
const CLAUDE_MODELS = ['haiku', 'sonnet', 'opus'];

type Folder = keyof typeof BUILT_IN;
type Known = Reviewer & { file: string };

export interface Critic extends Reviewer {
  by: SupervisorChoice;
}

export interface Judge extends Critic {
  threshold: number;
}

export interface Panel extends Pick<Runtime, 'policy'> {
  ports: { library: Library };
}

/** Throws for an unknown name. A judge's own config entry takes precedence, then its file, then `judge:`. */
export function judgesNamed({ ports, policy }: Panel, names: readonly string[]): Judge[] {
  const known = names.length > 0 ? allOf(ports.library, 'judges') : [];
  return [...new Set(names)].map((name) => {
    const judge = find(known, 'judges', name);
    const choice = policy.judges.find((each) => each.name === name);
    return {
      ...judge,
      threshold: choice?.threshold ?? judge.threshold ?? policy.judge.threshold ?? DEFAULT_THRESHOLD,
      metrics: { ...judge.metrics, ...choice?.metrics },
      by: modelFor(name, [choice ?? {}, judge, policy.judge], policy),
    };
  });
}

/** The judges that gate a task. */
export function gatingJudges(panel: Panel): Judge[] {
  return judgesNamed(
    panel,
    panel.policy.judges.map(({ name }) => name),
  ).filter(({ artifact }) => artifact === 'code');
}

export function judgesOf(panel: Panel, artifact: Reviewer['artifact']): Judge[] {
  return judgesNamed(
    panel,
    allOf(panel.ports.library, 'judges').flatMap((each) => (each.artifact === artifact ? each.name : [])),
  );
}

/** With none named in the config: the built-in ones, and all of the user's. */
export function criticsOf({ ports, policy }: Panel): Critic[] {
  const known = policy.critics?.length === 0 ? [] : allOf(ports.library, 'critics');
  const critics = policy.critics?.map((name) => find(known, 'critics', name)) ?? known;
  return critics.map((critic) => ({ ...critic, by: modelFor(critic.name, [critic], policy) }));
}

/** A file of the user's replaces the built-in one of the same name. */
function allOf(library: Library, folder: Folder): Known[] {
  const own = library.reviewers(folder);
  const builtIn = Object.entries(BUILT_IN[folder]).map(([file, text]) => ({
    ...parseReviewer(text, file, file),
    file,
  }));
  return [...builtIn.filter(({ name }) => !own.some((each) => each.name === name || each.file === name)), ...own];
}

function find(known: readonly Known[], folder: Folder, name: string): Known {
  const found = known.find((each) => each.name === name || each.file === name);
  if (found) return found;
  const names = known.map((each) => each.name).join(', ');
  throw invalid(
    `There is no ${folder.slice(0, -1)} called "${name}". Use one of ${names}, or write .cloop/${folder}/${name}.md`,
  );
}

/** The first backend that a layer names, and the first model that was meant for it. */
function modelFor(name: string, layers: readonly Partial<SupervisorChoice>[], policy: Policy): SupervisorChoice {
  const named = layers.find((layer) => layer.backend)?.backend ?? policy.supervisor;
  const backend = policy.backends.get(canonicalName(named));
  if (!backend) throw invalid(`${name} names the backend "${named}", which does not exist. Correct its front matter.`);
  const fits = ({ backend: meant = named, model = '' }: Partial<SupervisorChoice>): boolean =>
    model !== '' &&
    model !== 'inherit' &&
    meant === named &&
    (backend === 'claudecode' || !CLAUDE_MODELS.includes(model));
  return { backend: canonicalName(named), model: layers.find(fits)?.model };
}
