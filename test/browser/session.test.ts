import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { caller, dashboard } from '../support/dashboard.ts';
import { planned, task } from '../support/project.ts';
import { browse } from './support.ts';

/** Stands for a worker's dev server, and keeps the headers that it is sent. */
async function devServer() {
  const received = [];
  const server = createServer((request, response) => {
    received.push(request.headers);
    response.setHeader('Content-Type', 'text/html').end('<p>A dev server</p>');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { received, address: `http://127.0.0.1:${server.address().port}/` };
}

test('what a server on another port receives neither reads nor controls the project', async () => {
  const project = planned([task(1)]);
  const [{ origin, address }, other] = [await dashboard(project), await devServer()];
  const { page, sees } = await browse(origin);
  await page.goto(address);
  await sees('Task 1', '.tasks');

  await page.evaluate((url) => location.assign(url), other.address);
  await sees('A dev server');
  expect(await page.evaluate(() => [localStorage.length, sessionStorage.length, document.referrer])).toEqual([
    0,
    0,
    '',
  ]);
  const { host: _, ...headers } = other.received[0];
  expect(headers.cookie).toContain('cloop-session');
  const replay = caller(origin, { ...headers, origin });
  expect((await replay.call('/api/status')).status).toBe(401);
  expect((await replay.send({ type: 'task.skip', task_id: 1 })).status).toBe(401);
  expect(project.tasks()[0].status).toBe('pending');

  await page.goBack();
  await sees('Task 1', '.tasks');
});

test('a session outlasts a reload, a used key and an old address, and opens new tabs', async () => {
  const { origin, address } = await dashboard(planned([task(1)]));
  const { page, faults, follow, sees } = await browse(origin);
  await page.goto(address);
  await sees('Task 1', '.tasks');
  expect(page.url()).toBe(`${origin}/`);
  await page.reload();
  await sees('Task 1', '.tasks');
  for (const url of [origin, address, `${origin}/#session=old`]) {
    const tab = await page.context().newPage();
    await tab.goto(url);
    await tab.locator('.tasks').getByText('Task 1').waitFor();
    await tab.close();
  }

  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await follow('Sign in again');
  await sees('Open the newest address');
  expect(faults).toEqual([]);
});
