import type { Command } from 'commander';

export function declareSharing(_program: Command): void {}
