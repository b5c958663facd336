import { AsyncLocalStorage } from 'node:async_hooks';
import pLimit from 'p-limit';
import { InFlight } from '../machine/effects.ts';
import type { PaneFrame, PaneWatch, View, Viewport } from '../machine/protocol.ts';
import type { Run } from '../machine/run/start.ts';
import { CloopError, failed } from '../state/model/common/errors.ts';
import type { Config } from '../state/model/config/config.ts';
import { Redactor, secretsIn } from '../state/model/config/redact.ts';
import type { Editor } from '../state/model/plan/apply-edit.ts';
import { configOf, loadConfig } from '../state/store/config.ts';
import { loadEnv } from '../state/store/env.ts';
import type { Layout } from '../state/store/layout.ts';
import { ProjectStore } from '../state/store/project-store.ts';
import { registerProject } from './services/projects.ts';
import { secretsOf } from './services/setup/keys.ts';
import { beforeWriting, confirmedSettings, requireTrust } from './services/trust/index.ts';
import { OwnPlan } from './services/trust/own-plan.ts';
import type { HostMessage } from './transport/messages.ts';
import type { Providers, Settings, Wiring } from './wiring/providers.ts';
import { TrialWorkspaces } from './wiring/trial-workspaces.ts';

export interface Sender {
  /** The signed-in user, if it is not the owner at their own terminal. The journal records the name. */
  user?: string;
  gone: AbortSignal;
}

/** What the host needs of a connection. */
export interface AttachedClient {
  show(view: View): void;
  tell(message: HostMessage): void;
  dismiss(): void;
}

