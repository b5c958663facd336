import { spawn } from 'node:child_process';
import { oneLine } from '../../../state/model/common/text.ts';

/**
 * An escape sequence for the terminal, which also works over ssh, or a program to run. Null if neither is available.
 */
export type Notification = { bytes: string } | { argv: [string, ...string[]] } | null;

export function notificationFor(message: string, env: NodeJS.ProcessEnv, platform: NodeJS.Platform): Notification {
  const text = oneLine(message, 200);
  const terminal = env.TMUX ? '' : `${env.TERM} ${env.TERM_PROGRAM} ${env.LC_TERMINAL}`;
  if (/iterm|wezterm|ghostty|kitty/i.test(terminal)) return { bytes: `\x1b]9;cloop: ${text}\x07` };
  if (/foot|rxvt/.test(terminal)) return { bytes: `\x1b]777;notify;cloop;${text}\x07` };
  if (platform === 'darwin') {
    const script = ['on run argv', 'display notification (item 1 of argv) with title "cloop"', 'end run'];
    return { argv: ['osascript', ...script.flatMap((line) => ['-e', line]), '--', text] };
  }
  const markup = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return env.DISPLAY || env.WAYLAND_DISPLAY ? { argv: ['notify-send', '--', 'cloop', markup] } : null;
}

export function notifyDesktop(message: string, write: (bytes: string) => void): void {
  const notification = notificationFor(message, process.env, process.platform);
  if (!notification) return;
  if ('bytes' in notification) {
    write(notification.bytes);
    return;
  }
  const [file, ...args] = notification.argv;
  // Ignore a missing program: the workbench shows the same message anyway.
  spawn(file, args, { stdio: 'ignore' })
    .on('error', () => {})
    .unref();
}
