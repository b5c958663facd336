import './shims/no-eval.ts';
import { render } from 'preact';
import { Link } from './link.ts';
import { App } from './views/app.tsx';

render(<App link={new Link()} />, document.body);
