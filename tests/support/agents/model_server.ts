import { stringifyJson } from "../../../runtime/base/json.ts";
import { checkPairs, Malformed, WIRES } from "./model_wires.ts";
import { Web } from "../servers.ts";

export const PROTOCOLS = Object.keys(WIRES);
const USAGE = { input: 10, output: 5, cache_read: 0, cache_write: 0 };

/** Server-sent events, each named by its `type` if it has one. */
export function eventText(events) {
  return [...events].map((event) =>
    (event.type ? `event: ${event.type}\n` : "") +
    `data: ${typeof event === "string" ? event : stringifyJson(event)}\n\n`
  ).join("");
}

export function eventStream(body) {
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

/**
 * A loopback model provider that speaks all four protocols.
 *
 * `answer` gets `{protocol, model, system, tools, messages, raw, headers}`, with one message for each
 * tool result. It gives, or promises, a Response or `{text?, calls?: [{name, input}], stop?: "length",
 * usage?}`. An input that is a string is sent as it is, in place of JSON. Store `key` in the vault
 * under the name `credential`; with `key: null` the server wants none.
 */
export class ModelServer {
  /** Those that reached `answer`. */
  requests = [];
  /** Why each of the others was refused. */
  refusals = [];
  #web = new Web((request) => this.#serve(request));
  #turns = 0;

  constructor(answer = () => ({ text: "done" }), options = {}) {
    const { key = "sk-mock-7c1e94b0a35d62f8", credential = "mock" } = options;
    Object.assign(this, { answer, key, credential, url: this.#web.url });
  }

  /** The entry for `providers` in config.yaml. */
  provider(protocol = "openai-chat") {
    const entry = { base_url: this.url + WIRES[protocol].prefix, protocol };
    return this.key === null ? entry : { ...entry, credential: this.credential };
  }

  /** The events that an answer is sent as. */
  events({ protocol, raw }, { text = "", calls = [], stop, usage }) {
    const id = ++this.#turns;
    return [...WIRES[protocol].events({
      id: String(id),
      text,
      calls: calls.map(({ name, input = {} }, index) => ({
        id: `call_${id}_${index}`,
        name,
        input,
        json: typeof input === "string" ? input : stringifyJson(input),
      })),
      isCut: stop === "length",
      usage: { ...USAGE, ...usage },
    }, raw)];
  }

  async #serve({ path, headers, body }) {
    const protocol = PROTOCOLS.find((name) => WIRES[name].path.test(path));
    const wire = WIRES[protocol ?? "openai-chat"];
    if (!protocol) return this.#refuse(wire, 404, `nothing is at ${path}`);
    if (this.key !== null && wire.key(headers) !== this.key) {
      const refusal = this.#refuse(wire, 401, `incorrect API key: ${wire.key(headers)}`);
      return wire.wrongKey?.() ?? refusal;
    }
    const raw = JSON.parse(body);
    let request;
    try {
      request = { protocol, ...wire.read(raw, path), raw, headers };
      checkPairs(request.messages);
    } catch (error) {
      if (error instanceof Malformed) return this.#refuse(wire, 400, error.message);
      throw error;
    }
    this.requests.push(request);
    const answer = await this.answer(request);
    if (answer instanceof Response) return answer;
    return eventStream(eventText(this.events(request, answer)));
  }

  #refuse(wire, status, message) {
    this.refusals.push(message);
    return Response.json(wire.error(status, message), { status });
  }

  [Symbol.asyncDispose]() {
    return this.#web[Symbol.asyncDispose]();
  }
}
