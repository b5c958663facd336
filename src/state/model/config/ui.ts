import * as z from 'zod';

const text = z.string().default('');
const address = z
  .union([z.literal(''), z.url({ protocol: /^https?$/ })], { error: 'expected an http(s) address' })
  .default('');
const emails = z.array(z.string().regex(/^[^\s@*]+@[^\s@*]+$/, 'expected one whole email address')).default([]);

/** Which keys need each other is decided when the dashboard starts, since they may come from different files. */
const oidcSchema = z.object({
  enabled: z.boolean().default(false),
  issuer: address,
  client_id: text,
  client_secret: text,
  client_secret_env: z.string().min(1).default('CLOOP_OIDC_CLIENT_SECRET'),
  redirect_url: address,
  scopes: z.array(z.string().min(1)).default([]),
  admin_emails: emails,
  viewer_emails: emails,
  session_ttl_hours: z.number().positive().max(8760).default(24),
  cookie_secure: z
    .union([z.boolean(), z.enum(['auto', 'always', 'never'])], { error: 'expected auto, always or never' })
    .default('auto'),
});
export type OidcConfig = z.infer<typeof oidcSchema>;

export const uiSchema = z
  .object({
    tls: z.object({ cert_file: text, key_file: text }).prefault({}),
    oidc: oidcSchema.prefault({}),
  })
  .prefault({});
export type UiConfig = z.infer<typeof uiSchema>;
