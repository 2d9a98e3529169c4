/** A loopback server that keeps its requests. `answer` gives a Response, or a value to send as JSON. */
export class Web {
  requests = [];
  #server;

  /** With a `cert` and a `key` it speaks TLS, and HTTP/2. */
  constructor(answer = () => ({}), tls) {
    this.answer = answer;
    const options = { hostname: "127.0.0.1", port: 0, onListen() {}, ...tls };
    this.#server = Deno.serve(options, async (raw) => {
      const { pathname, search, searchParams } = new URL(raw.url);
      const bytes = await raw.bytes();
      const request = {
        method: raw.method,
        path: pathname,
        search,
        query: Object.fromEntries(searchParams),
        headers: new Headers(raw.headers),
        bytes,
        body: new TextDecoder().decode(bytes),
      };
      this.requests.push(request);
      const reply = await this.answer(request);
      return reply instanceof Response ? reply : Response.json(reply);
    });
    this.url = `${tls ? "https" : "http"}://127.0.0.1:${this.#server.addr.port}`;
  }

  [Symbol.asyncDispose]() {
    return this.#server.shutdown();
  }
}

export function jsonText(text, status = 200) {
  return new Response(text, { status, headers: { "content-type": "application/json" } });
}

export function parameter(name, place = "path", schema = { type: "string" }, more = {}) {
  return { name, in: place, required: place === "path", schema, ...more };
}

export function operation(operationId, parameters = [], more = {}) {
  return { operationId, parameters, responses: { 200: { description: "ok" } }, ...more };
}

export function jsonBody(schema, mediaType = "application/json") {
  return { requestBody: { required: true, content: { [mediaType]: { schema } } } };
}

export function openapi(paths, more = {}) {
  return { openapi: "3.0.3", info: { title: "Test", version: "1" }, paths, ...more };
}

/** A stateful API: customers have orders, notes can be added, and /special gives prepared answers. */
export class Shop extends Web {
  token = "tok-3f9a1c77e2b84d05";
  notes = [];
  special = {};
  orders = { ada: ["a1", "a2"], bo: ["b1", "b2", "b3"], cy: [] };
  specAnswer = () => this.spec;
  spec = openapi({
    "/orders": {
      get: operation("listOrders", [
        parameter("customer", "query", { type: "string" }, {
          required: true,
          description: "Whose orders",
        }),
        parameter("state", "query", { type: "string", enum: ["open", "closed"] }),
        { ...parameter("limit", "query", { type: "integer" }), description: "At most 1000" },
      ], { summary: "List the orders of a customer" }),
    },
    "/orders/{id}": { get: operation("getOrder", [parameter("id")], { summary: "Get one order" }) },
    "/notes": {
      get: operation("listNotes", [], { summary: "List notes" }),
      post: operation("addNote", [], {
        summary: "Add a note",
        ...jsonBody({
          type: "object",
          required: ["text"],
          properties: { text: { type: "string" }, extra: {} },
        }),
      }),
    },
    "/special/{name}": { get: operation("special", [parameter("name")]) },
  });

  constructor(tls) {
    super((request) => this.#route(request), tls);
    this.specUrl = `${this.url}/openapi.json`;
  }

  get calls() {
    return this.requests.filter(({ path }) => path !== "/openapi.json");
  }

  #route(request) {
    const { path, method, query, headers, body } = request;
    if (path === "/openapi.json") return this.specAnswer(request);
    if (headers.get("authorization") !== `Bearer ${this.token}`) {
      return jsonText('{"message":"who?"}', 401);
    }
    const last = decodeURIComponent(path.split("/").at(-1));
    if (path.startsWith("/special/")) return this.special[last](request);
    if (method === "POST") return { count: this.notes.push(JSON.parse(body).text) };
    if (path === "/notes") return this.notes;
    if (path !== "/orders") return { id: last, label: `label of ${last}` };
    const ids = this.orders[query.customer];
    return ids
      ? { items: ids.map((id) => ({ id })) }
      : jsonText('{"message":"no such customer"}', 404);
  }
}
