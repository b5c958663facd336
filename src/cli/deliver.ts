import { writeOutput } from '../host/services/files.ts';
import { note, printRaw } from '../screens/text/output.ts';

/** Writes a document to the file that the user named, or else to stdout. */
export function deliver(text: string, file = '-'): void {
  if (file === '-') {
    printRaw(text);
  } else {
    writeOutput(file, text);
    note(`Wrote ${file}`);
  }
}
