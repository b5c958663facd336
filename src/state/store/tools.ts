/** The supervisor's tools: a `NAME.yaml` with its scripts beside it, or a folder with a `tool.yaml`. */

import { cpSync, existsSync, statSync } from 'node:fs';
import { dirname, join, parse, relative, resolve } from 'node:path';
import * as z from 'zod';
import { digestOf } from '../model/common/digest.ts';
import { CloopError, invalid, messageOf } from '../model/common/errors.ts';
import { trimMiddle } from '../model/common/text.ts';
import { isRecord, validate } from '../model/common/values.ts';
import { conform } from '../model/formats/conform.ts';
import { readDocument } from '../model/formats/document.ts';
import { manifestSchema, type Tool, type Toolbox } from '../model/run/tool.ts';
import { listFiles, readBytes, readText } from './disk.ts';

const MANIFEST = /^([^/]+|[^/]+\/(tool|manifest))\.(ya?ml|json)$/i;
const ARGUMENT_KEYS = ['arguments', 'args', 'parameters', 'input_schema', 'schema'];
const LONGEST_FILE = 60_000;

export function loadTools(root: string, dir: string): Toolbox {
  const files = listFiles(dir).filter((file) => !/(^|\/)(__pycache__\/|\.DS_Store$)/.test(file));
  const toolbox: Toolbox = { tools: [], problems: [] };
  for (const manifest of files.filter((file) => MANIFEST.test(file))) {
    try {
      const tool = readTool(root, dir, manifest, files);
      if (toolbox.tools.some(({ name }) => name === tool.name))
        throw invalid(`${manifest}: another tool is already called ${tool.name}. Rename one.`);
      toolbox.tools.push(tool);
    } catch (error) {
      if (!(error instanceof CloopError)) throw error;
      toolbox.problems.push(error.message);
    }
  }
  return toolbox;
}

export function copyTools(from: string, to: string): void {
  if (from !== to && existsSync(from)) cpSync(from, to, { recursive: true });
}

function readTool(root: string, toolsDir: string, manifest: string, siblings: readonly string[]): Tool {
  const path = join(toolsDir, manifest);
  const [text, source] = [readText(path) ?? '', relative(root, path)];
  const { value, where } = readDocument(text, source);
  // In a JSON Schema, `0.50` is a number.
  const native = readDocument(text, source, 'yaml').value;
  const schema = isRecord(native) ? ARGUMENT_KEYS.map((key) => native[key]).find(Boolean) : undefined;
  const given = { ...(isRecord(value) && value), arguments: schema };
  const described = validate(manifestSchema, conform({ value: given, where }, manifestSchema), { where });
  try {
    z.fromJSONSchema(described.arguments);
  } catch (error) {
    throw invalid(`${where(['arguments'])}: arguments is no JSON Schema that cloop can check. ${messageOf(error)}.`);
  }

  const dir = dirname(path);
  const { dir: folder, name: stem } = parse(manifest);
  const command = commandOf(described.command, root, dir);
  const own = siblings.filter((file) =>
    folder ? file.startsWith(`${folder}/`) : parse(file).name === stem || file.startsWith(`${stem}/`),
  );
  const files = [...new Set([...own.map((file) => join(toolsDir, file)), ...namedFiles(command ?? '', root, dir)])];
  const contents = files.map((file) => ({ name: relative(root, file), bytes: readBytes(file) ?? Buffer.alloc(0) }));
  return {
    name: described.name ?? (folder || stem),
    description: described.description,
    arguments: described.arguments,
    command,
    manifest: path,
    dir,
    listing: contents.map(({ name, bytes }) => `+++ ${name}\n${shown(bytes)}`).join('\n'),
    digest: digestOf(contents.map(({ name, bytes }) => `${name} ${digestOf(bytes)}`).join('\n')),
  };
}

/** A word that names a file beside the manifest, and none in the root, means that file. */
function commandOf(given: string | string[] | undefined, root: string, dir: string): string | null {
  const quote = (word: string): string => (/^[\w./=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const locate = (word: string): string =>
    isFile(resolve(dir, word)) && !isFile(resolve(root, word)) ? `./${relative(root, resolve(dir, word))}` : word;
  if (given === undefined) return null;
  return Array.isArray(given)
    ? given.map(locate).map(quote).join(' ')
    : given.replace(/(?<=^|\s)[\w./-]+(?=\s|$)/g, locate);
}

/** The scripts that a command runs belong to the tool, wherever in the project they are. Data that it reads does not. */
function namedFiles(command: string, root: string, dir: string): string[] {
  const words = command
    .replace(/\$\{?CLOOP_TOOL_DIR\}?/g, relative(root, dir))
    .replace(/["']/g, '')
    .split(/[\s;|&<>()]+/);
  return words
    .map((word) => resolve(root, word))
    .filter((path) => path.startsWith(`${root}/`) && isFile(path))
    .filter(
      (path) =>
        path.startsWith(`${dir}/`) ||
        /\.([cm]?[jt]s|sh|bash|py|rb|pl)$/.test(path) ||
        (statSync(path).mode & 0o111) !== 0,
    );
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

function shown(bytes: Buffer): string {
  if (bytes.includes(0)) return `(${bytes.length} bytes that are not text)`;
  return trimMiddle(bytes.toString().replaceAll('\r\n', '\n').trimEnd(), LONGEST_FILE).replace(/^/gm, '+');
}
