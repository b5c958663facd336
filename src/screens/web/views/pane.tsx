import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { PaneFrame, PaneInfo } from '../../../machine/protocol.ts';
import { findTask } from '../../../state/model/project.ts';
import { useApp } from '../app-context.ts';
import { useVisible } from '../hooks.ts';
import { lookOfLane } from '../looks.ts';
import { Screen } from '../terminal/screen.ts';
import { Elapsed, StatusIcon, TaskLink } from './parts.tsx';

const TILE_ROWS = 10;
const FULL_ROWS = 30;
/** Keys that a phone's keyboard lacks. */
const SPARE_KEYS = { Esc: '\x1b', Tab: '\t', '↑': '\x1b[A', '↓': '\x1b[B', Enter: '\r', 'Ctrl+C': '\x03' };

/** A worker's terminal, or a shell. A `tile` shows only the last lines, and links to the full terminal. */
export function Pane({ pane, tile = false }: { pane: PaneInfo; tile?: boolean }): VNode {
  const { connection, viewer, online, sendCommand, showError } = useApp();
  const box = useRef<HTMLDivElement>(null);
  const screen = useRef<Screen | null>(null);
  const [frame, setFrame] = useState<PaneFrame | null>(null);
  const [top, setTop] = useState<number | null>(null);
  const [wantsKeyboard, setWantsKeyboard] = useState(false);
  const visible = useVisible();
  const mayType = viewer.scope === 'control' && pane.live && online && !tile;
  const reader = pane.kind === 'shell' ? 'shell' : 'worker';
  const typing = wantsKeyboard && mayType;
  const type = (input: string): void => connection.watches.type(pane.id, input, showError);

  useLayoutEffect(() => {
    if (box.current) screen.current = new Screen(box.current, tile ? TILE_ROWS : FULL_ROWS, type);
    return () => screen.current?.dispose();
  }, []);
  // A hidden tab stops watching the pane, which also releases its keyboard.
  useLayoutEffect(() => (visible ? () => connection.watches.unwatch(pane.id) : undefined), [visible]);
  useLayoutEffect(() => {
    const onFrame = (next: PaneFrame): void => {
      screen.current?.show(next);
      if (!tile) setFrame(next);
    };
    if (visible) connection.watches.watch(pane.id, { top, typing, onFrame });
  }, [visible, top, typing]);
  useLayoutEffect(() => {
    screen.current?.setTyping(typing);
    if (!typing) setWantsKeyboard(false);
  }, [typing]);

  const scroll = (lines: number): void => {
    if (!frame) return;
    const next = Math.max(frame.oldest, (top ?? frame.tail) + lines);
    setTop(next >= frame.tail ? null : next);
  };
  const onWheel = (event: WheelEvent): void => {
    const back = event.deltaY < 0;
    if (!frame || Math.abs(event.deltaY) <= Math.abs(event.deltaX) || (back ? frame.top <= frame.oldest : top === null))
      return;
    event.preventDefault();
    scroll(back ? -3 : 3);
  };
  const onKey = (event: KeyboardEvent): void => {
    if (!event.ctrlKey || event.key !== '\\') return;
    event.stopPropagation();
    setWantsKeyboard(false);
  };
  const toggleTyping = (): void => {
    setTop(null);
    setWantsKeyboard(!typing);
  };

  return (
    <section
      class={`pane ${typing ? 'typing' : ''}`}
      aria-label={`Terminal ${pane.id}`}
      onKeyDownCapture={onKey}
      onFocusOut={({ currentTarget, relatedTarget }) => {
        if (!(relatedTarget instanceof Node && currentTarget.contains(relatedTarget))) setWantsKeyboard(false);
      }}
    >
      <header>
        <Caption pane={pane} linked={tile} />
        {frame && frame.top > frame.oldest && <PaneButton onPress={() => scroll(2 - FULL_ROWS)}>Earlier</PaneButton>}
        {top !== null && <PaneButton onPress={() => scroll(FULL_ROWS - 2)}>Later</PaneButton>}
        {top !== null && <PaneButton onPress={() => setTop(null)}>Follow</PaneButton>}
        {pane.kind === 'shell' && online && (
          <PaneButton toggle onPress={() => sendCommand({ type: 'pane.close', pane: pane.id })}>
            Close
          </PaneButton>
        )}
        {mayType && (
          <PaneButton toggle onPress={toggleTyping}>
            {typing ? 'Stop typing' : 'Type'}
          </PaneButton>
        )}
      </header>
      {/* Shown even when not typing, so that nothing moves under a click. */}
      {mayType && (
        <fieldset class="keys" disabled={!typing}>
          {Object.entries(SPARE_KEYS).map(([name, bytes]) => (
            <PaneButton
              key={name}
              onPress={() => type(frame?.modes.application_cursor ? bytes.replace('[', 'O') : bytes)}
            >
              {name}
            </PaneButton>
          ))}
          <span class="desktop">
            {typing ? `Keys go to the ${reader}. Ctrl+\\ takes them back.` : `Press Type to write to the ${reader}.`}
          </span>
        </fieldset>
      )}
      <div class="screen" ref={box} onWheelCapture={onWheel} />
    </section>
  );
}

interface PaneButtonProps {
  /** For a toggle, a double click counts once. Other buttons repeat, as keys do. */
  toggle?: boolean;
  onPress(): void;
  children: ComponentChildren;
}

/** A button that does not take the focus from the terminal. */
function PaneButton({ toggle, onPress, children }: PaneButtonProps): VNode {
  return (
    <button
      type="button"
      class={toggle ? 'toggle' : ''}
      data-repeats={toggle ? undefined : true}
      onMouseDown={(event) => event.preventDefault()}
      onClick={onPress}
    >
      {children}
    </button>
  );
}

function Caption({ pane, linked }: { pane: PaneInfo; linked: boolean }): VNode {
  const { view } = useApp();
  const lane = view.run?.lanes.find((each) => each.pane === pane.id);
  const task = pane.task_id === null ? undefined : findTask(view.project, pane.task_id);
  const name = pane.kind === 'checks' ? 'Final checks' : pane.id;
  return (
    <>
      {lane && <StatusIcon look={lookOfLane(lane)} />}
      <h3>{task && linked ? <TaskLink task={task} tab="terminal" /> : name}</h3>
      <span class="facts">
        {lane && (
          <>
            {lane.worker} · attempt {lane.attempt} · <Elapsed since={lane.started_at} />
          </>
        )}
      </span>
    </>
  );
}
