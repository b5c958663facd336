import { config } from 'zod';

// zod tries eval as its first schema is made, which the content security policy reports as a violation.
config({ jitless: true });
