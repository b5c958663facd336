/** The number of parallel workers, as set from the workbench and the web page. */
import { invalid } from '../state/model/common/errors.ts';
import { MAX_PARALLEL } from '../state/model/common/limits.ts';

/** The values that "more workers" and "fewer workers" move through. */
const SLOT_COUNTS = [1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 32, 48, MAX_PARALLEL];

export const SLOTS_HELP = `From 1 to ${MAX_PARALLEL}. Lowering it stops no task that is at work.`;

export function stepSlots(slots: number, direction: 1 | -1): number {
  return (
    (direction === 1 ? SLOT_COUNTS.find((step) => step > slots) : SLOT_COUNTS.findLast((step) => step < slots)) ?? slots
  );
}

export function readSlots(text: string): number {
  const slots = /^\s*\d+\s*$/.test(text) ? Number(text) : 0;
  if (slots < 1 || slots > MAX_PARALLEL) throw invalid(`Type a whole number from 1 to ${MAX_PARALLEL}.`);
  return slots;
}
