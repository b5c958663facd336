import { invalid, messageOf } from '../state/model/common/errors.ts';

/** From here on, runs as if started in that folder. */
export function enter(folder: string | undefined): void {
  try {
    if (folder !== undefined) process.chdir(folder);
  } catch (error) {
    throw invalid(`Cannot work in ${folder} (${messageOf(error).split(',')[0]}). Name a folder that exists.`);
  }
}
