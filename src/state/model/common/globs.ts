import picomatch from 'picomatch';

/** A glob that names a folder covers all that is in it. */
export function matcherOf(globs: readonly string[]): (path: string) => boolean {
  const patterns = globs.filter(Boolean).map((glob) => glob.replace(/\/$/, '') || glob);
  const matches = picomatch(
    patterns.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true },
  );
  return (path) => matches(path);
}
