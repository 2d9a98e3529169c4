/** Speaks to one registry, or to a static copy of one. It follows no address that a card gives. */
import { exchange, isTimeout } from "../../adapters/http/exchange.ts";
import * as z from "zod";
import { readConfig } from "../../base/config.ts";
import { delay } from "../../base/time/delay.ts";
import { type ErrorCode, reasonOf, RoteError } from "../../base/errors.ts";
import type { Home } from "../../base/home.ts";
import { isJsonText } from "../../base/json.ts";
import { assertShape } from "../../base/schema.ts";
import { decodeUtf8, readLimited } from "../../base/streams.ts";
import { clip, oneLine } from "../../base/text.ts";
import { type Bytes, MEDIA_TYPE, PACKED_MIB } from "../package/archive.ts";
import {
  CARD,
  type Coordinates,
  LISTING,
  type Listing,
  type PackageCard,
  type PackageKind,
  PROTOCOL,
  referenceOf,
  type Visibility,
} from "../protocol.ts";
import { tokenFor } from "./logins.ts";

const ATTEMPTS = 4;
const LONGEST_WAIT_SECONDS = 15;
const CODES: Record<number, ErrorCode> = {
  400: "invalid_package",
  401: "credential_rejected",
  403: "credential_rejected",
  409: "already_exists",
  413: "invalid_package",
};

interface RequestOptions {
  method?: string;
  body?: Bytes;
}

export class RegistryClient {
  readonly #token: string | undefined;

  private constructor(
    readonly url: string,
    token: string | undefined,
    private readonly seconds: number,
  ) {
    this.#token = token;
  }

  /** `login` takes the place of the token that the home has for it. */
  static async open(home: Home, url: string, login?: { token?: string }): Promise<RegistryClient> {
    const token = login ? login.token : await tokenFor(home, url);
    return new RegistryClient(url, token, (await readConfig(home)).request_timeout);
  }

  get isAnonymous(): boolean {
    return this.#token === undefined;
  }

  uriOf(coordinates: Coordinates): string {
    return `${this.url}/${referenceOf(coordinates)}`;
  }

  async requireProtocol(): Promise<void> {
    await this.#json(".well-known/rote", z.object({ protocol: z.literal(PROTOCOL) }));
  }

  whoami(): Promise<{ owner: string; read_only: boolean }> {
    return this.#json("whoami", z.object({ owner: z.string(), read_only: z.boolean() }));
  }

  /** A static copy gives all that it has, whatever is asked. */
  async index(query: string, kind: PackageKind): Promise<Listing[]> {
    const asked = new URLSearchParams({ kind, ...query && { q: query } });
    const index = z.object({ entries: z.array(LISTING) });
    const { entries } = await this.#json(`index.json?${asked}`, index);
    return entries.filter((entry): entry is Listing => entry.kind === kind);
  }

  card(coordinates: Coordinates): Promise<PackageCard> {
    return this.#json(`${referenceOf(coordinates)}.json`, CARD);
  }

  archive(coordinates: Coordinates): Promise<Bytes> {
    return this.#ask(`${referenceOf(coordinates)}.tgz`);
  }

  push(coordinates: Coordinates, body: Bytes, visibility?: Visibility): Promise<PackageCard> {
    const path = `${referenceOf(coordinates)}.tgz${visibility ? `?visibility=${visibility}` : ""}`;
    return this.#json(path, CARD, { method: "PUT", body });
  }

  setYanked(coordinates: Coordinates, yanked: boolean): Promise<PackageCard> {
    const method = yanked ? "PUT" : "DELETE";
    return this.#json(`${referenceOf(coordinates)}/yank`, CARD, { method });
  }

  async #json<Shape>(
    path: string,
    schema: z.ZodType<Shape, Shape>,
    options?: RequestOptions,
  ): Promise<Shape> {
    const text = decodeUtf8(await this.#ask(path, options));
    try {
      if (text === undefined) throw new Error("it is not UTF-8 text");
      if (!isJsonText(text)) throw new Error("it is not JSON");
      const answer: unknown = JSON.parse(text);
      assertShape(schema, answer);
      return answer;
    } catch (error) {
      const message = `${this.url}/${path} is no answer of a registry: ${reasonOf(error)}`;
      throw new RoteError("registry_failed", message);
    }
  }

  /** Every request can be repeated, a push too, so one that is told to wait does so. */
  async #ask(path: string, { method = "GET", body }: RequestOptions = {}): Promise<Bytes> {
    const headers = new Headers(body && { "content-type": MEDIA_TYPE });
    const credential = this.#token === undefined
      ? undefined
      : { auth: { kind: "bearer" }, secret: this.#token } as const;
    for (let attempt = 1;; attempt++) {
      const signal = AbortSignal.timeout(this.seconds * 1000);
      const request = { method, url: new URL(`${this.url}/${path}`), headers, body };
      const [response, bytes] = await exchange(request, { credential, signal })
        .then(async (answer) => [answer, await readLimited(answer.body, PACKED_MIB)] as const)
        .catch((error) => {
          const reason = isTimeout(error) ? `no answer within ${this.seconds} s` : reasonOf(error);
          throw new RoteError("registry_failed", `cannot read ${this.url}/${path}: ${reason}`);
        });
      if (response.ok) return bytes;
      const wait = Number(response.headers.get("retry-after") ?? NaN);
      const mayWait = [429, 503].includes(response.status) && wait <= LONGEST_WAIT_SECONDS;
      if (!mayWait || attempt === ATTEMPTS) {
        throw this.#failure(response.status, { path, method, bytes, wait });
      }
      await delay(1000 * (wait + Math.random()));
    }
  }

  #failure(
    status: number,
    { path, method, bytes, wait }: { path: string; method: string; bytes: Bytes; wait: number },
  ): RoteError {
    const login = `rote registry login ${this.url} < TOKEN_FILE`;
    // A bucket that serves a static copy answers 403 for a missing file.
    if (status === 404 || (status === 403 && method === "GET")) {
      const subject = path.replace(/(\.json|\.tgz|\/yank)(\?.*)?$/, "");
      const unyanked = subject.includes("@") ? "" : ", and that is not yanked";
      const message = `${this.url} has no ${subject} that you may see${unyanked}`;
      return new RoteError("not_found", message, {
        hint: this.isAnonymous ? `if it is private: ${login}` : undefined,
      });
    }
    const text = new TextDecoder().decode(bytes);
    const said = isJsonText(text) ? JSON.parse(text)?.error?.message : undefined;
    const reason = typeof said === "string" ? clip(oneLine(said), 400) : `HTTP ${status}`;
    const code = status === 401 && this.isAnonymous
      ? "credential_missing"
      : CODES[status] ?? "registry_failed";
    const later = wait > 0 ? `try again in ${wait} s` : undefined;
    const message = `${this.url} refused: ${reason.replaceAll(this.#token ?? "\0", "…")}`;
    return new RoteError(code, message, { hint: status === 401 || status === 403 ? login : later });
  }
}
