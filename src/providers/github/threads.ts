/** Review threads. Only the GraphQL API says which of them are resolved. */
import * as z from 'zod';

export const THREADS_QUERY = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 50, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes {
          isResolved isOutdated path line originalLine
          comments(first: 100) { nodes { url body viewerDidAuthor authorAssociation author { login } } }
        }
      }
    }
  }
}`;

const commentSchema = z.object({
  url: z.string(),
  body: z.string(),
  viewerDidAuthor: z.boolean(),
  authorAssociation: z.string(),
  /** Null once the account is deleted. */
  author: z.object({ login: z.string() }).nullable(),
});

const threadSchema = z.object({
  isResolved: z.boolean(),
  isOutdated: z.boolean(),
  path: z.string(),
  line: z.number().nullable(),
  originalLine: z.number().nullable(),
  comments: z.object({ nodes: z.array(commentSchema) }).transform(({ nodes }) => nodes),
});
export type Thread = z.infer<typeof threadSchema>;

const pageSchema = z.object({
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  nodes: z.array(threadSchema),
});

export const threadPageSchema = z
  .object({ data: z.object({ repository: z.object({ pullRequest: z.object({ reviewThreads: pageSchema }) }) }) })
  .transform(({ data }) => data.repository.pullRequest.reviewThreads);
