/** Manages all the boxes of one host. */
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Executor } from '../../../machine/ports.ts';
import type { Config } from '../../../state/model/config/config.ts';
import type { ProcessTrees } from '../../process/types.ts';
import { containerEngine } from '../engines/container.ts';
import type { Engine } from '../engines/engine.ts';
import { nomadEngine } from '../engines/nomad.ts';
import type { LocalOptions, Place } from '../local.ts';
import { type BoxPool, RemoteExecutor } from './executor.ts';
import type { HostWorkspace } from './files.ts';
import { Session } from './session.ts';

export const ENGINES = { container: containerEngine, nomad: nomadEngine };

export interface BoxesOptions extends LocalOptions {
  settings: Config['executor'] & { kind: keyof typeof ENGINES };
  root: string;
  /** Identifies the project among others that use the same engine. */
  project: string;
  processTrees: ProcessTrees;
  inform(message: string): void;
}

export class Boxes implements BoxPool {
  readonly engine: Engine;
  readonly #open = new Set<RemoteExecutor>();
  /** The executors whose workspace no task is using. */
  readonly #idle = new Set<RemoteExecutor>();
  readonly #reported = new Set<string>();
  #probing: Promise<string> | undefined;

  constructor(private readonly options: BoxesOptions) {
    const { settings, root, project } = options;
    this.engine = ENGINES[settings.kind](settings, root, project);
  }

  executorAt(place: Place, workspace: Omit<HostWorkspace, 'scratch'>): Executor {
    return new RemoteExecutor(this.options, place, workspace, this);
  }

  /** Throws if the engine does not work. The first call also stops the boxes that a dead host left behind. */
  probe(): Promise<string> {
    this.#probing ??= this.engine.probe().then((image) => this.engine.sweep().then(() => image));
    return this.#probing;
  }

  newScratch(): string {
    return join(this.options.scratch, `box-${randomUUID().slice(0, 8)}`);
  }

  async open(executor: RemoteExecutor, home: HostWorkspace, signal: AbortSignal): Promise<Session> {
    const { project, processTrees, inform } = this.options;
    // Close the idle boxes, which could otherwise hold all the capacity for ever.
    const onWait = (reason: string): void => {
      if (!this.#reported.has(reason)) inform(reason);
      this.#reported.add(reason);
      for (const idle of this.#idle) void idle.close();
      this.#idle.clear();
    };
    this.#open.add(executor);
    await this.probe();
    return Session.open({ engine: this.engine, project, home, processTrees, onWait }, signal);
  }

  rest(executor: RemoteExecutor): void {
    this.#idle.add(executor);
  }

  wake(executor: RemoteExecutor): void {
    this.#idle.delete(executor);
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#open].map((executor) => executor.close()));
  }
}
