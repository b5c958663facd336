/** The markdown files with which a user shapes judges, critics and workers. */
import { basename, join } from 'node:path';
import { splitFrontMatter } from '../model/formats/document.ts';
import { parseReviewer, type Reviewer } from '../model/proof/reviewer.ts';
import { listDir, readText } from './disk.ts';
import { type Layout, settingsOwner } from './layout.ts';

const AGENT_FOLDERS = ['.claude/agents', '.cursor/agents'];

/** Each is known by its file's name and by the name in its front matter. */
export function loadReviewers(layout: Layout, folder: 'judges' | 'critics'): (Reviewer & { file: string })[] {
  const { dir } = settingsOwner(layout);
  return listDir(join(dir, folder))
    .filter((name) => /\.md$/i.test(name) && !/^(\.|readme\.md$)/i.test(name))
    .map((name) => {
      const [path, file] = [join(dir, folder, name), basename(name).slice(0, -3)];
      return { ...parseReviewer(readText(path) ?? '', path, file), file };
    });
}

/** The user's own instructions for a role. The worker's own agents folder is searched first. */
export function loadRole({ root }: Layout, role: string, worker: string): string | null {
  const folders = worker === 'cursor' ? AGENT_FOLDERS.toReversed() : AGENT_FOLDERS;
  const texts = folders.map((folder) => splitFrontMatter(readText(join(root, folder, `${role}.md`)) ?? '').body);
  return texts.find(Boolean) ?? null;
}
