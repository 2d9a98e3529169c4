/** A run's record on a worker: what its work here reads, and what it has made and not yet sent on. */
import type { Json } from "../../../../runtime/base/json.ts";
import type { RunLog } from "../../../../runtime/engine/runs/record.ts";
import type { ResponseNote, RunNote } from "../../../../runtime/engine/runs/store.ts";
import { type InlineResponse, type NodeResult, renumbered } from "../node_result.ts";

export class SessionRecord implements RunLog {
  readonly id: string;
  readonly startedAt: Date;
  readonly clock: Date;
  readonly #responses = new Map<number, InlineResponse>();
  readonly #unsent = new Set<number>();
  #last = 0;
  #tokens = 0;
  #unsentExtras = { notes: [] as RunNote[], tokens: 0 };

  constructor(id: string, { startedAt, clock }: Pick<RunLog, "startedAt" | "clock">) {
    this.id = id;
    this.startedAt = startedAt;
    this.clock = clock;
  }

  /** The workflow keeps the events. */
  append(): void {}

  note(note: RunNote): void {
    this.#unsentExtras.notes.push(note);
  }

  spend(tokens: number): number {
    this.#unsentExtras.tokens += tokens;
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

  http(response: number): ResponseNote["http"] {
    return this.#responses.get(response)!.note.http;
  }

  /** A response can have come here twice: by itself, and with the others of its loop. */
  writes(): ResponseNote[] {
    const notes = [...this.#responses.values()].map(({ note }) => note).filter(({ write }) =>
      write
    );
    return [...new Map(notes.map((note) => [note.node, note])).values()];
  }

  payload(response: number): string {
    return this.#responses.get(response)!.payload;
  }

  /** Takes in what a resumed run had, under the numbers that it had. It comes before any work. */
  restore(responses: [number, InlineResponse][], tokens: number): void {
    for (const [number, response] of responses) {
      this.#responses.set(number, response);
      this.#last = Math.max(this.#last, number);
    }
    this.#tokens = tokens;
  }

  /** Takes in another node's result, and gives its handle. */
  unpack({ handle, responses }: NodeResult): Json {
    return renumbered(handle!, (position) => {
      const { note, payload } = responses[position - 1]!;
      this.#responses.set(++this.#last, { note, payload });
      return this.#last;
    });
  }

  /** Takes out the responses of the work at a path, and adds the others that its handle points to. */
  pack(path: string, handle?: Json): NodeResult {
    const responses: InlineResponse[] = [];
    const positions = new Map<number, number>();
    for (const number of this.#unsentAt(path)) {
      positions.set(number, responses.push({ ...this.#responses.get(number)!, isOwn: true }));
      this.#responses.delete(number);
    }
    const positionOf = (number: number) =>
      positions.get(number) ?? responses.push(this.#responses.get(number)!);
    const result = {
      ...this.#unsentExtras,
      responses,
      handle: handle && renumbered(handle, positionOf),
    };
    this.#unsentExtras = { notes: [], tokens: 0 };
    return result;
  }

  /** Drops the responses of a node that was only expanded again, since the client has them. */
  forgetWorkAt(path: string): void {
    this.#unsentAt(path);
  }

  #unsentAt(path: string): number[] {
    const numbers = [...this.#unsent].filter((number) => {
      const { node } = this.#responses.get(number)!.note;
      return node === path || node.startsWith(`${path}/@flow/`);
    });
    for (const number of numbers) this.#unsent.delete(number);
    return numbers;
  }
}
