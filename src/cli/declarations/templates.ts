import type { Command } from 'commander';

export function declareTemplates(_program: Command): void {}
