import { listSome, oneLine, plainText, trimMiddle } from '../../state/model/common/text.ts';
import type { JournalEvent } from '../../state/model/run/journal.ts';
import type { Claim, WorkerEnding } from '../ports.ts';
import { endForRefusal, paused } from '../run/endings.ts';
import { willPass } from '../run/outages.ts';
import { type GateResult, PASS } from './result.ts';

const LONGEST_SUMMARY = 4000;

export interface ClaimResult {
  outcome: Extract<JournalEvent, { type: 'step.ended' }>['outcome'];
  result: GateResult;
  summary: string;
  warnings: string[];
}

export interface Circumstances {
  /** True if the attempt changed no file. */
  idle: boolean;
  /** Which time limit ended it, if any. */
  timeout: string | null;
  output: string;
}

/** Reads the claim from the last line of a final message, and from nowhere else. */
export function readClaim(message: string, idle: boolean): Claim {
  const lines = message
    .trim()
    .replace(/\n[ \t]*```$/, '')
    .trimEnd()
    .split('\n');
  const last = (lines.at(-1) ?? '').replace(/^[\s*`]+|(?<![\s*`])[\s*`]+$/g, '');
  const above = lines.slice(0, -1).join('\n').trim();
  const [, word, rest = ''] = /^TASK_(DONE|FAILED|QUESTION)\b[\s*`:.,—–-]*(.*)/.exec(last) ?? [];
  const all = [above, rest].filter(Boolean).join('\n');
  if (word === 'DONE') return { kind: 'done', summary: all };
  if (word === 'FAILED') return { kind: 'failed', summary: all };
  if (word === 'QUESTION')
    return rest
      ? { kind: 'question', question: rest, ...(above && { context: above }) }
      : { kind: 'question', question: above || 'The worker has a question, but did not say what.' };
  if (idle && /[?？]["')\]]*$/.test(last)) return { kind: 'question', question: message.trim() };
  return { kind: 'done', summary: message.trim() };
}

/** Gate 1. A worker's claim can fail a task or put it on hold, but a claim of success only leads to the next gate. */
export function checkClaim(
  ending: WorkerEnding,
  { idle, timeout, output }: Circumstances,
  redact: (text: string) => string,
): ClaimResult {
  const clean = (text: string): string => trimMiddle(redact(plainText(text)).trim(), LONGEST_SUMMARY);
  const resultOf = (outcome: ClaimResult['outcome'], result: GateResult, summary = ''): ClaimResult => ({
    outcome,
    result,
    summary,
    warnings: [],
  });
  const failure = (reason: string): ClaimResult =>
    resultOf('failed', { kind: 'setback', setback: { reason, output: clean(output) } });
  const resultOfClaim = (claim: Claim): ClaimResult => {
    if (claim.kind === 'question') {
      const context = claim.context && clean(claim.context);
      return resultOf('question', { kind: 'ask', question: { topic: 'worker', text: clean(claim.question), context } });
    }
    if (claim.kind === 'done') return resultOf('claimed', PASS, clean(claim.summary));
    return failure(`The worker failed: ${oneLine(clean(claim.summary), 1000) || 'it gave no reason.'}`);
  };

  switch (ending.kind) {
    case 'claim':
      return resultOfClaim(ending.claim);
    case 'message': {
      const claimResult = resultOfClaim(readClaim(plainText(ending.text), idle));
      if (ending.denied_tools.length === 0) return claimResult;
      const denial = `was denied permission to use ${listSome([...new Set(ending.denied_tools)])}`;
      const fix = "Set worker.permissions to auto or full in .cloop/config.yaml, and check the worker's own deny rules";
      if (!idle) return { ...claimResult, warnings: [`The worker ${denial}. ${fix}.`] };
      const message = `Blocked on permission: the worker ${denial}, and changed nothing. ${fix}. Then: cloop run`;
      return resultOf('refused', { kind: 'halt', end: { kind: 'needs_user', message } });
    }
    case 'crashed':
      return failure(`The worker broke off: ${oneLine(clean(ending.message), 1000)}`);
    case 'refused': {
      const refusal = { ...ending.refusal, message: clean(ending.refusal.message) };
      return resultOf(
        'refused',
        willPass(refusal) ? { kind: 'defer' } : { kind: 'halt', end: endForRefusal(refusal, 'worker') },
      );
    }
    case 'stopped':
      if (timeout) return resultOf('timed_out', { kind: 'timeout', setback: { reason: timeout } });
      return resultOf('stopped', { kind: 'halt', end: paused('The worker was stopped') });
  }
}
