import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { plural } from '../../../state/model/common/text.ts';
import type { LineComment } from '../../../state/model/plan/remarks.ts';
import { type FileRows, fileRows, nameOf, type Place, piecesOf, placeOf, type Row } from '../diff-rows.ts';
import type { Draft } from '../drafts.ts';

/** Limits on how many lines are drawn at first, so that a lock file or a generated one cannot freeze the page. */
const LINES_AT_ONCE = 500;
const LINES_OPEN = 1500;
const LONGEST_STEP = 3000;
/** The browser lays out only the blocks in view. diff.css sets a block's height from this number. */
const BLOCK_LINES = 100;

type Commenting = Pick<Draft, 'comments' | 'setComments'>;

/** With `draft`, the user can comment on lines. */
export function Diff({ diff, draft }: { diff: string; draft?: Commenting }): VNode {
  const files = useMemo(() => fileRows(diff), [diff]);
  // A new object for each click, so that the user can jump to the same file twice.
  const [jumpTarget, setJumpTarget] = useState<{ path: string } | null>(null);
  const comments = draft?.comments;
  // Memoised, since the page renders again at each event of the run.
  return useMemo(() => {
    const sum = (side: 'added' | 'removed'): number => files.reduce((total, file) => total + file[side], 0);
    let drawn = 0;
    return (
      <div class="diff">
        <nav class="files" aria-label="Files">
          <h3>
            {plural(files.length, 'file')} <Counts added={sum('added')} removed={sum('removed')} />
          </h3>
          <ul>
            {files.map((file) => {
              const written = commentsOn(file, comments).filter(({ text }) => text.trim()).length;
              return (
                <li key={file.path}>
                  <button type="button" onClick={() => setJumpTarget({ path: file.path })}>
                    <span class="path">{file.path}</span>
                    {written > 0 && <span class="accent">{plural(written, 'comment')}</span>}
                    <Counts added={file.added} removed={file.removed} />
                  </button>
                </li>
              );
            })}
          </ul>
        </nav>
        {files.map((file) => {
          const startsOpen = drawn < LINES_OPEN;
          drawn += Math.min(file.rows.length, LINES_AT_ONCE);
          return (
            <File
              key={file.path}
              {...{ file, startsOpen, draft }}
              jumpTarget={jumpTarget?.path === file.path && jumpTarget}
            />
          );
        })}
      </div>
    );
  }, [files, jumpTarget, comments]);
}

function commentsOn({ path, oldPath }: FileRows, comments: LineComment[] = []): LineComment[] {
  return comments.filter((comment) => comment.path === (comment.old ? oldPath : path));
}

function Counts({ added, removed }: Pick<FileRows, 'added' | 'removed'>): VNode {
  return (
    <span class="counts">
      <span class="good">+{added}</span> <span class="bad">−{removed}</span>
    </span>
  );
}

interface FileProps {
  file: FileRows;
  startsOpen: boolean;
  jumpTarget: object | false;
  draft: Commenting | undefined;
}

function File({ file, startsOpen, jumpTarget, draft }: FileProps): VNode {
  const { path, rows, added, removed } = file;
  const comments = new Map(commentsOn(file, draft?.comments).map((comment) => [nameOf(comment), comment]));
  const commentAt = (row: Row): LineComment | undefined => {
    const place = comments.size > 0 && placeOf(file, row);
    return place ? comments.get(nameOf(place)) : undefined;
  };
  const [open, setOpen] = useState(startsOpen || comments.size > 0);
  const [shown, setShown] = useState(() => Math.max(LINES_AT_ONCE, rows.findLastIndex(commentAt) + 1));
  const [focused, setFocused] = useState<Place | null>(null);
  const box = useRef<HTMLDetailsElement>(null);
  useLayoutEffect(() => {
    if (jumpTarget) setOpen(true);
  }, [jumpTarget]);
  // Scroll only once the file is open, since until then the page may be too short.
  const reached = useRef(jumpTarget);
  useLayoutEffect(() => {
    if (!jumpTarget || !open || reached.current === jumpTarget) return;
    reached.current = jumpTarget;
    box.current?.scrollIntoView();
  }, [jumpTarget, open]);

  // The lines are memoised so that typing a comment does not rebuild them. They reach the latest draft through a ref.
  const begin = useRef<(place: Place) => void>(null);
  begin.current = (place) => {
    if (!comments.has(nameOf(place))) draft?.setComments([...draft.comments, { ...place, text: '' }]);
    setFocused({ ...place });
  };
  const lines = useMemo(
    () =>
      rows.slice(0, open ? shown : 0).map((row, index) => {
        const place = draft && placeOf(file, row);
        const onComment = place ? () => begin.current?.(place) : undefined;
        return { row, line: <Line key={index} {...{ row, onComment }} /> };
      }),
    [file, open, shown, Boolean(draft)],
  );
  const withComment = ({ row, line }: { row: Row; line: VNode }): VNode[] => {
    const comment = commentAt(row);
    if (!comment || !draft) return [line];
    const name = nameOf(comment);
    return [
      line,
      <Comment key={name} {...{ comment, draft }} focus={focused && nameOf(focused) === name && focused} />,
    ];
  };

  return (
    <details ref={box} open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <b>{path}</b> <Counts {...{ added, removed }} />
      </summary>
      {Array.from({ length: Math.ceil(lines.length / BLOCK_LINES) }, (_, index) => {
        const block = lines.slice(index * BLOCK_LINES, (index + 1) * BLOCK_LINES);
        return (
          <div key={index} class={block.length === BLOCK_LINES ? 'lines full' : 'lines'}>
            {block.flatMap(withComment)}
          </div>
        );
      })}
      {rows.length > shown && (
        <button type="button" class="subtle" onClick={() => setShown(shown + Math.min(shown * 3, LONGEST_STEP))}>
          Show more ({plural(rows.length - shown, 'line')} left)
        </button>
      )}
    </details>
  );
}

/** The numbers are drawn by the style sheet, which keeps them out of copied text. */
function Line({ row, onComment }: { row: Row; onComment?: () => void }): VNode {
  const numbers = { class: 'numbers', 'data-before': row.before ?? '', 'data-after': row.after ?? '' };
  const label = row.after === null ? `Comment on removed line ${row.before}` : `Comment on line ${row.after}`;
  return (
    <div class={`line ${row.kind}`}>
      {onComment ? (
        <button type="button" {...numbers} aria-label={label} title={label} onClick={onComment} />
      ) : (
        <span {...numbers} />
      )}
      <code>{piecesOf(row).map(({ text, changed }, index) => (changed ? <mark key={index}>{text}</mark> : text))}</code>
    </div>
  );
}

interface CommentProps {
  comment: LineComment;
  draft: Commenting;
  /** Passing a new object focuses the field. */
  focus: object | false | null;
}

function Comment({ comment, draft: { comments, setComments }, focus }: CommentProps): VNode {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (focus) field.current?.focus();
  }, [focus]);
  const replace = (...next: LineComment[]): void =>
    setComments(comments.flatMap((each) => (each === comment ? next : each)));
  return (
    <div class="comment">
      <textarea
        ref={field}
        rows={1}
        aria-label={`Comment on ${nameOf(comment)}`}
        placeholder="What should change here?"
        value={comment.text}
        onInput={({ currentTarget }) => replace({ ...comment, text: currentTarget.value })}
      />
      <button type="button" class="subtle" onClick={() => replace()}>
        Delete
      </button>
    </div>
  );
}
