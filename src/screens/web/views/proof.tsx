import type { VNode } from 'preact';
import { formatDuration, plainText } from '../../../state/model/common/text.ts';
import { passed, type Verdict } from '../../../state/model/plan/check.ts';
import { groundsFor, type Task } from '../../../state/model/plan/task.ts';
import type { CheckRecord } from '../../../state/model/proof/evidence.ts';
import {
  type CaseScore,
  COULD_NOT_RUN,
  FAILED,
  fallsShort,
  isUnsure,
  lowestScore,
  PASSED,
  SCORE_WORDS,
} from '../../../state/model/proof/score.ts';
import type { Attempt } from '../../../state/model/run/journal.ts';
import { OUTCOMES, VERDICTS } from '../../../state/model/views/narrate.ts';
import { decisiveAttempt } from '../../../state/model/views/report.ts';
import { MEANINGS } from '../../words.ts';
import { useApp } from '../app-context.ts';
import { useQuery } from '../hooks.ts';
import { laneOf } from '../looks.ts';
import { Badge, Empty, Section } from './parts.tsx';

const SCOPES: Record<string, string> = {
  task: 'its own check',
  project: 'project check',
  neighbour: "another task's check",
};
const TONES = { passed: 'good', failed: 'bad', could_not_run: 'warning' } as const;
const SCORE_TONES = { [PASSED]: 'good', [FAILED]: 'bad', [COULD_NOT_RUN]: 'warning' } as const;

export function Proof({ task }: { task: Task }): VNode {
  const stamp = [task.status, task.proof, task.steps.length, laneOf(useApp(), task)?.stage].join();
  const { value: attempts, problem } = useQuery({ type: 'task.attempts', task_id: task.id }, stamp);
  if (!attempts) return <Empty>{problem ?? 'Loading…'}</Empty>;
  const evidence = decisiveAttempt(task, attempts)?.evidence;
  const grounds = groundsFor(task);
  const unproven = evidence ? 'Not proven. This is what its last checks found.' : 'Not proven yet.';
  return (
    <>
      <p class="lead">{task.proof ? MEANINGS[task.proof] : unproven}</p>
      {grounds && <p class="prose">{plainText(grounds)}</p>}
      {evidence?.notes.map((note) => (
        <p key={note} class="warning prose">
          {plainText(note)}
        </p>
      ))}
      {evidence?.checks.map((record) => (
        <Check key={record.scope + record.after.command} record={record} />
      ))}
      {evidence?.judges.map((score) => (
        <Score key={score.case_id} score={score} />
      ))}
      {attempts.length > 0 && (
        <Section title="Attempts">
          {attempts.map((attempt) => (
            <AttemptRow key={attempt.step} attempt={attempt} />
          ))}
        </Section>
      )}
    </>
  );
}

function Check({ record: { scope, before, after, flaky, tests_only } }: { record: CheckRecord }): VNode {
  const badge = ({ status }: Verdict, when: string): VNode => (
    <Badge tone={TONES[status]} word={`${VERDICTS[status]} ${when}`} />
  );
  return (
    <details class="record" open={!passed(after)}>
      <summary>
        <code>{plainText(after.command)}</code>
        <span class="verdicts">
          {before && <>{badge(before, 'before')} → </>}
          {badge(after, 'after')}
        </span>
        <small>
          {SCOPES[scope] ?? scope} · {formatDuration(after.duration_ms)} · tree {after.tree.slice(0, 7)}
          {flaky && ' · flaky'}
          {tests_only && ` · its tests ${passed(tests_only) ? 'pass' : 'fail'} without the rest of its change`}
        </small>
      </summary>
      {before && <Output title="Before" text={before.output} />}
      {tests_only && <Output title="With only its tests" text={tests_only.output} />}
      <Output title="After" text={after.output} />
    </details>
  );
}

function Score({ score }: { score: CaseScore }): VNode {
  const { case_id, final_status, metrics, error } = score;
  const unsure = final_status === PASSED && isUnsure(score);
  return (
    <details class="record" open={final_status !== PASSED || unsure}>
      <summary>
        <span>Judge {plainText(case_id)}</span>
        <span class="verdicts">
          {lowestScore({ ...score, metrics: metrics.filter((metric) => !metric.unsure) })?.toFixed(2)}{' '}
          {unsure ? (
            <Badge tone="warning" word="cannot tell" />
          ) : (
            <Badge tone={SCORE_TONES[final_status]} word={SCORE_WORDS[final_status]} />
          )}
        </span>
      </summary>
      {error && <Output title="Why" text={error} />}
      {metrics.map((metric) => (
        <div key={metric.metric_name} class="metric">
          {metric.unsure ? (
            <b class="warning">unsure</b>
          ) : (
            <b class={fallsShort(metric) ? 'bad' : 'good'}>{metric.score.toFixed(2)}</b>
          )}{' '}
          {plainText(metric.metric_name)}{' '}
          <span class="quiet">
            {metric.unsure ? 'its score decides nothing' : `needs ${metric.threshold.toFixed(2)}`}
          </span>
          <p class="prose">{plainText(metric.justification)}</p>
          {metric.findings.map(({ path, line, text }) => (
            <p key={`${path}:${line}`}>
              <code>{plainText(`${path}:${line}`)}</code> {plainText(text)}
            </p>
          ))}
        </div>
      ))}
    </details>
  );
}

function AttemptRow({ attempt: { step, ended, setback, prompt } }: { attempt: Attempt }): VNode {
  const outcome = ended
    ? `${ended.worker} ${OUTCOMES[ended.outcome] ?? ended.outcome} after ${formatDuration(ended.duration_ms)}`
    : 'at work';
  return (
    <details class="record">
      <summary>
        <span>
          Attempt {ended?.attempt} (--step {step}): {outcome}
        </span>
        {setback && <small class="warning">{plainText(setback.reason)}</small>}
      </summary>
      {ended && <Output title="What it said" text={ended.output} />}
      {setback?.output && <Output title="What stopped it" text={setback.output} />}
      <Output title="Prompt" text={prompt} />
    </details>
  );
}

function Output({ title, text }: { title: string; text: string }): VNode {
  return (
    <figure>
      <figcaption>{title}</figcaption>
      <pre>{plainText(text).trimEnd() || '(no output)'}</pre>
    </figure>
  );
}
