// Runs the chosen rows and prints their table. index.mjs starts it, sealed off.
import { availableParallelism, loadavg } from 'node:os';
import { ROWS } from './rows/index.mjs';
import { cleanUp } from './support/place.mjs';

const setting = JSON.parse(process.argv[2]);
const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`);
const verdict = (met) => (met === undefined ? '' : met ? 'met' : '**missed**');

for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => cleanUp().finally(() => process.exit(130)));

printRow('Measure', 'cloop', 'Beside it', 'Target', 'Result', 'Load');
printRow(...Array(6).fill('---'));
for (const name of setting.rows) {
  try {
    for (const { measure, cloop, beside = '', target = '', met } of await ROWS[name](setting)) {
      printRow(measure, cloop, beside, target, verdict(met), loadavg()[0].toFixed(1));
    }
  } catch (error) {
    printRow(name, '', '', '', '**failed**', '');
    console.error(error);
    process.exitCode = 1;
  } finally {
    await cleanUp();
  }
}
const sizes = setting.quick ? ' Quick run: the sizes are smaller than those that the targets are for.' : '';
console.log(`\nNode ${process.version}, ${availableParallelism()} cores, ${Math.round(process.uptime())} s.${sizes}`);
