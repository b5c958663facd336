/** `--name=value`, or nothing for an empty value. With `=`, the value cannot be mistaken for another flag. */
export function flag(name: string, value: string | null): string[] {
  return value ? [`--${name}=${value}`] : [];
}
