import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, relative } from 'node:path';
import { listSome } from '../../model/common/text.ts';
import { decodeText } from '../../model/formats/decode.ts';
import { plainLines } from '../../model/formats/document.ts';
import { newProject } from '../../model/project.ts';
import { listDir, readBytes, readText } from '../disk.ts';
import type { Layout } from '../layout.ts';
import type { Migration } from './migration.ts';
import { carryOver, describeCarried, readSettings, type Translate } from './settings.ts';

const FILES = { 'checkpoint.md': 'paths.checkpoint', 'user_context.md': 'paths.user_context' };

/** Returns null if the folder has no `.goloop/`, or if that names no goal. */
export function readGoloop(layout: Layout, now: Date): Migration | null {
  const dir = join(layout.root, '.goloop');
  if (!existsSync(dir)) return null;
  // The extra O in the variable's name is goloop's own spelling.
  const globalFile = process.env.GOOLOOP_GLOBAL_CONFIG || join(homedir(), '.goloop', 'config.yaml');
  const layers = [
    globalFile,
    join(dir, 'config.yaml'),
    join(layout.root, 'config', 'goloop.yaml'),
    join(layout.root, 'goloop.yaml'),
  ];
  const values = new Map(layers.flatMap((path) => [...withGoal(readSettings(readText(path) ?? '', path))]));

  const filesIn = (folder: string): Migration['files'] =>
    Object.fromEntries(
      Object.entries(FILES).flatMap(([name, key]) => {
        const bytes = readBytes(join(folder, basename(String(values.get(key) ?? name))));
        return bytes ? [[name, bytes]] : [];
      }),
    );
  const own = filesIn(dir);
  const stated = String(values.get('goal') ?? '').trim() || goalInCheckpoint(own['checkpoint.md']);
  const library = savedGoals(dir);
  const saved = stated ? undefined : library.shift();
  const goal = stated || saved?.text;
  if (!goal) return null;

  const carried = carryOver(new Map([['mode', 'supervise'], ...values, ['goal', goal]]), translator(values));
  const tools = listDir(join(dir, basename(String(values.get('tools.dir') ?? 'tools')))).filter((name) =>
    /\.ya?ml$/.test(name),
  );
  const notes = [
    existsSync(globalFile) && `Its settings include those of ${globalFile}.`,
    tools.length > 0 && `Its tools name no command to run, and were left out: ${listSome(tools)}.`,
    library.length > 0 && `Its other saved goals were left out: ${listSome(library.map(({ slug }) => slug))}.`,
    ...describeCarried(carried),
  ];
  return {
    from: 'goloop',
    source: `${relative(layout.root, saved?.dir ?? dir)}/`,
    project: newProject({ goal }, now),
    steps: [],
    settings: carried.settings,
    replaces_config: false,
    files: saved ? filesIn(saved.dir) : own,
    notes: notes.filter((line) => line !== false),
  };
}

function withGoal(layer: Map<string, unknown>): Map<string, unknown> {
  if (layer.has('objective') && !layer.has('goal')) layer.set('goal', layer.get('objective'));
  layer.delete('objective');
  return layer;
}

/** goloop records a goal that was given as a flag only in its checkpoint. */
function goalInCheckpoint(checkpoint: Buffer | undefined): string {
  const text = checkpoint ? plainLines(decodeText(checkpoint)) : '';
  return /^## Goal *\n([\s\S]*?)^(\*\*Phase:|## Completed)/im.exec(text)?.[1]?.trim() ?? '';
}

/** The goals saved by `goloop start`, most recently used first. */
function savedGoals(dir: string): { slug: string; text: string; dir: string }[] {
  const written = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return listDir(join(dir, 'goals'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => {
      const own = join(dir, 'goals', basename(name, '.md'));
      const used = Math.max(written(`${own}.md`), written(join(own, 'checkpoint.md')));
      return { slug: basename(own), text: readText(`${own}.md`)?.trim() ?? '', dir: own, used };
    })
    .sort((a, b) => b.used - a.used);
}

function translator(values: Map<string, unknown>): Translate {
  const api = String(values.get('supervisor.backend'));
  return (key, value) => {
    if (Object.values(FILES).includes(key)) return [];
    // goloop runs `cursor agent`. cloop runs the agent's own binary, which it finds by default.
    if (key === 'cursor.binary' && basename(String(value)) === 'cursor') return [];
    if (key.startsWith('claude_code.')) return [{ key: key.replace('claude_code', 'claudecode'), value }];
    if (key === 'worker.timeout_seconds') return [{ key: 'worker.timeout', value: `${value}s` }];
    if (key === 'supervisor.api_key_env') return [{ key: `${api}.api_key_env`, value }];
    if (key !== 'supervisor.base_url') return undefined;
    // Anthropic's client appends `/v1` itself.
    return [{ key: `${api}.base_url`, value: api === 'anthropic' ? String(value).replace(/\/v1\/?$/, '') : value }];
  };
}
