// A script such as `NODE_OPTIONS=--experimental-vm-modules jest` would drop the hook. This puts it back as npm, pnpm or
// Yarn 1 hands the script to the shell.
const { ChildProcess } = require('node:child_process');
const { additions, assignment } = require('./settings.json');

function keepHooks(script) {
  if (script.includes('<<')) return script;
  return script.replace(new RegExp(assignment, 'g'), (match, name, empty) => {
    if (!name) return match;
    const { text, separator } = additions[name];
    return `${match}'${text}${empty === undefined ? separator : ''}'`;
  });
}

const { spawn } = ChildProcess.prototype;
ChildProcess.prototype.spawn = function (options) {
  const { file, args } = options ?? {};
  if (/(^|\/)(ba|da|z)?sh$/.test(file) && args?.[1] === '-c') args[args.length - 1] = keepHooks(args.at(-1));
  return spawn.call(this, options);
};
