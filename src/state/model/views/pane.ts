import * as z from 'zod';

/**
 * Cells in one style, given as SGR parameters such as `1;38;2;215;119;87`, or '' for none.
 * With a width, the text is a single cell; without, each of its code points is a narrow cell.
 */
export type Span = [style: string, text: string, width?: 1 | 2];

/** The host emulates each terminal once and sends what it looks like, so no worker's bytes ever reach a client. */
export interface PaneFrame {
  pane: string;
  cols: number;
  lines: Span[][];
  /** The number of the first line shown, of the oldest one kept, and of the first one shown when following the tail. */
  top: number;
  oldest: number;
  tail: number;
  /** Within `lines`. Null when hidden or out of view. */
  cursor: { x: number; y: number } | null;
  modes: {
    alternate_screen: boolean;
    application_cursor: boolean;
    bracketed_paste: boolean;
    mouse: 'none' | 'x10' | 'vt200' | 'drag' | 'any';
    sgr_mouse: boolean;
  };
}

export const viewportSchema = z.object({
  /** The terminal takes the size of whichever client last resized it or typed into it. */
  cols: z.number().int().positive().max(1000),
  rows: z.number().int().positive().max(500),
  /** The first line to show, or null to follow the tail. Line numbers hold as old lines are dropped. */
  top: z.number().int().nonnegative().nullable(),
  /** The user has the keyboard in this pane, so the end of the worker's turn does not end its attempt. */
  typing: z.boolean(),
  /** It takes the terminal at whatever size that has, and never resizes it. */
  passive: z.boolean().optional(),
});
export type Viewport = z.infer<typeof viewportSchema>;

export interface PaneWatch {
  update(viewport: Viewport): void;
  write(input: string): void;
  close(): void;
}
