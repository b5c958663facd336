export type Language = 'js' | 'python' | 'go' | 'rust' | 'shell';

export interface Span {
  start: number;
  end: number;
}

export interface Token extends Span {
  kind: 'word' | 'string' | 'mark';
  /** A string is in double quotes however it was written, since formatters change quotes. */
  text: string;
  startsLine: boolean;
}

const sticky = (...choices: RegExp[]): RegExp => new RegExp(choices.map(({ source }) => source).join('|'), 'y');

const SLASH_COMMENTS = sticky(/\s+/, /\/\/.*/, /\/\*[\s\S]*?\*\//, /#!\/.*/);
const HASH_COMMENTS = sticky(/\s+/, /#.*/, /\\\r?\n[ \t]*/);
const QUOTED = /"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\[\s\S]|[^'\\\n])*'/;
const WORD = /[\w$\u00c0-\ud7ff]+/y;
const MARK = /=>|->|::|:=|[=!]==?|[<>]=|&&|\|\||\+\+|--|[\s\S]/y;
const REGEX_LITERAL = /\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\[\n])+\/[a-z]*/y;

const LEXICON: Record<Language, { blank: RegExp; string: RegExp; word: RegExp }> = {
  js: {
    blank: SLASH_COMMENTS,
    string: sticky(QUOTED, /`(?:\\[\s\S]|\$\{(?:[^{}`]|`[^`]*`|\{[^{}]*\})*\}|[^`\\])*`/),
    word: WORD,
  },
  python: { blank: HASH_COMMENTS, string: sticky(/("""|''')(?:\\[\s\S]|[^\\])*?\1/, QUOTED), word: WORD },
  go: { blank: SLASH_COMMENTS, string: sticky(QUOTED, /`[^`]*`/), word: WORD },
  rust: {
    blank: SLASH_COMMENTS,
    string: sticky(/b?r(#*)"[\s\S]*?"\1/, /"(?:\\[\s\S]|[^"\\])*"/, /'(?:\\.[^'\n]*|[^'\\])'/),
    word: WORD,
  },
  shell: {
    blank: HASH_COMMENTS,
    string: sticky(/<<-?\s*['"]?(\w+)['"]?[\s\S]*?\n\t*\1\b/),
    word: /(?:\\.|'[^']*'|"(?:\\[\s\S]|[^"\\])*"|[^\s;'"\\])+/y,
  },
};

/** Never fails: what it does not understand becomes marks. Comments are left out. */
export function tokenize(source: string, language: Language): Token[] {
  const { blank, string, word } = LEXICON[language];
  const tokens: Token[] = [];
  let at = 0;
  let startsLine = true;
  const match = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    return pattern.exec(source)?.[0];
  };
  while (at < source.length) {
    const skipped = match(blank);
    if (skipped) {
      startsLine ||= skipped.includes('\n') && !skipped.startsWith('\\');
      at += skipped.length;
      continue;
    }
    const literal = match(string) ?? (language === 'js' && awaitsValue(tokens.at(-1)) ? match(REGEX_LITERAL) : null);
    const name = literal ? null : match(word);
    const raw = literal ?? name ?? match(MARK) ?? source.charAt(at);
    const kind = literal ? 'string' : name ? 'word' : 'mark';
    tokens.push({ kind, text: literal ? requote(raw) : raw, start: at, end: at + raw.length, startsLine });
    at += raw.length;
    startsLine = false;
  }
  return language === 'js' ? tokens.filter((_, index) => !isLayout(tokens, index)) : tokens;
}

/** What formatters add and drop: the bar before a union's first member, and the semicolon before `else`. */
function isLayout(tokens: Token[], index: number): boolean {
  const [previous, text, next] = [-1, 0, 1].map((offset) => tokens[index + offset]?.text);
  return (text === '|' && /^([=:<(,]|as)$/.test(previous ?? '')) || (text === ';' && next === 'else');
}

function awaitsValue(previous: Token | undefined): boolean {
  return !previous || /^([(,=:[!?{;]|=>|&&|\|\||return)$/.test(previous.text);
}

function requote(literal: string): string {
  const content = /^("""|'''|["'`])([\s\S]*)\1$/.exec(literal)?.[2] ?? literal;
  const plain = literal.startsWith('`')
    ? content.replace(/\$\{[^}]*\}/g, (code) => code.replaceAll("'", '"'))
    : content;
  return `"${plain.replace(/\\(["'])/g, '$1').replaceAll('\r\n', '\n')}"`;
}
