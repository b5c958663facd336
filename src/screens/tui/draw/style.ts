/** SGR parameters. Only the terminal's own sixteen colours are used, so the user's theme decides how they look. */
export const STYLE = {
  plain: '',
  strong: '1',
  muted: '2',
  accent: '36',
  heading: '1;36',
  good: '32',
  bad: '31',
  warning: '33',
  attention: '1;35',
  selected: '7;36',
  addedWord: '7;32',
  removedWord: '7;31',
  match: '7',
  currentMatch: '1;7;33',
} as const;
