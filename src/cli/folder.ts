import { invalid, messageOf } from '../state/model/common/errors.ts';

/** Makes the rest of the command run as if it had been started in `folder`. */
export function enter(folder: string | undefined): void {
  try {
    if (folder !== undefined) process.chdir(folder);
  } catch (error) {
    throw invalid(`Cannot work in ${folder} (${messageOf(error).split(',')[0]}). Name a folder that exists.`);
  }
}
