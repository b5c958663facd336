/** `cloop tui --remote` over OpenSSH, with a server of the test's own on loopback. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { userInfo } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { machines, workAcrossADrop } from '../support/remote.ts';
import { scratchDir, writeFiles } from '../support/scratch.ts';

/** Each connection gets an sshd in inetd mode, so the test holds the wire and can let it go dead. */
async function overSshd() {
  const { near, far, installSsh } = machines();
  const dir = scratchDir();
  for (const key of ['host', 'user', 'stranger'])
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', `${dir}/${key}`]);
  const wires = [];
  const server = createServer((socket) => {
    const sshd = spawn('/usr/sbin/sshd', ['-i', '-f', `${dir}/sshd_config`, '-E', `${dir}/log`]);
    for (const stream of [socket, sshd.stdin]) stream.on('error', () => {});
    socket.pipe(sshd.stdin);
    sshd.stdout.pipe(socket);
    wires.push({ socket, sshd, ended: once(sshd, 'exit') });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(async () => {
    server.close();
    for (const { socket, sshd, ended } of wires) {
      socket.destroy();
      sshd.stdin.destroy();
      await ended;
    }
  });
  writeFiles(dir, {
    sshd_config: `HostKey ${dir}/host
AuthorizedKeysFile ${dir}/user.pub
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitUserRC no
SetEnv HOME=${far.home}
ForceCommand ${far.login} "$SSH_ORIGINAL_COMMAND"
`,
    known_hosts: `box ${readFileSync(`${dir}/host.pub`)}`,
    ssh_config: `HostName 127.0.0.1
Port ${server.address().port}
HostKeyAlias box
UserKnownHostsFile ${dir}/known_hosts
IdentitiesOnly yes
IdentityAgent none
`,
  });
  const ssh = execFileSync('sh', ['-c', 'command -v ssh'], { encoding: 'utf8' }).trim();
  const useKey = (key: string) =>
    installSsh(`exec ${ssh} -F ${dir}/ssh_config -i ${dir}/${key} -l ${userInfo().username} "$@"`);
  useKey('user');
  const silence = () => {
    for (const { sshd } of wires) sshd.stdout.unpipe();
  };
  return { near, far, useKey, silence };
}

test('panes and typing work, and outlast a connection that goes silent', async () => {
  const { near, far, silence } = await overSshd();
  const app = await workAcrossADrop({ near, far }, silence);
  process.kill(far.status().host_pid, 'SIGKILL');
  await app.waitFor('The host has stopped');
  app.press('enter');
  await app.waitFor('COMPLETE');
  app.press('q');
  expect((await app.exited).code).toBe(0);
});

test('a wrong path, a missing cloop and a refused key are each named', async () => {
  const { near, useKey } = await overSshd();
  const refusal = async (code: number, ...args: string[]) => {
    const command = near.start('tui', '--remote', ...args);
    expect(await command.exited, command.output()).toBe(code);
    return command.output();
  };
  expect(await refusal(2, 'box:nowhere')).toMatch(/On box: There is no folder \S+\/home\/nowhere/);
  expect(await refusal(1, 'box:.', '--remote-cloop', '~/no such/cloop')).toContain('cannot find ~/no such/cloop');
  useKey('stranger');
  expect(await refusal(1, 'box:.')).toContain('Permission denied');
});
