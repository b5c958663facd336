/** Changes values in a YAML file that a person also edits. Its comments, order and spelling stay. */
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Pair,
  parseDocument,
  type Tags,
  visit,
  YAMLMap,
} from 'yaml';

export interface Edit {
  path: readonly string[];
  /** Null removes the key. */
  value: unknown;
}

/** Whether a key as the file has it is the one at the end of `path`. */
export type SameKey = (written: string, path: readonly string[]) => boolean;

const EXACT: SameKey = (written, path) => written === path.at(-1);

/** A document that writes its numbers back as they were typed: `01234` is not `1234`, and a long id is not rounded. */
export function parseForEditing(text: string): Document {
  const asTyped = (tags: Tags): Tags =>
    tags.map((tag) => {
      if (typeof tag === 'string' || tag.collection || !tag.stringify || !/:(int|float)$/.test(tag.tag)) return tag;
      const { stringify } = tag;
      return { ...tag, stringify: (node, ...rest) => node.source ?? stringify(node, ...rest) };
    });
  return parseDocument(text, { merge: true, uniqueKeys: false, customTags: asTyped });
}

/** `text` must be valid YAML. */
export function editYaml(text: string, edits: readonly Edit[], same: SameKey = EXACT): string {
  const document = parseForEditing(text);
  const root = mapFrom(document, document.contents);
  document.contents = root;
  for (const edit of edits) apply({ document, same, ...edit }, root, 0);
  // An emptied file should not become `{}`, under which no line can be added.
  if (root.items.length > 0) return document.toString({ lineWidth: 0, flowCollectionPadding: false });
  const comments = joined(document.commentBefore, root.commentBefore, root.comment, document.comment);
  return comments ? `${comments.replace(/^/gm, '#')}\n` : '';
}

function apply(edit: Edit & { document: Document; same: SameKey }, map: YAMLMap, depth: number): void {
  const { document, same, path, value } = edit;
  const found = map.items.find(({ key }) =>
    same((isScalar(key) && key.source) || String(key), path.slice(0, depth + 1)),
  );
  if (!found && value === null) return;
  const pair: Pair = found ?? document.createPair(path[depth], null);
  if (!found) map.items.push(pair);

  if (depth < path.length - 1) {
    const inner = mapFrom(document, pair.value);
    pair.value = inner;
    apply(edit, inner, depth + 1);
    if (inner.items.length === 0) remove(map, pair);
  } else if (value === null) {
    remove(map, pair);
  } else {
    pair.value = replacing(pair.value, document.createNode(value));
  }
}

/** An alias becomes a copy, so that what it names does not change with it. */
function mapFrom(document: Document, node: unknown): YAMLMap {
  if (isMap(node)) return node;
  const copy = isAlias(node) ? node.resolve(document)?.clone() : null;
  if (!isMap(copy)) return replacing(node, new YAMLMap());
  visit(copy, {
    Value(_, each) {
      each.anchor = undefined;
    },
  });
  return replacing(node, copy);
}

function replacing<Next>(old: unknown, next: Next): Next {
  if (!isNode(old) || !isNode(next)) return next;
  if (isSeq(next)) next.flow = !isSeq(old) || old.flow;
  const inner = isSeq(old) ? old.items.flatMap(commentsOf) : [];
  const anchor = isAlias(old) ? undefined : old.anchor;
  return Object.assign(next, { anchor, comment: old.comment, commentBefore: joined(old.commentBefore, ...inner) });
}

/** The comments around it may be about more than this key, so they move to what follows. */
function remove(map: YAMLMap, pair: Pair): void {
  const at = map.items.indexOf(pair);
  map.items.splice(at, 1);
  const comments = [pair.key, pair.value].flatMap(commentsOf);
  const next = map.items[at]?.key;
  if (isScalar(next)) next.commentBefore = joined(...comments, next.commentBefore);
  else map.comment = joined(...comments, map.comment);
}

function commentsOf(node: unknown): (string | null | undefined)[] {
  return isNode(node) ? [node.commentBefore, node.comment] : [];
}

function joined(...comments: (string | null | undefined)[]): string | undefined {
  return comments.filter(Boolean).join('\n') || undefined;
}
