import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { inform, warn } from '../../machine/effects.ts';
import type { Executor, Ports } from '../../machine/ports.ts';
import { recover } from '../../machine/run/recover.ts';
import { type LocalOptions, localExecutor, type Place, readingExecutor } from '../../providers/executors/local.ts';
import type { Boxes } from '../../providers/executors/remote/boxes.ts';
import { type GitRepository, openRepository } from '../../providers/git/index.ts';
import { Processes } from '../../providers/process/processes.ts';
import { createRunProgram } from '../../providers/process/run-program.ts';
import type { RunProgram } from '../../providers/process/types.ts';
import { projectChecks } from '../../providers/runners/detect/index.ts';
import { runCheck, runCommand, withoutSecrets } from '../../providers/runners/run-check.ts';
import { openSandbox } from '../../providers/sandbox/index.ts';
import { parse } from '../../providers/syntax/tree-sitter.ts';
import { digestOf } from '../../state/model/common/digest.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { parseDuration } from '../../state/model/common/text.ts';
import type { Config } from '../../state/model/config/config.ts';
import type { Redactor } from '../../state/model/config/redact.ts';
import type { Secret } from '../../state/model/config/secrets.ts';
import type { Layout } from '../../state/store/layout.ts';
import type { ProjectStore } from '../../state/store/project-store.ts';
import { spentTodayBeside } from '../services/projects.ts';
import { allSecrets } from '../services/setup/keys.ts';
import { WORKER_VARIABLE } from '../transport/worker-guard.ts';
import { agentPorts } from './agents.ts';
import { learningsOf, libraryOf } from './library.ts';
import { HostPanes } from './panes.ts';

export interface Settings {
  config: Config;
  /** From `env.yaml`, for workers and checks. */
  secrets: Record<string, string>;
}

/** What the providers need of the host. */
export interface ProvidersHost {
  readonly layout: Layout;
  readonly store: ProjectStore;
  readonly redactor: Redactor;
  readonly signal: AbortSignal;
  readonly isAttended: boolean;
  changed(): void;
  settingsAnyway(): Promise<Settings>;
}

export interface Wiring {
  ports: Ports;
  /** The same repository, with what only commands need. */
  git: GitRepository;
  /** Throws if programs cannot run where the config wants them to. Call before any worker or check. */
  probeExecutor(policy: { in_place: boolean }): Promise<void>;
}

/** Wires the providers to the ports. */
export class Providers {
  readonly processes: Processes;
  readonly panes: HostPanes;
  readonly #host: ProvidersHost;
  readonly #run: RunProgram;
  readonly #scratch: string;
  #wiring: Wiring | null = null;
  #boxes: Boxes | null = null;

  constructor(host: ProvidersHost) {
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
    this.#run = createRunProgram({ processTrees: this.processes, terminals: this.panes.work, redactor });
  }

  /** Builds the ports from these settings. Never call it during a run, which must keep the ports that it started with. */
  async rewire({ config, secrets }: Settings, interactive = false): Promise<Wiring> {
    const { layout, store, redactor } = this.#host;
    const { root } = layout;
    const [run, scratch, terminals] = [this.#run, this.#scratch, this.panes.work];
    const sandbox = config.sandbox ? await openSandbox(layout, config.sandbox_writable) : null;
    const local = { run, terminals, scratch, secrets, sandbox };
    await this.#boxes?.closeAll();
    const boxes = await this.#boxesFor(config, local);
    this.#boxes = boxes;
    const readSecrets = (): Promise<Secret[]> => allSecrets(layout, config, secrets, redactor);
    const opening = openRepository({
      root,
      home: layout.privateDir,
      executorAt: (place: Place): Executor =>
        boxes && place.workspace ? boxes.executorAt(place, place.workspace) : localExecutor(local, place),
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
      closeBoxes: async () => boxes?.closeAll(),
      isAttended: () => this.#host.isAttended,
      spentBeside: () => spentTodayBeside(layout, new Date()),
      now: () => new Date(),
    };
    const probeExecutor = async ({ in_place }: { in_place: boolean }): Promise<void> => {
      if (boxes && in_place)
        throw invalid(
          `executor.kind is ${config.executor.kind}, which needs a workspace. Do without --in-place, or set it to local.`,
        );
      if (boxes) inform(store, `Each workspace runs its programs in a ${boxes.engine.noun} (${await boxes.probe()}).`);
      else await sandbox?.probe(run, this.#host.signal);
    };
    this.#wiring = { ports, git, probeExecutor };
    return this.#wiring;
  }

  /** The current wiring, or else one that is good enough for git even if the config is broken. */
  async wiring(): Promise<Wiring> {
    return this.#wiring ?? this.rewire(await this.#host.settingsAnyway());
  }

  async recover(): Promise<void> {
    await recover((await this.wiring()).ports);
  }

  async close(): Promise<void> {
    await this.panes.close();
    await this.#boxes?.closeAll();
    await this.processes.close();
  }

  async #boxesFor({ executor: { kind, ...settings } }: Config, local: LocalOptions): Promise<Boxes | null> {
    if (kind === 'local') return null;
    const { layout, store } = this.#host;
    const { Boxes } = await import('../../providers/executors/remote/boxes.ts');
    // Two machines may share an engine, and have the project at the same path.
    const project = digestOf(`${hostname()} ${layout.privateDir}`).slice(0, 12);
    const about = {
      root: layout.root,
      project,
      processTrees: this.processes,
      inform: (message: string) => inform(store, message),
    };
    return new Boxes({ ...local, ...about, settings: { kind, ...settings } });
  }

  async #sweep(): Promise<Date | null> {
    const [{ endedAt }] = await Promise.all([this.processes.sweep(), this.panes.sweep()]);
    rmSync(this.#scratch, { recursive: true, force: true });
    return endedAt;
  }
}
