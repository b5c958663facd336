import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { spawn } from 'node-pty';
import { end, until } from './processes.mjs';

const SCREEN = { cols: 200, rows: 50 };
const SHOW_MS = 60_000;
const cleanUps = [];

export function onCleanUp(action) {
  cleanUps.push(action);
}

export async function cleanUp() {
  while (cleanUps.length > 0) await cleanUps.pop()();
}

/** Shell functions for workers. `mark NAME` notes the time without starting a process; `stay` waits to be ended. */
export const PRELUDE = `#!/bin/sh
mark() { : > "$HOME/marks/$1"; }
stay() { echo $$ > "$HOME/staying/$$"; exec sleep 600; }
`;

/** A scratch repository with a HOME of its own. */
export class Place {
  constructor(path = []) {
    const scratch = mkdtempSync(join(tmpdir(), 'cloop-bench-'));
    this.dir = join(scratch, 'project');
    this.home = join(scratch, 'home');
    const PATH = [join(this.home, 'bin'), ...path, process.env.PATH].join(delimiter);
    this.env = { HOME: this.home, PATH, LANG: 'C.UTF-8', TERM: 'xterm-256color' };
    for (const name of ['marks', 'staying']) mkdirSync(join(this.home, name), { recursive: true });
    onCleanUp(async () => {
      for (const pid of readdirSync(join(this.home, 'staying'))) if (this.#owns(pid)) await end(Number(pid));
      rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
    });
    this.write('../home/.gitconfig', '[user]\nname = Bench\nemail = bench@example.com\n');
    this.write('README.md', 'A project\n');
    this.run('sh', '-c', 'git init -q -b main && git add -A && git commit -qm Start');
  }

  /** Returns the file's whole path. */
  write(path, content) {
    const file = join(this.dir, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { mode: content.startsWith('#!') ? 0o755 : 0o644 });
    return file;
  }

  /** The lines of a file in HOME, to which scripts add one at a time. */
  notes(name) {
    const file = join(this.home, name);
    return existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  }

  /** Writes and commits files, given by path. */
  commit(files) {
    for (const [path, content] of Object.entries(files)) this.write(path, content);
    this.run('git', 'add', '--', ...Object.keys(files));
    this.run('git', 'commit', '-qm', 'Add the code');
  }

  /** Waits for the disk, so that a measurement does not pay for earlier writes. */
  flush() {
    this.run('sync', '--file-system', this.dir);
  }

  /** Throws unless it succeeds. */
  run(file, ...args) {
    const options = { cwd: this.dir, env: this.env, encoding: 'utf8', maxBuffer: 2 ** 28, timeout: 900_000 };
    return execFileSync(file, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  }

  /** Throws unless the files of tasks 1 to `count` are committed. */
  requireCommitted(count) {
    const files = this.run('git', 'ls-tree', '--name-only', 'HEAD').match(/^T?\d+\.txt$/gm) ?? [];
    if (files.length !== count) throw new Error(`${files.length} of ${count} tasks were committed.`);
  }

  /** When a worker last left this mark, as `Date.now()` counts. */
  markedAt(name) {
    return statSync(join(this.home, 'marks', String(name))).mtimeMs;
  }

  /** The time from the call of `run` until a worker leaves this mark. */
  timeToMark(name, run) {
    const started = Date.now();
    run();
    const time = this.markedAt(name) - started;
    if (time < 0) throw new Error(`No worker left the mark ${name}.`);
    return time;
  }

  hasMarks(...names) {
    return names.every((name) => existsSync(join(this.home, 'marks', String(name))));
  }

  untilMarked(...names) {
    return until(() => this.hasMarks(...names), `the marks ${names.join(', ')}`);
  }

  /** Starts a program on a terminal. Its output is only searched, since emulating it would take CPU from the program. */
  open(file, ...args) {
    const pty = spawn(file, args, { ...SCREEN, cwd: this.dir, env: this.env });
    let running = true;
    pty.onExit(() => {
      running = false;
    });
    const close = async () => running && end(pty.pid);
    onCleanUp(close);
    return { pid: pty.pid, type: (text) => pty.write(text), shows: (text) => shows(pty, text), close };
  }

  /** The pid may be another process's by now. */
  #owns(pid) {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`HOME=${this.home}\0`);
    } catch {
      return false;
    }
  }
}

/** Resolves when the text is next written to the terminal. */
function shows(pty, text) {
  return new Promise((resolve, reject) => {
    let recent = '';
    const timer = setTimeout(() => reject(new Error(`"${text}" was never shown. Last output: ${recent}`)), SHOW_MS);
    const listener = pty.onData((data) => {
      recent = recent.slice(-500) + data;
      if (!recent.includes(text)) return;
      clearTimeout(timer);
      listener.dispose();
      resolve();
    });
  });
}
