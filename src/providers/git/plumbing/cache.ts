/** Caches the latest results of calls whose result never changes. Failures are not cached. */
export class Cache<T> {
  private readonly answers = new Map<string, Promise<T>>();

  constructor(private readonly capacity: number) {}

  get(key: string, compute: () => Promise<T>): Promise<T> {
    const known = this.answers.get(key);
    if (known) return known;
    const answer = compute();
    answer.catch(() => this.answers.delete(key));
    this.answers.set(key, answer);
    const [oldest = key] = this.answers.keys();
    if (this.answers.size > this.capacity) this.answers.delete(oldest);
    return answer;
  }
}
