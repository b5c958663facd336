/** Input that is nearly right reaches further into a parser than noise does, so all of it starts from a sound sample. */
import fc from 'fast-check';

const TOKENS = [
  ...' \t\n\r\0\x1b\uFEFF\u2028\ud83d字"\'`\\*_#-+.,:;|?!&%=<>()[]{}/019aA',
  ...['---\n', '```', '- ', '- [x] ', '## ', '<!--', '-->', '&a ', '*a', '<<: ', '{"', '\x1b[', '\x1b]', '1e999'],
];
const ODD_VALUES = [null, true, 0, -1, 1.5, 1e21, '', ' ', '1', 'constructor', '__proto__', [], [null], [[]], {}, [{}]];

/** Pieces are cut out, repeated, or replaced by what has a meaning in some format. */
function spliced(sample: string) {
  const position = fc.noBias(fc.nat(sample.length));
  const piece = fc.oneof(
    fc.constantFrom('', ...TOKENS),
    fc.tuple(position, fc.nat(40)).map(([from, length]) => sample.slice(from, from + length)),
  );
  return fc
    .array(fc.tuple(position, fc.constantFrom(0, 0, 1, 5, 30, sample.length), piece), { minLength: 1, maxLength: 4 })
    .map((edits) => edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), sample));
}

/** Still JSON on every line that was, but with values missing or of another kind. */
function retyped(sample: string) {
  const edit = fc.tuple(fc.noBias(fc.nat()), fc.oneof(fc.constantFrom(undefined, ...ODD_VALUES), fc.jsonValue()));
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) => {
    const rows = sample.split('\n').map((line) => (/^[[{]/.test(line) ? JSON.parse(line) : line));
    const places = rows.flatMap(placesIn);
    for (const [index, value] of edits) {
      const [parent, key] = places[index % places.length];
      parent[key] = value;
    }
    return rows.map((row) => (typeof row === 'string' ? row : JSON.stringify(row))).join('\n');
  });
}

function placesIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]);
}

export function damaged(samples: string[]) {
  return fc.oneof(
    ...samples.flatMap((sample) => [spliced(sample), ...(/^\[?\{"/.test(sample) ? [retyped(sample)] : [])]),
  );
}

/** Long enough that a pattern which backtracks over it outlasts any patience, while one that does not takes milliseconds. */
const LONG = 150_000;

export function stretch([before, unit, after]: string[]) {
  return before + unit.repeat(LONG / unit.length) + after;
}

/** Where in a sample to put a long run, and of what. It is kept in parts so that a failure is short enough to print. */
export function stretched(samples: string[]) {
  return fc
    .tuple(fc.constantFrom(...samples), fc.noBias(fc.nat()), fc.constantFrom(...TOKENS))
    .map(([sample, at, unit]) => [sample.slice(0, at % sample.length), unit, sample.slice(at % sample.length)]);
}
