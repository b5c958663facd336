import { task } from './fixtures.ts';

export const DIFF = `diff --git a/src/server.ts b/src/server.ts
index 1111111..2222222 100644
--- a/src/server.ts
+++ b/src/server.ts
@@ -8,4 +8,5 @@ import { routes } from './routes.ts';
 export function serve(port: number) {
-  const limit = 100;
+  const limit = 10;
+  const bucket = new Bucket(limit);
   return listen(port, routes);
 }
@@ -40,2 +41,2 @@ function refuse(reply) {
-  reply.status(500).send('Too many requests');
+  reply.status(429).send('Too many requests');
 }
diff --git a/src/bucket.ts b/src/bucket.ts
new file mode 100644
index 0000000..3333333
--- /dev/null
+++ b/src/bucket.ts
@@ -0,0 +1,3 @@
+export class Bucket {
+  constructor(private tokens: number) {}
+}
`;

export function approval(fields = {}) {
  const review = {
    evidence: '2 tests fail without it',
    summary: 'Added a token bucket, and used it in the server.',
    caveats: ['The worker warns: it is kept in memory.', 'Judge acceptance has doubts (met): Nothing refills it.'],
    notes: ['It adds no dependency.'],
  };
  const text = 'Task 1 passed its checks and changes 2 files. Land it?';
  return { id: 'q1', topic: 'review', task_id: 1, text, options: [], diff: DIFF, review, status: 'open', ...fields };
}

/** A task with a change that has not landed. */
export function shelved(id: number, fields = {}) {
  return task(id, { change: { base: 'base', tree: 'tree' }, steps: [id], attempts: 1, ...fields });
}

export function entry(name: string, fields = {}) {
  const { needs = [] } = fields;
  const facts = { goal: `The goal of ${name}`, status: 'running', done: 1, total: 4, beside: null };
  return { name, dir: `/code/${name}`, ...facts, needs, needs_you: needs.length, ...fields };
}
