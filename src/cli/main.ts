import { CommanderError } from 'commander';
import { complain } from '../screens/text/output.ts';
import { CloopError } from '../state/model/common/errors.ts';
import { EXIT } from './exit.ts';
import { createProgram } from './program.ts';

createProgram(process.argv[2])
  .parseAsync()
  .catch((error: unknown) => {
    process.exitCode = report(error);
  });

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.invalid;
  if (error instanceof CloopError) {
    complain(error.message);
    return error.kind === 'unconfirmed' ? EXIT.needs_user : EXIT[error.kind];
  }
  complain(`This is a bug in cloop. What was saved is safe.\n${error instanceof Error ? error.stack : error}`);
  return EXIT.failed;
}
