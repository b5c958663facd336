/**
 * Makes a double click count as one action. A button's first click changes the page, so the second lands on whatever
 * has taken its place: the next card's Approve, or Resume where Pause was. Buttons marked `data-repeats` are exempt.
 */
const CONTROL = 'button:not([data-repeats]), a';

export function guardClicks(): void {
  let beganOnControl = false;
  const dropRepeat = (event: MouseEvent): void => {
    // `detail` counts the clicks of one gesture, by the system's own double-click speed.
    if (event.detail <= 1) beganOnControl = isControl(event.target);
    else if (beganOnControl || isControl(event.target)) drop(event);
  };
  window.addEventListener('mousedown', dropRepeat, true);
  window.addEventListener('click', dropRepeat, true);

  // Blur a clicked button, or the next space or Enter would press it again. A keyboard click has `detail` 0.
  window.addEventListener(
    'click',
    ({ detail, target }) => detail > 0 && target instanceof Element && target.closest('button')?.blur(),
    true,
  );
  window.addEventListener(
    'keydown',
    (event) => event.key === 'Enter' && event.repeat && isControl(event.target) && drop(event),
    true,
  );
}

function isControl(target: EventTarget | null): boolean {
  return target instanceof Element && target.closest(CONTROL) !== null;
}

function drop(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}
