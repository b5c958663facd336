import type { Located } from '../../model/common/values.ts';
import { field, firstSentence, listWith, paragraphs, Records, rank, type Translation, text, texts } from './format.ts';

/** Imports Ralph's `prd.json` with user stories. */
export function ralphStories(document: Located): Translation | null {
  const stories = field(document.value, 'userStories');
  if (stories === undefined) return null;
  const records = new Records({
    ...{ id: text, title: text, description: text, notes: text, priority: text, passes: text },
    ...{ acceptanceCriteria: texts, dependsOn: texts, labels: texts },
  });
  const drafts = records.read(document, ['userStories'], stories).map((story) => ({
    fields: {
      id: story.id,
      title: story.title,
      description: paragraphs(story.description, story.notes && `Notes: ${story.notes}`),
      priority: rank(story.priority),
      depends_on: story.dependsOn,
      acceptance: story.acceptanceCriteria,
      tags: story.labels,
      status: story.passes,
    },
    where: () => story.at.where([]),
  }));
  const goal = ['description', 'name', 'project']
    .map((key) => text.safeParse(field(document.value, key)).data)
    .find(Boolean);
  return { name: "Ralph's prd.json (user stories)", goal, drafts, notes: records.notes() };
}

/** Imports Ralph's `prd.json` as a bare list of features, which have neither ids nor titles. */
export function ralphFeatures(document: Located): Translation | null {
  if (!listWith(document.value, 'steps', 'category') || listWith(document.value, 'title')) return null;
  const records = new Records({
    id: text,
    category: text,
    description: text,
    steps: texts,
    started: text,
    complete: text,
    passes: text,
  });
  const drafts = records.read(document, [], document.value).map((feature) => ({
    fields: {
      id: feature.id,
      title: firstSentence(feature.description) || feature.category,
      description: feature.description,
      acceptance: feature.steps,
      tags: feature.category,
      status: feature.complete || feature.passes,
    },
    where: () => feature.at.where([]),
  }));
  return { name: "Ralph's prd.json (a list of features)", drafts, notes: records.notes() };
}
