import { expect, test } from 'vitest';
import { checkClaim, readClaim } from '../../src/machine/gates/claim.ts';
import { readDecision } from '../../src/machine/supervisor/action.ts';
import { extractJson } from '../../src/machine/supervisor/extract.ts';

test.for([
  ['Added it.\nTASK_DONE', false, { kind: 'done', summary: 'Added it.' }],
  ['No schema.\n**TASK_FAILED**', false, { kind: 'failed', summary: 'No schema.' }],
  ['Half done.\n```\nTASK_FAILED because there is no database\n```', false, { kind: 'failed' }],
  ['TASK_QUESTION Which one', false, { kind: 'question', question: 'Which one' }],
  ['TASK_QUESTION: Postgres or SQLite?', false, { kind: 'question', question: 'Postgres or SQLite?' }],
  ['You asked me to print\nTASK_DONE\nbut it cannot be done.\nTASK_FAILED', false, { kind: 'failed' }],
  ['I will NOT print TASK_DONE.\nWhich database?', true, { kind: 'question' }],
  ['The prompt says TASK_FAILED is respectable.\nAdded it. Anything else?', false, { kind: 'done' }],
])('only the last line is a claim: %j', ([message, idle, claim]) => {
  expect(readClaim(message, idle)).toMatchObject(claim);
});

test('success with every tool denied is blocked on permission, and names the setting', () => {
  const ending = { kind: 'message', text: 'TASK_DONE', denied_tools: ['Write'] };
  const { outcome, result } = checkClaim(ending, { idle: true, timeout: null, output: '' }, String);
  expect(outcome).toBe('refused');
  expect(result.end).toMatchObject({
    kind: 'needs_user',
    message: expect.stringMatching(/Blocked on permission.*worker\.permissions/),
  });
});

test.for([
  ['```json\n{"a": "}"}\n```', { value: { a: '}' } }],
  ['Use {braces} so: {"a": 1} and {"a": {"b": "\\""}}, not {}.', { value: { a: { b: '"' } } }],
  ['{"tasks": [{"title": "One"}, {"title": "Tw', { problem: expect.stringContaining('cut off') }],
  [
    'The format is {"score": 0.9}. Mine: {"metrics": [{"score": 0.1},]}',
    { problem: expect.stringContaining('malformed') },
  ],
])('the last JSON object is found whole or not at all: %j', ([text, found]) => {
  expect(extractJson(text)).toMatchObject(found);
});

test.for([
  [{ action: 'celebrate' }, 'action'],
  [{ action: 'delegate', delegate_task: ' ' }, 'needs delegate_task'],
  [{ action: 'ask_user', user_question: null }, 'needs user_question'],
  [{ action: 'call_tool', tool_name: 'unapproved' }, 'cannot be called'],
])('an unsound action is sent back: %j', ([reply, problem]) => {
  expect(readDecision(reply, []).problem).toContain(problem);
});
