/** The user's projects, for the workbench to poll. Only files that have changed are read again. */
import { readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Layout, readProject } from '../host/services/project.ts';
import { listProjects } from '../host/services/projects.ts';
import type { Projects } from '../screens/tui/options.ts';
import { CloopError } from '../state/model/common/errors.ts';
import { entryOf, type ProjectEntry } from '../state/model/views/project-entry.ts';

export class ProjectList implements Projects {
  readonly current: string;
  #others: ProjectEntry[] = [];
  #registered: string | null = null;
  readonly #times = new Map<string, number>();

  constructor(private readonly layout: Layout) {
    this.current = layout.folder;
  }

  all(): ProjectEntry[] {
    return listProjects(this.layout.home);
  }

  others(): ProjectEntry[] {
    const registered = this.#registry();
    if (registered !== this.#registered) {
      this.#registered = registered;
      this.#times.clear();
      this.#others = registered === '' ? [] : this.all().filter(({ dir }) => dir !== this.current);
      return this.#others;
    }
    const now = this.#others.flatMap((entry) => this.#reread(entry) ?? []);
    if (now.length !== this.#others.length || now.some((entry, index) => entry !== this.#others[index]))
      this.#others = now;
    return this.#others;
  }

  /**
   * A stamp that changes when a project is added, or another project's host starts or exits. Empty if there are no
   * other projects.
   */
  #registry(): string {
    const { privateDir } = this.layout;
    const parent = dirname(privateDir);
    const folders = modifiedAt(parent) ? readdirSync(parent).map((name) => join(parent, name)) : [];
    return folders
      .filter((folder) => folder !== privateDir)
      .map(modifiedAt)
      .join();
  }

  #reread(entry: ProjectEntry): ProjectEntry | null {
    const { name, dir, beside } = entry;
    const time = modifiedAt(join(dir, '.cloop', 'project.json'));
    if (time === this.#times.get(dir)) return entry;
    this.#times.set(dir, time);
    try {
      const now = time ? entryOf(readProject(dir).project, { name, dir, beside }) : null;
      return JSON.stringify(now) === JSON.stringify(entry) ? entry : now;
    } catch (error) {
      if (error instanceof CloopError) return entry;
      throw error;
    }
  }
}

/** Returns 0 if the path is missing or unreadable. */
function modifiedAt(path: string): number {
  try {
    return statSync(path).mtimeMs;
  } catch {
    return 0;
  }
}
