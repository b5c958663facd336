/**
 * xterm.js styles itself with style elements and style attributes, and the content security policy forbids both.
 * So a style element that our script makes gets the page's nonce, and a span sets its style through the CSSOM.
 * xterm.js's own `documentOverride` would be tidier, but its scrollbar and its rows do not honour it.
 */
const nonce = document.querySelector<HTMLScriptElement>('script[nonce]')?.nonce ?? '';
const create = document.createElement.bind(document);

document.createElement = ((tag: string, options?: ElementCreationOptions): HTMLElement => {
  const element = create(tag, options);
  if (tag === 'style') element.nonce = nonce;
  if (tag === 'span') element.setAttribute = setAttribute;
  return element;
}) as typeof document.createElement;

function setAttribute(this: HTMLElement, name: string, value: string): void {
  if (name === 'style') this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
}
