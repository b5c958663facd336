import './shims/no-eval.ts';
import { render } from 'preact';
import { guardClicks } from './clicks.ts';
import { Link } from './link.ts';
import { App } from './views/app.tsx';

guardClicks();
render(<App link={new Link()} />, document.body);
