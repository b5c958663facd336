/** A README's words and examples, without its badges, images, HTML and link addresses. */
import MarkdownIt, { type Token } from 'markdown-it';

/** Only the start of a README is shown, so parse at most this many characters. */
const LONGEST_READ = 50_000;
const RST_DECORATION = /^\.\. (\|.*\| )?(image|figure|raw|contents)::.*(\n[ \t]+.*)*|^(\|[\w -]+\| *)+$|^\.\. _.*/gm;
/** A link to a heading, as in a table of contents. */
const CONTENTS_ENTRY = /^\[[^\]]*\]\(#[^)]*\)$/;

const parser = new MarkdownIt({ html: true });

export function readmeText(path: string, whole: string): string {
  const text = whole.replaceAll('\r\n', '\n');
  const start = text.slice(0, LONGEST_READ);
  if (/\.rst$/i.test(path)) return withoutBlankLines(start.replace(RST_DECORATION, ''));
  // Badges often use links that are defined at the very end.
  const links = text.slice(LONGEST_READ).match(/^\[[^\]\n]+\]: .*/gm) ?? [];
  return withoutBlankLines(
    parser
      .parse([start, '', ...links].join('\n'), {})
      .map(blockText)
      .join(''),
  );
}

function blockText({ type, markup, tag, content, children }: Token): string {
  switch (type) {
    case 'heading_open':
      return `${'#'.repeat(Number(tag.slice(1)))} `;
    case 'list_item_open':
      return '- ';
    case 'inline':
      return CONTENTS_ENTRY.test(content) ? '' : (children ?? []).map(inlineText).join('').trim();
    case 'fence':
    case 'code_block':
      return `${markup}\n${content}${markup}\n`;
    case 'html_block':
      return `${content
        .replace(/<!--[\s\S]*?(-->|$)|<[^<>]*>|&nbsp;/g, ' ')
        .replace(/\s+/g, ' ')
        .trim()}\n`;
    case 'th_close':
    case 'td_close':
      return ' | ';
    default:
      return /^(heading|paragraph|tr)_close$/.test(type) ? '\n' : '';
  }
}

function inlineText({ type, content }: Token): string {
  if (type === 'code_inline') return `\`${content}\``;
  return type === 'text' ? content : type.endsWith('break') ? ' ' : '';
}

/** A bullet or a heading that held only a badge counts as blank. */
function withoutBlankLines(text: string): string {
  return text
    .split('\n')
    .filter((line) => !/^(-|#+|[ |]*)$/.test(line.trim()))
    .join('\n');
}
