/** What the user has written into `checkpoint.md` and `user_context.md`. */
export interface UserNotes {
  next_steps: string[];
  blockers: string[];
  context: string;
}
