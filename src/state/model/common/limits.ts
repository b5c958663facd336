/** Kept apart from the schemas, so that reading a command line does not have to load them. */
export const MAX_PARALLEL = 64;
/** The workers in one race, which counts as one task towards `MAX_PARALLEL`. */
export const MAX_RACERS = 8;
/** Workspaces from this number on hold a change for the user to try. A run never needs as many. */
export const FIRST_TRIAL_SLOT = 1000;

/** What cloop reads from a plan, spec or config file. All are far above real use. */
export const MAX_FILE_MB = 20;
export const MAX_FILE_BYTES = MAX_FILE_MB * 1024 * 1024;
/** For markdown and CSV, whose parsers keep a record of each line. */
export const MAX_LINES = 500_000;
export const MAX_TASKS = 20_000;
export const MAX_DEPENDENCIES = 500_000;

/** A timer that is set for longer fires at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;
