import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { inform, warn } from '../machine/effects.ts';
import type { Executor, Ports } from '../machine/ports.ts';
import { recover } from '../machine/recover.ts';
import { runCheck, runCommand, withoutSecrets } from '../providers/checks/run-check.ts';
import { localExecutor, type Place, readingExecutor } from '../providers/executors/local.ts';
import { type GitRepository, openRepository } from '../providers/git/index.ts';
import { Processes } from '../providers/process/processes.ts';
import { createRunProgram } from '../providers/process/run-program.ts';
import type { RunProgram } from '../providers/process/types.ts';
import { openSandbox } from '../providers/sandbox/index.ts';
import { parse } from '../providers/syntax/tree-sitter.ts';
import type { Secret } from '../state/model/secrets.ts';
import { parseDuration } from '../state/model/text.ts';
import { agentPorts } from './agents.ts';
import type { Host, Settings } from './host.ts';
import { HostPanes } from './host-panes.ts';
import { WORKER_VARIABLE } from './inside.ts';
import { learningsOf, libraryOf } from './library.ts';
import { projectChecks } from './project-checks.ts';
import { allSecrets } from './setup/keys.ts';

export interface Wiring {
  ports: Ports;
  /** The same repository, with what only commands need. */
  git: GitRepository;
  /** Throws if the sandbox is on and cannot work. Call before any worker or check. */
  probeSandbox(): Promise<void>;
}

/** Wires the providers to the ports. */
export class World {
  readonly processes: Processes;
  readonly panes: HostPanes;
  readonly #host: Host;
  readonly #run: RunProgram;
  readonly #scratch: string;
  #wiring: Wiring | null = null;

  constructor(host: Host) {
    const { layout, redactor } = host;
    this.#host = host;
    this.#scratch = join(layout.privateDir, 'scratch');
    this.processes = new Processes({
      dir: join(layout.privateDir, 'processes'),
      env: { [WORKER_VARIABLE]: layout.key },
    });
    this.panes = new HostPanes(layout, this.processes, redactor, () => host.changed());
    let { id } = host.store.project();
    host.store.subscribe((project) => {
      if (project.id !== id) void this.panes.clear();
      ({ id } = project);
    });
    this.#run = createRunProgram({ families: this.processes, terminals: this.panes.work, redactor });
  }

  /** Wires everything anew for these settings. Not during a run, whose wiring must stay the only one. */
  async rewire({ config, secrets }: Settings, interactive = false): Promise<Wiring> {
    const { layout, store, redactor } = this.#host;
    const { root } = layout;
    const [run, scratch, terminals] = [this.#run, this.#scratch, this.panes.work];
    const sandbox = config.sandbox ? await openSandbox(layout, config.sandbox_writable) : null;
    const local = { run, terminals, scratch, secrets, sandbox };
    const readSecrets = (): Promise<Secret[]> => allSecrets(layout, config, secrets, redactor);
    const opening = openRepository({
      root,
      home: layout.privateDir,
      executorAt: (place: Place): Executor => localExecutor(local, place),
      worktree: config.worktree,
      inform: (message) => inform(store, message),
      warn: (message) => warn(store, message),
    });
    const [git] = await Promise.all([opening, readSecrets()]);
    const default_timeout_ms = parseDuration(config.verify.timeout) ?? 0;
    const executorAt = (dir: string): Executor => readingExecutor(local, dir);
    const agents = { config, root, run, scratch, redactor, executorAt };
    const ports: Ports = {
      store,
      library: libraryOf(layout, config),
      learnings: learningsOf(layout, config),
      ...agentPorts({ ...agents, terminals, interactive }, layout.home, secrets),
      repository: git,
      runCheck: async (exec, check, pane, signal) =>
        withoutSecrets(await runCheck(exec, check, { pane, default_timeout_ms }, signal), (text) =>
          redactor.text(text),
        ),
      runCommand: (exec, command, pane, signal, env) =>
        runCommand(exec, command, { pane, default_timeout_ms, env }, signal),
      parse,
      panes: terminals,
      projectChecks: (dir) => projectChecks(config, dir),
      sweep: () => this.#sweep(),
      redact: (text) => redactor.text(text),
      secrets: readSecrets,
      isAttended: () => this.#host.isAttended,
      now: () => new Date(),
    };
    this.#wiring = { ports, git, probeSandbox: async () => sandbox?.probe(run, this.#host.signal) };
    return this.#wiring;
  }

  /** The wiring in use. Failing that, one good enough for git, even if the config is broken. */
  async wiring(): Promise<Wiring> {
    return this.#wiring ?? this.rewire(await this.#host.settingsAnyway());
  }

  async recover(): Promise<void> {
    await recover((await this.wiring()).ports);
  }

  async close(): Promise<void> {
    await this.panes.close();
    await this.processes.close();
  }

  async #sweep(): Promise<Date | null> {
    const [{ endedAt }] = await Promise.all([this.processes.sweep(), this.panes.sweep()]);
    rmSync(this.#scratch, { recursive: true, force: true });
    return endedAt;
  }
}
