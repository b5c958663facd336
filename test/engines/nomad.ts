/** A Nomad server, and client nodes that each have a network namespace of their own and cannot see the tests' files. */
import { execFileSync, spawn } from 'node:child_process';
import { openSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../support/scratch.ts';
import { waitFor } from '../support/wait.ts';

export const SERVER = '10.77.0.1';
export const NODES = ['one', 'two'];
export const NOMAD_ADDR = `http://${SERVER}:4646`;

export const sh = (script: string) => execFileSync('sh', ['-ec', script], { encoding: 'utf8', stdio: 'pipe' }).trim();
export const nomadGet = (path: string) => fetch(`${NOMAD_ADDR}/v1/${path}`).then((reply) => reply.json());
/** What each node's own API allows one address. The server's allows enough for 64 workers. */
const NODE_CONNECTIONS = 12;
export const addressOf = (node: string) => `10.77.0.${NODES.indexOf(node) + 2}`;

/** Unless it is told otherwise, an agent probes cloud metadata addresses, Consul and an update server. */
function startAgent(dir: string, name: string, address: string, role: string, before: string[] = []) {
  writeFiles(dir, {
    [`${name}.hcl`]: `name = "${name}"
data_dir = "${dir}/${name}"
bind_addr = "${address}"
disable_update_check = true
advertise {\n http = "${address}"\n rpc = "${address}"\n serf = "${address}"\n}
consul {\n auto_advertise = false\n server_auto_join = false\n client_auto_join = false\n}
${role}`,
  });
  const [file, ...args] = [...before, 'nomad', 'agent', '-config', join(dir, `${name}.hcl`)];
  const log = openSync(join(dir, `${name}.log`), 'a');
  spawn(file, args, { stdio: ['ignore', log, log], detached: true }).unref();
}

export function startNode(dir: string, name: string, hidden: string) {
  const role = `limits {\n http_max_conns_per_client = ${NODE_CONNECTIONS}\n}
client {
  enabled = true
  servers = ["${SERVER}:4647"]
  network_interface = "lo"
  cpu_total_compute = 20000
  memory_total_mb = 80000
  gc_disk_usage_threshold = 100
  options = {
    "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault"
    "driver.allowlist" = "raw_exec"
  }
}
plugin "raw_exec" {\n config {\n enabled = true\n }\n}`;
  const hide = ['sh', '-c', 'mount -t tmpfs none "$0" && exec "$@"', hidden];
  // Unlike `ip netns exec`, this leaves the cgroups mounted.
  startAgent(dir, name, addressOf(name), role, ['nsenter', `--net=/run/netns/${name}`, 'unshare', '--mount', ...hide]);
}

export async function untilNodesReady() {
  const isReady = (node) => node.Status === 'ready' && node.Drivers?.raw_exec?.Healthy;
  const count = async () => (await nomadGet('nodes').catch(() => [])).filter(isReady).length;
  await waitFor(async () => (await count()) === NODES.length, 'the nodes', 120_000);
}

/** `hidden` is the folder that the nodes are not to see. */
export async function startNomad(dir: string, hidden: string) {
  sh(`mkdir -p /run/netns; mount -t tmpfs none /run/netns
    ip link add cluster type bridge; ip address add ${SERVER}/24 dev cluster; ip link set cluster up`);
  for (const name of NODES)
    sh(`ip netns add ${name}; ip link add ${name} type veth peer name eth0 netns ${name}; ip link set ${name} master cluster up
      ip -n ${name} address add ${addressOf(name)}/24 dev eth0; ip -n ${name} link set eth0 up; ip -n ${name} link set lo up`);
  const role =
    'limits {\n http_max_conns_per_client = 200\n}\nserver {\n enabled = true\n bootstrap_expect = 1\n default_scheduler_config {\n scheduler_algorithm = "spread"\n }\n}';
  startAgent(dir, 'server', SERVER, role);
  await waitFor(() => nomadGet('status/leader').then(Boolean, () => false), 'a leader', 60_000);
  for (const name of NODES) startNode(dir, name, hidden);
  await untilNodesReady();
}

/** All that runs there, at once. */
export function killNode(name: string) {
  sh(`ip netns pids ${name} | xargs -r kill -9`);
}
