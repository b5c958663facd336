/** Each parser of ours that reads text from outside, with sound samples of what it reads. */
import { readClaim } from '../../src/machine/gates/claim.ts';
import { commandSchema } from '../../src/machine/protocol.ts';
import { changesOf, changesShape } from '../../src/machine/steering/changes.ts';
import { readDecision } from '../../src/machine/supervisor/action.ts';
import { extractJson } from '../../src/machine/supervisor/extract.ts';
import { outcomeOfError } from '../../src/providers/agents/clis/errors.ts';
import { CLIS } from '../../src/providers/agents/clis/index.ts';
import { Output } from '../../src/providers/agents/clis/output.ts';
import { activityOf, render } from '../../src/providers/agents/render.ts';
import { InputReader } from '../../src/screens/tui/adapter/input.ts';
import { readPlan } from '../../src/state/model/formats/plan-file.ts';
import { readCriteria, titleOf } from '../../src/state/model/formats/spec-criteria.ts';
import { newProject } from '../../src/state/model/project.ts';
import { parseReviewer } from '../../src/state/model/proof/reviewer.ts';
import { importPlan } from '../../src/state/store/importers/index.ts';
import { checkpointText, userNotes } from '../../src/state/store/notebook.ts';
import { failure, turn } from '../providers/dialects.ts';
import * as samples from './samples.ts';

const project = newProject({ goal: 'Bake' }, new Date(0));
const asLines = (events) =>
  events.map((event) => (typeof event === 'string' ? event : JSON.stringify(event))).join('\n');

const streamOf = (name: string) => ({
  samples: [turn(name, 'Added it.\nTASK_DONE'), failure(name, 'limit')].map(asLines),
  parse(text: string) {
    const output = new Output(CLIS[name]);
    const shown = text.split('\n').flatMap((line) => output.readLine(line));
    return [
      shown.map((each) => render(each, '/app') + activityOf(each, '/app')),
      output.outcome(1),
      output.reader.spend(),
    ];
  },
});

const importOf = (source: string, texts: string[]) => ({ samples: texts, parse: (text) => importPlan(text, source) });

export const PARSERS = {
  ...Object.fromEntries(Object.keys(CLIS).map((name) => [`the stream of ${name}`, streamOf(name)])),
  "a provider's error": { samples: samples.ERRORS, parse: (text) => outcomeOfError(CLIS.codex, { text }) },
  "a worker's claim": { samples: samples.CLAIMS, parse: (text) => readClaim(text, true) },
  'terminal input': {
    samples: samples.KEYS,
    parse(text: string) {
      const inputs = [];
      const reader = new InputReader((input) => inputs.push(input));
      reader.feed(Buffer.from(text));
      reader.clear();
      return inputs;
    },
  },
  "a model's reply": {
    samples: samples.REPLIES,
    parse(text: string) {
      const found = extractJson(text);
      if ('problem' in found) return found;
      return [
        readPlan(found.value),
        readDecision(found.value, []),
        changesOf(changesShape.safeParse(found.value).data ?? {}),
      ];
    },
  },
  'a plan in JSON': importOf('stdin', samples.JSON_PLANS),
  'a plan in YAML or TOML': importOf('stdin', samples.TEXT_PLANS),
  'a plan in markdown': importOf('tasks.md', samples.MARKDOWN_PLANS),
  'a spec': { samples: samples.SPECS, parse: (text) => [titleOf(text), readCriteria(text, null)] },
  'front matter': { samples: samples.JUDGES, parse: (text) => parseReviewer(text, 'judge.md', 'judge') },
  'the checkpoint and the notes': {
    samples: [checkpointText(project, samples.CHECKPOINT), samples.CHECKPOINT],
    parse: (text) => [userNotes(project, text, text), checkpointText(project, text)],
  },
  'a command': {
    samples: samples.COMMANDS,
    parse: (text) => commandSchema.safeParse(extractJson(text).value).success,
  },
};
