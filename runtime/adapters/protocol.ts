/** What a protocol must do to stand behind an adapter: describe its API, and send one call. */
import type { Home } from "../base/home.ts";
import type { Json, JsonObject } from "../base/json.ts";
import type { Schema } from "../contracts/schema.ts";
import type { OperationParameter, OperationShape, Serialization } from "../contracts/shape.ts";
import type { HttpHead } from "../query/http.ts";
import type { Redactor } from "../vault/redaction.ts";
import type { Settings } from "./adapter.ts";
import type { Auth } from "./auth.ts";
import type { SpecDocument } from "./source.ts";

export type LoadDocument = (location: string) => Promise<SpecDocument>;

export interface Protocol {
  /**
   * Whether calls run a program of this machine's. Then no package may install such an adapter, and
   * a run on workers stays on one of them. For MCP it depends on the adapter's address.
   */
  runsLocally: boolean | "may";
  /** Reads a spec into operations. `load` fetches the further documents that it refers to. */
  describe(spec: SpecDocument, load: LoadDocument): Promise<Description>;
  /** Builds a call without sending it, and throws if its arguments cannot be expressed. */
  request(call: ValidatedCall, connection: AdapterConnection): Promise<Outgoing>;
  /** Asks a running service for its spec, which must be the same text while the API is the same. */
  introspect?(address: string, connection: AdapterConnection): Promise<string>;
  /** Ends whatever was kept alive for the connection's session. */
  hangUp?(connection: AdapterConnection): Promise<void>;
}

/** What the gateway gives a protocol for one adapter. */
export interface AdapterConnection {
  home: Home;
  adapter: string;
  settings: Settings;
  /** Calls with the same session share a server's state: those of one workspace, or of one run. */
  session: string;
  /** The longest wait for an answer. */
  seconds: number;
  /**
   * The adapter's credential, if it has one for this origin, renewed if it is the `rejected` one.
   * Calls are handed theirs by `send`.
   */
  credential(origin: string, rejected?: string): Promise<Credential | undefined>;
  /** A secret that the settings or the spec name for a process. Throws if the vault lacks it. */
  secret(name: string): Promise<string>;
  /** An address and the settings, with the keys that are sealed in them. */
  unseal(address: string): Promise<{ address: string; settings: Settings }>;
  /** A local file that an argument names. Throws if the caller may not read it. */
  readFile(path: string): Promise<Uint8Array<ArrayBuffer>>;
  /** For whatever is stored or shown without passing through a call. */
  redactor: Redactor;
  warn(message: string): void;
}

export interface Operation extends OperationShape {
  name: string;
  summary: string;
  description: string;
  tags: string[];
  deprecated: boolean;
  /** Known to change nothing. */
  readOnly: boolean;
  /** The spec says that it works without a credential. */
  anonymous: boolean;
  /** Its own base URL, where that is not the API's. */
  server?: string;
  /** Why it cannot be called, if its part of the spec is broken. */
  fault?: string;
  /** Offered by the protocol and not by this API, so it is neither counted nor searched. */
  auxiliary?: boolean;
  /** What else the protocol needs to make the call. It is no part of the fingerprint. */
  binding?: Json;
}

export interface Description {
  title: string;
  version: string;
  /** Where calls go: a URL, or `process:` and a command line for what runs on this machine. */
  baseUrl: string | null;
  auth: string;
  operations: Operation[];
  /** What `$ref` keys stand for. */
  schemas: Map<string, Schema>;
  warnings: string[];
  /** What the spec says of its OAuth server. */
  oauth?: OAuthEndpoints;
}

export interface OAuthEndpoints {
  issuer?: string;
  authorizationUrl?: string;
  deviceUrl?: string;
  tokenUrl?: string;
  scopes?: string[];
}

/** How a request body is written. */
export interface BodyFormat {
  mediaType: string;
  encoding?: Record<string, Serialization>;
  /** The fields of a form that are files. */
  files: string[];
}

/** One call, with arguments that have passed validation. */
export interface ValidatedCall {
  operation: string;
  baseUrl: string;
  method: string;
  path: string;
  parameters: { parameter: OperationParameter; value: Json }[];
  body?: BodyFormat & { value: Json };
  /** The media types that a successful answer may have. */
  accepts: string[];
  /** Only such a call may be sent again when its answer is lost. */
  readOnly: boolean;
  binding?: Json;
}

export interface Outgoing {
  /** Where it goes, which decides whether a credential may go along. Null for a local process. */
  origin: string | null;
  /** What would be sent, for a person to read. The gateway passes a credential that is masked. */
  preview(credential?: Credential): RequestPreview;
  /** A call that got no answer is a reply with a problem. It rejects only if nothing was sent. */
  send(credential?: Credential): Promise<Reply>;
}

export interface RequestPreview extends JsonObject {
  /** One line, such as "GET https://example.com/a?b=1". A process adds its folder, as `cwd`. */
  request: string;
}

export interface Credential {
  auth: Auth;
  secret: string;
}

export interface Reply {
  body: { json: string } | { bytes: Uint8Array; mediaType: string };
  /** Set if the call failed. It follows the words "failed with". */
  problem?: string;
  /** It had no body, although its status promises one. Its payload is null. */
  isEmpty?: boolean;
  /** It is plain text, although the spec promises JSON. */
  isUnexpectedText?: boolean;
  /** The server did not accept the caller's credential, or wanted one. */
  unauthorized?: boolean;
  /** The request may have arrived, and nothing says what became of it. */
  uncertain?: boolean;
  /**
   * Set if asking again later may help, with the wait that the server asked for. A request that
   * was `turnedAway`, as by HTTP 429, did nothing, so even a write can go again.
   */
  retry?: { afterMs?: number; turnedAway?: boolean };
  /** Set where the protocol itself links pages: the request for the next one, or null after the last. */
  next?: Outgoing | null;
  /** There is no link to a next page, but one to a last page that lies ahead. */
  hasLaterPages?: boolean;
  /** How many items all pages have, where the protocol says so beside the payload. */
  total?: number;
  /** For `$http`. The headers are not yet redacted. */
  head?: HttpHead;
  /** For paging. The headers have no cookie, and are not redacted. */
  http?: { status: number; headers: Record<string, string>; isEmpty: boolean };
  /** Builds the request for a URL that the payload gives as its next page. */
  follow?(url: string): Outgoing;
}
