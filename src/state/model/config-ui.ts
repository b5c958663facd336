import * as z from 'zod';

export const uiSchema = z.object({}).prefault({});
