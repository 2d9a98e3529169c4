/** Passes TCP connections on to a loopback server, and can drop them as a network would. */
export class Relay {
  /** How many it has taken. */
  connections = 0;
  #open = new Set();
  #listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });

  constructor(serverUrl) {
    const { protocol, port } = new URL(serverUrl);
    this.url = `${protocol}//127.0.0.1:${this.#listener.addr.port}`;
    this.done = (async () => {
      for await (const client of this.#listener) this.#pass(client, Number(port));
    })();
  }

  drop() {
    for (const connection of this.#open) Promise.try(() => connection.close()).catch(() => {});
    this.#open.clear();
  }

  async #pass(client, port) {
    this.connections++;
    const server = await Deno.connect({ hostname: "127.0.0.1", port });
    this.#open.add(client).add(server);
    await Promise.allSettled([
      client.readable.pipeTo(server.writable),
      server.readable.pipeTo(client.writable),
    ]);
  }

  [Symbol.asyncDispose]() {
    this.#listener.close();
    this.drop();
    return this.done;
  }
}

/** Has the server act on the next request that fits, and the relay drop before it answers. */
export function dropAfter(web, relay, fits) {
  const { answer } = web;
  web.answer = async (request) => {
    const reply = await answer(request);
    if (!fits(request)) return reply;
    web.answer = answer;
    relay.drop();
    return reply;
  };
}
