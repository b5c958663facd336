/** The engine for Docker and Podman. */
import { join } from 'node:path';
import { failed } from '../../../state/model/common/errors.ts';
import type { Config } from '../../../state/model/config/config.ts';
import { findExecutable } from '../../agents/clis/executable.ts';
import { imageOfDevcontainer } from './devcontainer.ts';
import { call, type Engine, type Mount } from './engine.ts';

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
      const info = program && (await call([program, 'info']));
      if (program && info && !info.problem)
        return { program, image: await imageFor(program, name), user: userFor(info.stdout) };
      problems.push(info ? `${name} does not answer (${info.problem})` : `${name} is not installed`);
    }
    throw failed(`executor.kind is container, but ${problems.join(', and ')}. Install or start it, then run again.`);
  }

  async function imageFor(program: string, name: string): Promise<string> {
    const image = settings.image || imageOfDevcontainer(root);
    if ((await call([program, 'image', 'inspect', '--', image])).problem === null) return image;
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
      const stop = async (): Promise<void> => void (await call([program, 'rm', '--force', name]));
      const { problem } = await call([program, 'run', ...options, '--entrypoint=sh', '--', image, '-c', script]);
      if (problem) {
        await stop();
        throw failed(
          `No container could be started from ${image}: ${problem}\nCheck executor.args, and that the image has a shell.`,
        );
      }
      return {
        reach: ({ terminal }) => [program, 'exec', `--detach-keys=${DETACH_KEYS}`, terminal ? '-it' : '-i', name],
        stop,
      };
    },

    async sweep() {
      const { program } = await engine();
      const { stdout } = await call([program, 'ps', '--all', '--quiet', `--filter=label=${label}`]);
      if (stdout) await call([program, 'rm', '--force', ...stdout.split('\n')]);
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
