/** Kept apart from the schemas, so that reading a command line does not have to load them. */
export const MAX_PARALLEL = 8;
