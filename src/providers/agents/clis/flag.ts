/** `--name=value`, or nothing for no value. Joined, a value can neither pass for a flag nor swallow the next one. */
export function flag(name: string, value: string | null): string[] {
  return value ? [`--${name}=${value}`] : [];
}
