/** The engine for Docker and Podman. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { failed } from '../../../state/model/common/errors.ts';
import type { Config } from '../../../state/model/config/config.ts';
import { findExecutable } from '../../agents/clis/executable.ts';
import { readJson } from '../../runners/detect/files.ts';
import { type Engine, type Mount, runEngineCli } from './engine.ts';

const FOLDER = '/tmp/cloop';
/** With the default detach keys, Ctrl+P Ctrl+Q, the engine would hold back every Ctrl+P that is typed. */
const DETACH_KEYS = 'ctrl-^,ctrl-^,ctrl-^';

export function containerEngine(settings: Config['executor'], root: string, project: string): Engine {
  const label = `cloop.project=${project}`;
  const names = settings.program ? [settings.program] : ['docker', 'podman'];
  let found: Promise<{ program: string; image: string; user: string[] }> | undefined;

  async function find(): NonNullable<typeof found> {
    const problems: string[] = [];
    for (const name of names) {
      const program = findExecutable(name, root);
      const info = program && (await runEngineCli([program, 'info']));
      if (program && info && !info.problem)
        return { program, image: await imageFor(program, name), user: userFor(info.stdout) };
      problems.push(info ? `${name} does not answer (${info.problem})` : `${name} is not installed`);
    }
    throw failed(`executor.kind is container, but ${problems.join(', and ')}. Install or start it, then run again.`);
  }

  async function imageFor(program: string, name: string): Promise<string> {
    const image = settings.image || imageOfDevcontainer(root);
    if ((await runEngineCli([program, 'image', 'inspect', '--', image])).problem === null) return image;
    throw failed(`The image ${image} is not on this machine. Build it, or fetch it with: ${name} pull ${image}`);
  }

  const engine = (): NonNullable<typeof found> => (found ??= find());
  return {
    noun: 'container',
    mounts: true,
    folder: FOLDER,
    // Without IS_SANDBOX, Claude Code refuses to skip its permission prompts as root.
    env: { HOME: join(FOLDER, 'home'), IS_SANDBOX: '1' },
    probe: async () => (await engine()).image,

    async start({ name, script, mounts }) {
      const { program, image, user } = await engine();
      const options = [
        ...['--detach', '--rm', '--pull=never', `--name=${name}`, `--label=${label}`, '--security-opt=label=disable'],
        ...user,
        ...mounts.map(mountOption),
        ...settings.args,
        ...(settings.network ? [] : ['--network=none']),
      ];
      const stop = async (): Promise<void> => void (await runEngineCli([program, 'rm', '--force', name]));
      const { problem } = await runEngineCli([
        program,
        'run',
        ...options,
        '--entrypoint=sh',
        '--',
        image,
        '-c',
        script,
      ]);
      if (problem) {
        await stop();
        throw failed(
          `No container could be started from ${image}: ${problem}\nCheck executor.args, and that the image has a shell.`,
        );
      }
      return {
        execCommand: ({ terminal }) => [program, 'exec', `--detach-keys=${DETACH_KEYS}`, terminal ? '-it' : '-i', name],
        stop,
      };
    },

    async sweep() {
      const { program } = await engine();
      const { stdout } = await runEngineCli([program, 'ps', '--all', '--quiet', `--filter=label=${label}`]);
      if (stdout) await runEngineCli([program, 'rm', '--force', ...stdout.split('\n')]);
    },
  };
}

/**
 * Files written to a mounted folder must belong to the user. In a rootless engine, the container's root is that user.
 */
function userFor(info: string): string[] {
  const isRootless = /^\s*rootless(: true)?$/m.test(info);
  return [`--user=${isRootless ? '0:0' : `${process.getuid?.()}:${process.getgid?.()}`}`];
}

function mountOption({ from, to, readOnly }: Mount): string {
  const field = (text: string): string => (/[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return `--mount=type=bind,${field(`src=${from}`)},${field(`dst=${to}`)}${readOnly ? ',readonly' : ''}`;
}

const DEVCONTAINER_FILES = ['.devcontainer/devcontainer.json', '.devcontainer.json'];
const devcontainerSchema = z.object({ image: z.string().min(1) });

function imageOfDevcontainer(root: string): string {
  const file = DEVCONTAINER_FILES.find((name) => existsSync(join(root, name)));
  const remedy = 'Name one with: cloop config set executor.image IMAGE';
  if (!file) throw failed(`executor.kind is container, but there is no image, and no devcontainer.json. ${remedy}`);
  const data = readJson(root, file, devcontainerSchema);
  if (!data)
    throw failed(`${file} is not valid, or names no image. cloop builds none, so build it yourself. ${remedy}`);
  return data.image;
}
