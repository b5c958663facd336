import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { plural } from '../../../state/model/text.ts';
import { type DiffFile, diffFiles } from '../../diff-files.ts';

/** A lock file or a generated one must not freeze the page. */
const LINES_AT_ONCE = 500;
const FILES_OPEN = 20;

export function Diff({ diff }: { diff: string }): VNode {
  const files = useMemo(() => diffFiles(diff), [diff]);
  return (
    <div class="diff">
      {files.map((file, index) => (
        <File key={file.path} file={file} startsOpen={index < FILES_OPEN} />
      ))}
    </div>
  );
}

function File({ file: { path, lines }, startsOpen }: { file: DiffFile; startsOpen: boolean }): VNode {
  const [open, setOpen] = useState(startsOpen);
  const [shown, setShown] = useState(LINES_AT_ONCE);
  const count = (kind: string): number => lines.filter((line) => line.kind === kind).length;
  return (
    <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <b>{path}</b> <span class="good">+{count('added')}</span> <span class="bad">−{count('removed')}</span>
      </summary>
      <pre>
        {lines.slice(0, open ? shown : 0).map(({ kind, number, text }, index) => (
          <span key={index} class={kind} data-number={number ?? ''}>
            {text}
          </span>
        ))}
      </pre>
      {lines.length > shown && (
        <button type="button" class="subtle" onClick={() => setShown(shown * 4)}>
          Show more ({plural(lines.length - shown, 'line')} left)
        </button>
      )}
    </details>
  );
}
