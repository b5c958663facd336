/** The real Claude Code's surroundings. Importing this outside the seal of `npm run test:real` throws. */
import { networkInterfaces } from 'node:os';
import { writeFiles } from '../support/scratch.ts';

const addresses = Object.values(networkInterfaces()).flat();
if (!process.env.CLOOP_TEST_SEALED || addresses.some(({ internal }) => !internal)) {
  throw new Error('These tests run real agent CLIs, and only with the network sealed off. Use: npm run test:real');
}

const KEY = 'sk-made-up-for-the-mock-model-0000';

/**
 * Sets up `home` as that of someone who has used Claude Code before, and returns the variables that point it at the
 * mock model. A `newcomer` has yet to trust the project and to accept the key.
 */
export function claudeEnv({ home, project, url, newcomer = false }) {
  const state = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: newcomer ? [] : [KEY.slice(-20)] },
    projects: { [project]: { hasTrustDialogAccepted: !newcomer } },
  };
  writeFiles(home, { '.claude.json': JSON.stringify(state) });
  return {
    HOME: home,
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
    DISABLE_AUTOUPDATER: '1',
  };
}
