/** The ACP requests that precede a prompt: the handshake, opening a session and choosing a model. */
import { type ClientContext, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';
import { type Handshake, handshakeSchema, newSessionSchema, type Settings, settingsSchema } from './messages.ts';

export interface Session extends Settings {
  sessionId: string;
}

/** The models that a session offers, and how to select one. */
export interface Models {
  names: string[];
  current: string | undefined;
  choose(name: string): Promise<unknown>;
}

/**
 * The handshake. cloop offers no file or terminal capability: the agent uses its own, wherever its executor runs it.
 */
export async function initialize(agent: ClientContext): Promise<Handshake> {
  const request = { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} };
  const handshake = handshakeSchema.parse(await agent.request('initialize', request));
  if (handshake.protocolVersion === PROTOCOL_VERSION) return handshake;
  throw new Error(`it speaks version ${handshake.protocolVersion} of ACP, and cloop version ${PROTOCOL_VERSION}`);
}

export async function newSession(agent: ClientContext, cwd: string): Promise<Session> {
  return newSessionSchema.parse(await agent.request('session/new', { cwd, mcpServers: [] }));
}

/** Returns null if the agent cannot load the session. */
export function loadSession(agent: ClientContext, cwd: string, sessionId: string): Promise<Session | null> {
  return agent.request('session/load', { sessionId, cwd, mcpServers: [] }).then(
    (reply) => ({ ...settingsSchema.safeParse(reply).data, sessionId }),
    () => null,
  );
}

/** Returns null if the agent offers no choice of model. */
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
