/** The requests that come before a prompt. */
import { type ClientContext, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';
import { type Greeting, greetingSchema, newSessionSchema, type Settings, settingsSchema } from './messages.ts';

export interface Session extends Settings {
  sessionId: string;
}

/** How an agent lets a session's model be chosen. */
export interface Models {
  names: string[];
  current: string | undefined;
  choose(name: string): Promise<unknown>;
}

/** Neither files nor terminals are offered: the agent uses its own, wherever its executor has put it. */
export async function greet(agent: ClientContext): Promise<Greeting> {
  const request = { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} };
  const greeting = greetingSchema.parse(await agent.request('initialize', request));
  if (greeting.protocolVersion === PROTOCOL_VERSION) return greeting;
  throw new Error(`it speaks version ${greeting.protocolVersion} of ACP, and cloop version ${PROTOCOL_VERSION}`);
}

export async function newSession(agent: ClientContext, cwd: string): Promise<Session> {
  return newSessionSchema.parse(await agent.request('session/new', { cwd, mcpServers: [] }));
}

/** Null if the agent cannot. */
export function loadSession(agent: ClientContext, cwd: string, sessionId: string): Promise<Session | null> {
  return agent.request('session/load', { sessionId, cwd, mcpServers: [] }).then(
    (reply) => ({ ...settingsSchema.safeParse(reply).data, sessionId }),
    () => null,
  );
}

/** Null if it offers no choice. */
export function modelsOf(agent: ClientContext, { sessionId, configOptions, models }: Session): Models | null {
  const option = configOptions?.find(({ id, category }) => (category ?? id) === 'model');
  if (option) {
    return {
      names: option.options.flat(),
      current: option.currentValue,
      choose: (value) => agent.request('session/set_config_option', { sessionId, configId: option.id, value }),
    };
  }
  if (!models) return null;
  return {
    names: models.availableModels.map(({ modelId }) => modelId),
    current: models.currentModelId,
    choose: (modelId) => agent.request('session/set_model', { sessionId, modelId }),
  };
}
