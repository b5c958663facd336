import type { Env } from '../../../state/model/common/values.ts';
import { defined } from '../../process/environment.ts';

export function quote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Lines that set these variables, and unset the undefined ones. */
export function exportsOf(env: Env): string {
  const names = Object.keys(env).filter((name) => /^[A-Za-z_]\w*$/.test(name));
  const values = defined(env);
  return names
    .map((name) => (name in values ? `export ${name}=${quote(values[name] ?? '')}\n` : `unset ${name}\n`))
    .join('');
}
