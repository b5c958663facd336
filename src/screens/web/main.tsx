import './shims/no-eval.ts';
import { render } from 'preact';
import { guardClicks } from './clicks.ts';
import { Connection } from './connection.ts';
import { App } from './views/app.tsx';

guardClicks();
render(<App connection={new Connection()} />, document.body);
