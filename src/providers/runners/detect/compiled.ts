import { statSync } from 'node:fs';
import { isAbsolute, join, normalize } from 'node:path';
import { fileNames, has, quote, read } from './files.ts';
import type { Found } from './scripts.ts';

const infer = (...commands: string[]): Found => ({ inferred: commands.map((run) => ({ run })) });

export function cargo(dir: string): Found {
  if (!has(dir, 'Cargo.toml')) return {};
  return infer(/^\[workspace\]/m.test(read(dir, 'Cargo.toml')) ? 'cargo test --workspace' : 'cargo test');
}

export function go(dir: string): Found {
  // `./...` fails at the root of a workspace that is not itself a module, so each module is named.
  const work = read(dir, 'go.work').replace(/\/\/.*/g, '');
  const patterns = [...work.matchAll(/^\s*use\s*(?:\(([^)]*)\)|(.+))/gm)]
    .flatMap(([, block, single]) => (block ?? single ?? '').split('\n'))
    .map((line) => line.trim().replace(/["`]/g, ''))
    .filter((path) => path && !isAbsolute(path) && !normalize(path).startsWith('..'))
    .map((path) => quote(`./${join(path, '...')}`));
  if (patterns.length > 0) return infer(`go test ${patterns.join(' ')}`);
  return has(dir, 'go.mod') ? infer('go test ./...') : {};
}

const GRADLE_FILES = ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'];

/** A project with both builds has one suite. Maven runs it, unless only Gradle has a wrapper. */
export function jvm(dir: string): Found {
  const gradle = GRADLE_FILES.some((file) => has(dir, file));
  const mvnw = wrapper(dir, 'mvnw');
  const gradlew = gradle ? wrapper(dir, 'gradlew') : null;
  if (has(dir, 'pom.xml') && (mvnw || !gradlew)) return infer(`${mvnw ?? 'mvn'} -B test`);
  return gradle ? infer(`${gradlew ?? 'gradle'} test --console=plain`) : {};
}

/** A wrapper that was committed from Windows is often not executable. */
function wrapper(dir: string, name: string): string | null {
  if (!has(dir, name)) return null;
  if (statSync(join(dir, name)).mode & 0o100) return `./${name}`;
  return `${/^#!.*bash/.test(read(dir, name)) ? 'bash' : 'sh'} ./${name}`;
}

export function dotnet(dir: string): Found {
  const files = fileNames(dir).filter((name) => /\.(slnx?|(cs|fs|vb|dc)?proj)$/.test(name));
  if (files.length < 2) return files.length > 0 ? infer('dotnet test') : {};
  // dotnet refuses to choose between several files. The solution with the shortest name usually covers everything.
  const [solution] = files.filter((name) => /\.slnx?$/.test(name)).sort((a, b) => a.length - b.length);
  const chosen = solution ? [solution] : files.filter((name) => /test/i.test(name));
  // Microsoft.Testing.Platform takes the file as an option, where VSTest takes it as an argument.
  const platform = read(dir, 'global.json').includes('Microsoft.Testing.Platform');
  const option = platform ? `--${solution ? 'solution' : 'project'} ` : '';
  return infer(...chosen.map((name) => `dotnet test ${option}${quote(name)}`));
}

export function swift(dir: string): Found {
  return read(dir, 'Package.swift').includes('.testTarget') ? infer('swift test') : {};
}

export function mix(dir: string): Found {
  return has(dir, 'mix.exs') ? infer('mix test') : {};
}
