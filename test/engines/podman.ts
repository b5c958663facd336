/** Podman with a store of its own, and an image made of this machine's programs. No registry is asked. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { writeFiles } from '../support/scratch.ts';

export const IMAGE = 'localhost/cloop-test';
const PROGRAMS = 'sh bash cat chmod cp env git grep head id ls mkdir node rm sed sleep stty touch tr wc';

/** The variables by which a client finds it. */
export function startPodman(dir: string) {
  writeFiles(dir, {
    'containers.conf': `[containers]
netns = "host"
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
tmp_dir = "${dir}/tmp"
`,
    'storage.conf': `[storage]\ndriver = "overlay"\ngraphroot = "${dir}/graph"\nrunroot = "${dir}/run"\n`,
  });
  const env = { CONTAINERS_CONF: join(dir, 'containers.conf'), CONTAINERS_STORAGE_CONF: join(dir, 'storage.conf') };
  const script = `mkdir -p root/bin root/etc; mkdir -m 1777 root/tmp; cd root; mkdir usr; ln -s ../bin usr/bin; echo image > etc/place
    for name in ${PROGRAMS}; do cp -L "$(command -v $name)" bin/ 2>/dev/null || cp -L /usr/bin/$name bin/; done
    for library in $(ldd bin/* "$(readlink -f "$(command -v claude || echo /bin/sh)")" 2>/dev/null | grep -o '/[^ :]*\\.so[^ ]*' | sort -u); do cp -L --parents $library .; done
    tar -c . | podman import -q - ${IMAGE}; cd ..; rm -rf root`;
  execFileSync('sh', ['-ec', script], { cwd: dir, env: { ...process.env, ...env }, stdio: 'pipe' });
  return env;
}