/** The one process per project that owns the statechart, the store and the PTYs. It must hold the project's lock. */
export class Host {
  readonly redactor = new Redactor();
  readonly store: ProjectStore;
  readonly ownPlan: OwnPlan;
  readonly trials = new TrialWorkspaces(this);
  run: Run | null = null;
  /** Set by a client. It overrides the config. */
  maxParallel: number | null = null;
  /** Called when the last client, request or run has gone. */
  onIdle: () => void = () => {};
  readonly #clients = new Set<AttachedClient>();
  readonly #requests = new InFlight();
  readonly #exclusive = pLimit(1);
  readonly #sender = new AsyncLocalStorage<Sender>();
  readonly #shutdown = new AbortController();
  readonly #calls = new Set<AbortController>();
  #configured: Pick<Config, 'max_parallel' | 'in_place' | 'profiles'> = {
    max_parallel: 1,
    in_place: false,
    profiles: {},
  };
  #loadingProviders: Promise<Providers> | null = null;
  #providers: Providers | null = null;
  #view: View | null = null;

  static async open(layout: Layout): Promise<Host> {
    await beforeWriting(layout);
    const host = new Host(layout);
    registerProject(layout);
    if (host.store.project().status === 'running') await (await host.providers()).recover();
    return host;
  }

  private constructor(readonly layout: Layout) {
    this.redactor.learn(secretsIn(process.env));
    this.store = ProjectStore.open(layout, this.redactor);
    this.ownPlan = new OwnPlan(layout, this.store);
    this.store.subscribe(() => this.changed());
    this.store.onJournal((entry) => {
      for (const client of this.#clients) client.tell({ type: 'journal', entry });
    });
    this.readSettings();
  }

  get closing(): boolean {
    return this.#shutdown.signal.aborted;
  }

  /** Aborts when the host closes, or the sender of the command that is being handled has gone. */
  get signal(): AbortSignal {
    return AbortSignal.any([this.#shutdown.signal, this.#sender.getStore()?.gone ?? this.#shutdown.signal]);
  }

  /** Makes a model call for a client, which `cancelCalls` can cancel. */
  async call<T>(ask: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const call = new AbortController();
    this.#calls.add(call);
    try {
      return await ask(AbortSignal.any([this.signal, call.signal]));
    } finally {
      this.#calls.delete(call);
    }
  }

  /** Returns false if there was none to cancel. */
  cancelCalls(): boolean {
    for (const call of this.#calls) call.abort(failed('Cancelled. Nothing was changed.'));
    return this.#calls.size > 0;
  }

  whenSenderLeaves(act: () => void): void {
    const gone = this.#sender.getStore()?.gone;
    if (gone && !gone.aborted) gone.addEventListener('abort', act);
    else act();
  }

  get isAttended(): boolean {
    return this.#clients.size > 0;
  }

  /** The current run's wiring. Without a run, it is made from the present settings, which are returned with it. */
  wiringToRun(): Promise<Wiring & { settings?: Settings }> {
    return this.exclusively(async () => {
      const providers = await this.providers();
      if (this.run) return providers.wiring();
      const settings = await this.settings();
      return { ...(await providers.rewire(settings)), settings };
    });
  }

  /** Reads the settings afresh, and throws unless the user has confirmed them. Use it before running or sending anything. */
  async settings(overrides?: Record<string, unknown>): Promise<Settings> {
    const settings = this.#load(overrides);
    await requireTrust(this.layout, this.store.project());
    return settings;
  }

  /** The confirmed settings, or the defaults if the config is broken: for work that must not fail over the config. */
  async settingsAnyway(): Promise<Settings> {
    this.readSettings();
    return confirmedSettings(this.layout).catch((error: unknown) => {
      if (error instanceof CloopError) return { config: configOf([]), secrets: {} };
      throw error;
    });
  }

  /** Brings the redactor and the view up to date. */
  readSettings(): void {
    try {
      this.#load();
    } catch (error) {
      if (!(error instanceof CloopError)) throw error;
    }
  }

  #load(overrides?: Record<string, unknown>): Settings {
    const { config } = loadConfig(this.layout, overrides);
    const secrets = loadEnv(this.layout);
    this.redactor.learn(secretsOf(this.layout, config, secrets).map(({ value }) => value));
    this.#configured = config;
    return { config, secrets };
  }

  /** Processes, terminals and git. They are slow to load, and an edit of the plan needs none of them. */
  providers(): Promise<Providers> {
    this.#loadingProviders ??= import('./wiring/providers.ts').then(({ Providers }) => {
      this.#providers = new Providers(this);
      return this.#providers;
    });
    return this.#loadingProviders;
  }

  /** Serializes whatever changes the user's files outside a run, and the start of a run. */
  exclusively<T>(act: () => Promise<T>): Promise<T> {
    return this.#exclusive(act);
  }

  /** Like `exclusively`, but refused during a run. `what` completes "Pause it before you". */
  atRest<T>(what: string, act: (providers: Providers) => Promise<T>): Promise<T> {
    return this.exclusively(async () => {
      if (this.run) throw failed(`A run is in progress. Pause it before you ${what}: cloop pause`);
      const providers = await this.providers();
      // A command that was killed half way may have left the files at another tree.
      await providers.recover();
      return act(providers);
    });
  }

  adopt(run: Run): void {
    this.run = run;
    this.changed();
    this.busyWith(
      run.ended.then((end) => {
        this.run = null;
        this.changed();
        for (const client of this.#clients) client.tell({ type: 'run.ended', end });
      }),
    );
  }

  view(): View {
    this.#view ??= {
      project: this.store.project(),
      run: this.run?.view() ?? null,
      panes: this.#providers?.panes.list() ?? [],
      max_parallel:
        this.maxParallel ??
        this.run?.policy.max_parallel ??
        (this.#configured.in_place ? 1 : this.#configured.max_parallel),
      in_place: this.run?.policy.in_place ?? this.#configured.in_place,
      profiles: Object.keys(this.#configured.profiles),
      host_pid: process.pid,
    };
    return this.#view;
  }

  /** Sends the clients a new view. Changes within one tick are sent together. */
  changed(): void {
    if (!this.#view) return;
    this.#view = null;
    setImmediate(() => {
      for (const client of this.#clients) client.show(this.view());
    });
  }

  addClient(client: AttachedClient): void {
    this.#clients.add(client);
    if (this.closing) client.dismiss();
  }

  removeClient(client: AttachedClient): void {
    this.#clients.delete(client);
    this.checkIdle();
  }

  /** While `act` runs, `signal` and `editor` refer to this sender. */
  onBehalfOf<T>(sender: Sender, act: () => T): T {
    return this.#sender.run(sender, act);
  }

  /** Who sent the command that is being handled, for the plan's history. */
  get editor(): Editor {
    return { author: this.#sender.getStore()?.user ?? 'user', now: new Date() };
  }

  busyWith(work: Promise<void>): void {
    void this.#requests.track(work).then(() => this.checkIdle());
  }

  async isWorker(pid: number, inside: string | null): Promise<boolean> {
    return (
      inside === this.layout.key || (pid !== process.pid && ((await this.#providers?.processes.owns(pid)) ?? false))
    );
  }

  watch(pane: string, viewport: Viewport, onFrame: (frame: PaneFrame) => void): PaneWatch | null {
    return this.#providers?.panes.watch(pane, viewport, onFrame) ?? null;
  }

  /** Pauses any run, answers what was asked, and leaves no process behind. */
  async close(): Promise<void> {
    this.#shutdown.abort();
    while (!this.#requests.isEmpty) {
      this.run?.pause('now');
      await this.#requests.settled();
    }
    await this.#providers?.close();
    for (const client of this.#clients) client.dismiss();
  }

  checkIdle(): void {
    if (this.#clients.size === 0 && this.#requests.isEmpty) this.onIdle();
  }
}
