/** Formats a notification for Slack, Discord or a custom webhook. */
import { createHmac } from 'node:crypto';
import { oneLine } from '../../state/model/common/text.ts';
import type { AddressKey, NotifyEvent } from '../../state/model/config/notify.ts';
import type { JournalEntry } from '../../state/model/run/journal.ts';

export const NOTIFICATION_FORMAT = 1;

/** Also the body that a custom webhook gets. */
export interface Notification {
  format: typeof NOTIFICATION_FORMAT;
  /** Stays the same across retries. */
  id: string;
  event: NotifyEvent | 'test';
  time: string;
  project: { name: string; goal: string };
  text: string;
  entry: JournalEntry | null;
}

export interface Endpoint {
  key: AddressKey;
  url: string;
  secret: string;
  headers: Record<string, string>;
}

export interface Post {
  url: string;
  headers: Record<string, string>;
  body: string;
}

const HEADINGS = {
  question: 'needs you',
  limit: 'hit a limit',
  failure: 'met a failure',
  end: 'has ended its run',
  test: 'is testing notifications',
};

/** Escaping can double a text's length, and Discord's limit is 2,000 characters. */
const LONGEST_TEXT = 800;
const LONGEST_NAME = 60;

export function postFor(endpoint: Endpoint, notification: Notification): Post {
  const { url, key, secret } = endpoint;
  const json = { 'Content-Type': 'application/json', 'User-Agent': 'cloop' };
  const heading = `cloop in ${oneLine(notification.project.name, LONGEST_NAME)} ${HEADINGS[notification.event]}`;
  const text = oneLine(notification.text, LONGEST_TEXT);
  if (key === 'slack_webhook') return { url, headers: json, body: JSON.stringify(forSlack(heading, text)) };
  if (key === 'discord_webhook') return { url, headers: json, body: JSON.stringify(forDiscord(heading, text)) };

  const body = JSON.stringify(notification);
  const signature = secret && `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
  const ours = { 'X-Cloop-Event': notification.event, ...(signature && { 'X-Hub-Signature-256': signature }) };
  return { url, headers: { ...json, ...endpoint.headers, ...ours }, body };
}

/** Models write these texts, so nothing in them may mention a person or disguise a link. */
function forSlack(heading: string, text: string): object {
  const escaped = (each: string): string => each.replace(/&/g, '&amp;').replace(/</g, '&lt;').replace(/>/g, '&gt;');
  return { text: `*${escaped(heading)}*\n${escaped(text)}`, unfurl_links: false, unfurl_media: false };
}

function forDiscord(heading: string, text: string): object {
  const escaped = (each: string): string => each.replace(/[\\*_~`|<>[\]#]/g, '\\$&');
  return { content: `**${escaped(heading)}**\n${escaped(text)}`, allowed_mentions: { parse: [] } };
}
