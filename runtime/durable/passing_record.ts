/** A run's record on a worker: what its work here reads, and what it has made and not yet sent on. */
import type { Json } from "../base/json.ts";
import type { RunLog } from "../engine/runs/record.ts";
import type { ResponseNote, RunNote } from "../engine/runs/store.ts";
import { type Cargo, type Carried, renumbered } from "./cargo.ts";

export class PassingRecord implements RunLog {
  readonly id: string;
  readonly startedAt: Date;
  readonly #responses = new Map<number, Carried>();
  readonly #unsent = new Set<number>();
  #last = 0;
  #tokens = 0;
  #news = { notes: [] as RunNote[], tokens: 0 };

  constructor(id: string, startedAt: Date) {
    this.id = id;
    this.startedAt = startedAt;
  }

  /** The workflow keeps the events. */
  append(): void {}

  note(note: RunNote): void {
    this.#news.notes.push(note);
  }

  spend(tokens: number): number {
    this.#news.tokens += tokens;
    return this.#tokens += tokens;
  }

  addResponse(note: ResponseNote, payload: string, number = ++this.#last): number {
    this.#responses.set(number, { note, payload });
    this.#unsent.add(number);
    return number;
  }

  /** The workflow's history is what lasts. */
  async sync(): Promise<void> {}

  warning(response: number): string | undefined {
    return this.#responses.get(response)?.note.warning;
  }

  payload(response: number): string {
    return this.#responses.get(response)!.payload;
  }

  /** Takes in what a resumed run had, under the numbers that it had. It comes before any work. */
  restore(responses: [number, Carried][], tokens: number): void {
    for (const [number, carried] of responses) {
      this.#responses.set(number, carried);
      this.#last = Math.max(this.#last, number);
    }
    this.#tokens = tokens;
  }

  /** Takes in another node's cargo, and gives its handle. */
  unload({ handle, responses }: Cargo): Json {
    return renumbered(handle!, (place) => {
      const { note, payload } = responses[place - 1]!;
      this.#responses.set(++this.#last, { note, payload });
      return this.#last;
    });
  }

  /** Gives up what the work at a path has made, with all else that its handle points to. */
  load(path: string, handle?: Json): Cargo {
    const responses: Carried[] = [];
    const places = new Map<number, number>();
    for (const number of this.#unsentAt(path)) {
      places.set(number, responses.push({ ...this.#responses.get(number)!, isOwn: true }));
      this.#responses.delete(number);
    }
    const placeOf = (number: number) =>
      places.get(number) ?? responses.push(this.#responses.get(number)!);
    const cargo = { ...this.#news, responses, handle: handle && renumbered(handle, placeOf) };
    this.#news = { notes: [], tokens: 0 };
    return cargo;
  }

  /** For work that is done again only to reach the same place. */
  forgetWorkAt(path: string): void {
    this.#unsentAt(path);
  }

  #unsentAt(path: string): number[] {
    const numbers = [...this.#unsent].filter((number) => {
      const { node } = this.#responses.get(number)!.note;
      return node === path || node?.startsWith(`${path}/@flow/`);
    });
    for (const number of numbers) this.#unsent.delete(number);
    return numbers;
  }
}
