// A terminal's screen as an SVG that needs no script, style sheet or font of its own, since GitHub loads none.
// Fonts differ in width, so every word is pinned to its cells, and borders are drawn as lines.

const CELL = { width: 8.4, height: 18 };
const MARGIN = 14;
const FONT = "ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', 'Liberation Mono', monospace";
const [BACKGROUND, FOREGROUND] = ['#14171c', '#d9dee5'];
/** The workbench and the demo use only the basic colours. */
const PALETTE = ['#14171c', '#f47c7c', '#7fd38b', '#e5c06b', '#78aef5', '#d49bf0', '#62cfdc', '#d9dee5'];

/** The sides of its cell that each border glyph joins. */
const BORDERS = { '─': 'lr', '│': 'ud', '┃': 'ud', '╭': 'rd', '╮': 'ld', '╰': 'ru', '╯': 'lu' };
const SIDES = { l: [0, 0.5], r: [1, 0.5], u: [0.5, 0], d: [0.5, 1] };

const round = (value) => Number(value.toFixed(1));
const left = (x) => round(MARGIN + x * CELL.width);
const top = (y) => round(MARGIN + y * CELL.height);
const escaped = (text) => text.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);

export function svgOf(xterm, description) {
  const runs = Array.from({ length: xterm.rows }, (_, y) => runsOf(xterm.buffer.active.getLine(y), y)).flat();
  const [width, height] = [left(xterm.cols) + MARGIN, top(xterm.rows) + MARGIN];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img" font-family="${FONT}" font-size="14">`,
    `<title>${escaped(description)}</title>`,
    `<rect width="${width}" height="${height}" rx="8" fill="${BACKGROUND}"/>`,
    ...runs.filter(({ look }) => look.fill !== BACKGROUND).map(background),
    ...runs.flatMap((run) => (run.kind === 'border' ? border(run) : run.kind === 'word' ? word(run) : [])),
    '</svg>\n',
  ].join('\n');
}

/** Neighbouring cells of one look that make a word, a gap or a straight border. */
function runsOf(line, y) {
  const runs = [];
  for (let x = 0; x < line.length; x++) {
    const cell = line.getCell(x);
    if (cell.getWidth() === 0) continue;
    const text = cell.getChars() || ' ';
    const kind = text === ' ' ? 'gap' : text in BORDERS ? 'border' : 'word';
    const look = lookOf(cell);
    const key = JSON.stringify([kind, look, kind === 'border' && text]);
    const last = runs.at(-1);
    if (last?.key === key && (kind !== 'border' || text === '─')) {
      last.text += text;
      last.cells += cell.getWidth();
    } else runs.push({ key, kind, look, text, x, y, cells: cell.getWidth() });
  }
  return runs;
}

function lookOf(cell) {
  const colour = cell.isFgPalette() ? PALETTE[cell.getFgColor() % PALETTE.length] : FOREGROUND;
  const [ink, fill] = cell.isInverse() ? [BACKGROUND, colour] : [colour, BACKGROUND];
  return { ink, fill, bold: Boolean(cell.isBold()), opacity: cell.isDim() ? 0.6 : 1 };
}

function background({ x, y, cells, look }) {
  const size = `width="${round(cells * CELL.width)}" height="${CELL.height}"`;
  return `<rect x="${left(x)}" y="${top(y)}" ${size} fill="${look.fill}" shape-rendering="crispEdges"/>`;
}

function word({ x, y, cells, text, look }) {
  const style = `fill="${look.ink}"${look.bold ? ' font-weight="bold"' : ''}${faint(look)}`;
  return `<text x="${left(x)}" y="${top(y + 0.75)}" textLength="${round(cells * CELL.width)}" ${style}>${escaped(text)}</text>`;
}

function border({ x, y, cells, text: [glyph], look }) {
  const point = ([across, down]) => `${left(x + across * cells)} ${top(y + down)}`;
  const [from, to] = [...BORDERS[glyph]].map((side) => point(SIDES[side]));
  const weight = glyph === '┃' ? ' stroke-width="3"' : '';
  return `<path d="M${from}Q${point([0.5, 0.5])} ${to}" fill="none" stroke="${look.ink}"${weight}${faint(look)}/>`;
}

function faint({ opacity }) {
  return opacity < 1 ? ` opacity="${opacity}"` : '';
}
