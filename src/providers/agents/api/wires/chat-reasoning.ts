/** Collects the reasoning fields of OpenAI-compatible servers. Several reject the next request if these are missing. */
import * as z from 'zod';

export const fields = z.record(z.string(), z.unknown());
export type Fields = z.infer<typeof fields>;

export const reasoningSchema = z.object({
  /** The thinking as text, under either name. */
  reasoning: z.string().optional().catch(undefined),
  reasoning_content: z.string().optional().catch(undefined),
  /** OpenRouter's signed or encrypted blocks. */
  reasoning_details: z.array(fields).optional().catch(undefined),
  /** Gemini's thought signature. A tool call can have one of its own. */
  extra_content: fields.optional().catch(undefined),
});
export type Reasoning = z.infer<typeof reasoningSchema>;

/** Appends a chunk's reasoning to `whole`. Fields that the server never sent stay absent. */
export function addReasoning(whole: Reasoning, piece: Reasoning): void {
  for (const name of ['reasoning', 'reasoning_content'] as const) {
    if (piece[name] !== undefined) whole[name] = (whole[name] ?? '') + piece[name];
  }
  if (piece.extra_content) whole.extra_content = merged(whole.extra_content, piece.extra_content);
  if (piece.reasoning_details) {
    whole.reasoning_details ??= [];
    for (const detail of piece.reasoning_details) addDetail(whole.reasoning_details, detail);
  }
}

/** Deep-merges two objects. Values in `later` win. */
export function merged(earlier: Fields | undefined, later: Fields): Fields {
  const entries = Object.entries(later).map(([name, value]) => {
    const [before, after] = [earlier?.[name], value].map((each) => fields.safeParse(each).data);
    return [name, before && after ? merged(before, after) : value];
  });
  return { ...earlier, ...Object.fromEntries(entries) };
}

/** Joins the chunks of a text block, since its signature covers the whole. Encrypted blocks arrive complete. */
function addDetail(details: Fields[], piece: Fields): void {
  const last = details.at(-1);
  const name = piece.type === 'reasoning.text' ? 'text' : piece.type === 'reasoning.summary' ? 'summary' : null;
  const differs = (key: string): boolean => Boolean(last?.[key] && piece[key] && last[key] !== piece[key]);
  if (!last || !name || last.type !== piece.type || last.index !== piece.index || ['id', 'signature'].some(differs)) {
    details.push({ ...piece });
    return;
  }
  const text = `${last[name] ?? ''}${piece[name] ?? ''}`;
  for (const [key, value] of Object.entries(piece)) last[key] ||= value;
  last[name] = text;
}
