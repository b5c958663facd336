import type { Command } from 'commander';

export function declareDashboard(_program: Command): void {}
