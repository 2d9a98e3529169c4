/** Keeps what is too long for Temporal's history in a folder that clients and workers all reach. */
import { createHash } from "node:crypto";
import type { Payload, PayloadCodec } from "@temporalio/common";
import { reasonOf, RoteError } from "../../../runtime/base/errors.ts";
import { writeAtomically } from "../../../runtime/base/home.ts";
import type { PayloadRef } from "./messages.ts";

export const LONGEST_PAYLOAD = 128 * 1024;
const MARK = "rote-shared";
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

export class SharedFolder implements PayloadCodec {
  readonly root: string;

  constructor(root: string) {
    this.root = root;
  }

  wrap(text: string, room: number): PayloadRef {
    const bytes = encoder.encode(text);
    return bytes.length <= room ? { text } : { sha256: this.#put(bytes) };
  }

  unwrap(ref: PayloadRef): string {
    return "text" in ref ? ref.text : decoder.decode(this.#get(ref.sha256));
  }

  /** Many short results can still make a long message. */
  encode(payloads: Payload[]): Promise<Payload[]> {
    return Promise.try(() =>
      payloads.map((payload) =>
        (payload.data?.length ?? 0) <= LONGEST_PAYLOAD ? payload : {
          metadata: { ...payload.metadata, [MARK]: encoder.encode("sha256") },
          data: encoder.encode(JSON.stringify(this.#put(payload.data!))),
        }
      )
    );
  }

  decode(payloads: Payload[]): Promise<Payload[]> {
    return Promise.try(() =>
      payloads.map((payload) => {
        const { [MARK]: mark, ...metadata } = payload.metadata ?? {};
        if (!mark) return payload;
        return { metadata, data: this.#get(JSON.parse(decoder.decode(payload.data!))) };
      })
    );
  }

  #put(bytes: Uint8Array): string {
    const name = hashOf(bytes);
    const path = this.#pathOf(name);
    try {
      // Workers may be several users, so those who can enter the folder can read all in it.
      Deno.mkdirSync(this.root, { recursive: true, mode: 0o700 });
      writeAtomically(path, (draft) => Deno.writeFileSync(draft, bytes, { mode: 0o644 }));
      return name;
    } catch (error) {
      throw this.#failure(`cannot write to the shared folder: ${reasonOf(error)}`);
    }
  }

  #get(name: string): Uint8Array {
    try {
      const bytes = Deno.readFileSync(this.#pathOf(name));
      if (hashOf(bytes) === name) return bytes;
      throw new Error(`${name} was altered`);
    } catch (error) {
      throw this.#failure(`cannot read from the shared folder: ${reasonOf(error)}`);
    }
  }

  #pathOf(name: string): string {
    if (/^[0-9a-f]{64}$/.test(name)) return `${this.root}/${name}`;
    throw new Error("its name is no SHA-256");
  }

  #failure(message: string): RoteError {
    return new RoteError("store_failed", message, {
      hint: "give clients and workers one folder, with --shared or the setting temporal_shared",
    });
  }
}

function hashOf(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}
