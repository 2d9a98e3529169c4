/** A loopback server that passes requests on to good ones, until it is given a way to fail. */
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

const JSON_TYPE = { "content-type": "application/json" };

export const FAILURES = {
  hangs() {},
  resets: (_request, response) => response.socket.resetAndDestroy(),
  "stops halfway"(_request, response) {
    response.writeHead(200, { ...JSON_TYPE, "content-length": 100 });
    response.write("12", () => response.socket.destroy());
  },
  drips(_request, response) {
    response.writeHead(200, JSON_TYPE);
    const timer = setInterval(() => response.write(" "), 50);
    response.on("close", () => clearInterval(timer));
  },
  "redirects for ever": ({ url }, response) => response.writeHead(307, { location: url }).end(),
  "answers with HTML": (_request, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end("<html>Sign in</html>"),
  "answers with bad UTF-8": (_request, response, good) =>
    // Read leniently, this is the good answer with one character changed.
    response.writeHead(200, JSON_TYPE).end(good.with(good.lastIndexOf(0x22) - 1, 0xff)),
};

export class BadFront {
  /** One of `FAILURES`, or nothing. */
  failure;

  /** A request for /NAME/PATH goes to that path of `servers[NAME]`. */
  static async start(servers) {
    const front = new BadFront();
    front.server = createServer(async (request, response) => {
      const [, name, path] = /^\/(\w+)(.*)/.exec(request.url);
      const { method, headers } = request;
      const body = await buffer(request).catch(() => undefined);
      if (!body) return; // The client has given up already.
      const answer = await fetch(servers[name].url + path, {
        method,
        headers,
        body: body.length > 0 ? body : undefined,
      });
      const good = await answer.bytes();
      if (front.failure) return front.failure(request, response, good);
      response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(good);
    }).listen(0, "127.0.0.1");
    await once(front.server, "listening");
    front.url = `http://127.0.0.1:${front.server.address().port}`;
    return front;
  }

  async [Symbol.asyncDispose]() {
    this.server.close();
    this.server.closeAllConnections();
    await once(this.server, "close");
  }
}
