/** A size-limited summary of the repository for prompts. It is deterministic, so providers can cache it. */
import type { Ports, Repository } from '../../ports.ts';
import { clip } from './budget.ts';
import { describeManifest, isManifest } from './manifests.ts';
import { rankFiles } from './ranking.ts';
import { readmeText } from './readme.ts';
import { listSymbols } from './symbols.ts';
import { describeFiles, describeTests } from './tree.ts';

/** Size limits in characters. All manifests share one limit; `agentNotes` is per file. */
const ROOM = { files: 3000, symbols: 2200, tests: 300, manifests: 1200, readme: 1500, agentNotes: 4000 };
const README = /^readme(\.(md|markdown|mdx|rst|txt|adoc|org))?$/i;
const AGENT_NOTES = /^(agents|claude)\.md$/i;

export interface MapPorts extends Pick<Ports, 'parse'> {
  repository: Pick<Repository, 'listFiles' | 'readWorkingFile'>;
}

interface FileText {
  path: string;
  text: string;
}

/** A field is empty if there is nothing to report. */
export interface RepositoryMap {
  files: string;
  symbols: string;
  tests: string;
  /** The manifests and the README, in brief. */
  summaries: FileText[];
  /** AGENTS.md and CLAUDE.md, as they are written. */
  agentNotes: FileText[];
}

export async function mapRepository({ repository, parse }: MapPorts, goal: string): Promise<RepositoryMap> {
  const paths = (await repository.listFiles()).toSorted();
  const files = rankFiles(paths, goal);
  const read = (path: string): Promise<string | null> => repository.readWorkingFile(path);
  const readAll = async (wanted: (path: string) => boolean): Promise<FileText[]> => {
    const found = paths.filter(wanted).map(async (path) => ({ path, text: (await read(path))?.trim() ?? '' }));
    return (await Promise.all(found)).filter(({ text }) => text);
  };

  const manifests = (await readAll(isManifest)).map(({ path, text }, _, all) => ({
    path,
    text: describeManifest(path, text, ROOM.manifests / all.length),
  }));
  const readme = (await readAll((path) => README.test(path)))
    .slice(0, 1)
    .map(({ path, text }) => ({ path, text: clip(readmeText(path, text), ROOM.readme) }));
  // Drop duplicates: one of these files is often a copy of the other, or a link to it.
  const agentNotes = (await readAll((path) => AGENT_NOTES.test(path)))
    .filter(({ text }, index, all) => all.findIndex((each) => each.text === text) === index)
    .map(({ path, text }) => ({ path, text: clip(text, ROOM.agentNotes) }));
  return {
    files: describeFiles(files, ROOM.files),
    symbols: await listSymbols(files, read, parse, ROOM.symbols),
    tests: describeTests(files, ROOM.tests),
    summaries: [...manifests, ...readme].filter(({ text }) => text),
    agentNotes,
  };
}
