/** Adapts colours and glyphs to what the terminal supports, so that views need not. */

export interface Capabilities {
  colours: 'none' | '256' | 'true';
  ascii: boolean;
}

export function detectCapabilities(env: NodeJS.ProcessEnv, ascii: boolean | undefined): Capabilities {
  const locale = env.LC_ALL || env.LC_CTYPE || env.LANG;
  // COLORTERM is lost over ssh, so truecolour is assumed except in the one common terminal that garbles it.
  const limited = env.TERM_PROGRAM === 'Apple_Terminal' && !env.COLORTERM;
  return {
    colours: env.NO_COLOR ? 'none' : limited ? '256' : 'true',
    ascii: ascii ?? (env.TERM === 'linux' || Boolean(locale && !/utf-?8/i.test(locale))),
  };
}

const ASCII_FOR: Record<string, string> = {
  '-': '─—–',
  '=': '━',
  '|': '│',
  '#': '┃',
  '+': '╭╮╰╯┏┓┗┛┌┐└┘├┤┬┴┼✓',
  x: '✗',
  '*': '●•',
  o: '○◌',
  '.': '·',
  '~': '…',
  '>': '▸›→',
  '<': '‹←',
  '^': '↑',
  v: '↓',
  '"': '“”',
  "'": '‘’',
};
const ASCII = new Map(Object.entries(ASCII_FOR).flatMap(([plain, all]) => [...all].map((glyph) => [glyph, plain])));

export function glyphFor(text: string, { ascii }: Capabilities): string {
  return (ascii && ASCII.get(text)) || text;
}

/** Matches one SGR attribute: an extended colour with its arguments, or a single parameter. */
const ATTRIBUTE = /[345]8;5;\d+|[345]8;2;\d+;\d+;\d+|[\d:]+/g;
const COLOUR = /^(3\d|4\d|58|9\d|10\d)\b/;

/** The escape sequence that resets all attributes and then sets this style. */
export function sgrFor(style: string, { colours }: Capabilities): string {
  const attributes = (style.match(ATTRIBUTE) ?? []).flatMap((attribute) => {
    if (colours === 'true' || !COLOUR.test(attribute)) return attribute;
    return colours === 'none' ? [] : to256(attribute);
  });
  return `\x1b[${['0', ...attributes].join(';')}m`;
}

function to256(attribute: string): string {
  const [layer, model, ...channels] = attribute.split(';');
  if (model !== '2') return attribute;
  const level = (value: number): number => (value < 48 ? 0 : Math.max(1, Math.floor((value - 35) / 40)));
  return `${layer};5;${16 + channels.reduce((index, value) => index * 6 + level(Number(value)), 0)}`;
}
