import * as z from 'zod';

export const notifySchema = z.object({}).prefault({});
