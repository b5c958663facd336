/** Reads JUnit XML. The cases are counted here, since the totals that tools write are often wrong. */
import { resolve } from 'node:path';
import * as z from 'zod';
import type { TestResult } from '../../../state/model/proof/test-results.ts';
import type { Run } from './types.ts';

/** An element without attributes or children is parsed as its text. */
const element = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess((value) => (typeof value === 'string' ? { '#text': value } : value), z.object(shape));
const text = z.string().optional();
const problems = z.array(element({ '@message': text, '@type': text, '#text': text })).optional();
const caseSchema = element({
  '@name': text,
  '@classname': text,
  '@file': text,
  '@status': text,
  failure: problems,
  error: problems,
  skipped: problems,
});
const children = z.array(z.unknown()).optional();
const suiteSchema = element({
  '@name': text,
  '@file': text,
  testsuites: children,
  testsuite: children,
  testcase: z.array(caseSchema).optional(),
});

interface Case {
  test: z.infer<typeof caseSchema>;
  suites: string[];
  file: string | undefined;
}

async function casesOf(xml: string): Promise<Case[]> {
  const { XMLParser } = await import('fast-xml-parser');
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    parseTagValue: false,
    // Entities are decoded below: the parser would also expand those that a document defines, and limits their number.
    processEntities: false,
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
    attributeValueProcessor: (_name, value) => decode(value),
    tagValueProcessor: (_name, value) => decode(value),
  });
  const root = suiteSchema.parse(parser.parse(xml, true));
  if (!root.testsuites && !root.testsuite) throw new Error('This XML holds no test suite');
  const walk = (suite: z.infer<typeof suiteSchema>, suites: string[], file: string | undefined): Case[] => [
    ...(suite.testcase ?? []).map((test) => ({ test, suites, file: test['@file'] ?? file })),
    ...(suite.testsuites ?? []).flatMap((each) => walk(suiteSchema.parse(each), suites, file)),
    ...(suite.testsuite ?? []).flatMap((each) => {
      const inner = suiteSchema.parse(each);
      return walk(inner, [...suites, inner['@name'] ?? ''], inner['@file'] ?? file);
    }),
  ];
  return walk(root, [], undefined);
}

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

function decode(value: string): string {
  return value.replace(/&(amp|lt|gt|quot|apos);|&#(\d{1,6}|x[\da-fA-F]{1,5});/g, (_all, name, code) =>
    name ? (ENTITIES[name] ?? '') : String.fromCodePoint(Number(`0${code}`)),
  );
}

function outcomeOf(test: Case['test']): Pick<TestResult, 'status' | 'message'> {
  const problem = test.failure?.[0] ?? test.error?.[0];
  if (test.skipped && !problem) return { status: 'skipped' };
  if (!problem) return { status: /^(skipped|disabled|notrun)$/.test(test['@status'] ?? '') ? 'skipped' : 'passed' };
  const { '@type': type, '@message': summary, '#text': body } = problem;
  const message = summary || body || '';
  return { status: 'failed', message: type && !message.includes(type) ? `${type}: ${message}` : message };
}

/** Throws if it is not JUnit XML. */
export async function parseJunit(xml: string): Promise<TestResult[]> {
  return (await casesOf(xml)).map(({ test, suites, file }) => {
    const { '@name': name = '', '@classname': owner } = test;
    // Some tools give every case the same class, and tell them apart by their suites.
    const place = file ?? owner ?? '';
    const titles = suites.filter((title) => title && title !== place && !name.startsWith(title));
    const classes = file && owner && !titles.includes(owner) && owner !== file ? [owner] : [];
    return { file: place, name: [...titles, ...classes, name].join(' > '), ...outcomeOf(test) };
  });
}

/** Gives pytest's own XML the names that its hook would have given. */
export async function parsePytestXml(xml: string, cwd: string): Promise<Omit<Run, 'group'>> {
  const tests = (await casesOf(xml)).flatMap(({ test, file = '' }): TestResult[] => {
    const { '@name': name, '@classname': owner = '', error: [error] = [] } = test;
    const path = file && resolve(cwd, file);
    if (error?.['@message'] === 'collection failure') {
      const message = [...(error['#text'] ?? '').matchAll(/^E +(.*)/gm)].map(([, line]) => line).join('\n');
      return [{ file: path, name: '', status: 'broken', message }];
    }
    if (!name) return [];
    const classes = owner.slice(file.replace(/\.py$/, '').length + 1).split('.');
    return [{ file: path, name: [...classes, name].filter(Boolean).join(' > '), ...outcomeOf(test) }];
  });
  return { tests, stopped: tests.some(({ status }) => status === 'broken') };
}
