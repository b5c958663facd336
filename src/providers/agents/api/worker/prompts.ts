import Mustache from 'mustache';
import type { Executor } from '../../../../machine/ports.ts';
import reader from './prompts/reader.md?raw';
import recap from './prompts/recap.md?raw';
import supervisor from './prompts/supervisor.md?raw';
import worker from './prompts/worker.md?raw';

function render(template: string, view: object): string {
  return Mustache.render(template, view, {}, { escape: String }).trim();
}

export function workerPrompt(exec: Executor, asks: boolean): string {
  const system = process.platform === 'darwin' ? 'macOS' : 'Linux';
  return render(worker, { dir: exec.dir, system, sandboxed: exec.sandboxed, asks });
}

export function readerPrompt({ dir }: Executor): string {
  return render(reader, { dir });
}

/** Must be identical for every call: it precedes the prompt, so any difference would miss the cache. */
export function supervisorPrompt(): string {
  return render(supervisor, {});
}

export function recapPrompt(task: string, steps: string, note: string): string {
  return render(recap, { task, steps, note });
}
