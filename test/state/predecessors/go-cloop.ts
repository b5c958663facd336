import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import sqlite from 'node-sqlite3-wasm';
import { scratchDir } from '../../support/scratch.ts';

export const API_KEY = 'made-up-key-0123456789';

export const GO_CONFIG = `provider: anthropic
anthropic: {api_key: ${API_KEY}, model: large, base_url: "", top_p: 0.5}
hooks: {post_task: make test, pre_task: "curl -H 'Authorization: Bearer abcdefghijk' localhost"}
notify: {slack_webhook: "https://chat.example/hook/abcdef"}
max_parallel: 100
step_timeout: 10m0s
budget: {daily_usd_limit: 2.5, monthly_usd: 0}
`;

/** Writes a `state.db` into the folder as a killed Go cloop leaves it: the last task and the step are only in its log. */
export function writeDatabase(dir: string) {
  const path = join(scratchDir(), 'state.db');
  const database = new sqlite.Database(path);
  database.exec(`
    PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE metadata (key TEXT PRIMARY KEY, value TEXT);
    CREATE TABLE plan_tasks (id INTEGER PRIMARY KEY, title, priority, status, depends_on, tags, deadline, newer_column);
    CREATE TABLE steps (step INTEGER PRIMARY KEY, task, output, exit_code, duration, time, input_tokens, output_tokens);
    CREATE TABLE costs (task_id, input_tokens, output_tokens, estimated_usd);
    INSERT INTO metadata VALUES ('goal', 'Count the bees'), ('status', 'running'), ('skip_clarify', '1'), ('max_steps', '0'),
      ('default_max_minutes', '20'), ('updated_at', '2026-05-01T10:00:00.123456789+02:00'), ('config_yaml', 'max_parallel: 3');
    INSERT INTO plan_tasks VALUES (1, 'Find hives', 1, 'done', 'null', '["field"]', NULL, 0);
    PRAGMA wal_checkpoint(TRUNCATE);
    INSERT INTO plan_tasks VALUES (4, 'Weigh hives', 2, 'in_progress', '[1]', 'null', '2026-06-01T23:59:59Z', 0);
    INSERT INTO steps VALUES (0, 'Task 1: Find hives', 'Used ${API_KEY}', 0, '1m42s', '2026-05-01T09:00:00.5+02:00', 100, 20);
    INSERT INTO costs VALUES (1, 100, 20, 0.25);`);
  mkdirSync(dir, { recursive: true });
  for (const part of ['', '-wal']) copyFileSync(path + part, join(dir, `state.db${part}`));
  database.close();
}
