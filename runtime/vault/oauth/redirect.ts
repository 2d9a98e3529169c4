/** The loopback address to which the browser brings the server's answer (RFC 8252). */
import { reasonOf, RoteError } from "../../base/errors.ts";
import { withTimeout } from "../../base/time/delay.ts";

const PATH = "/callback";

export class Redirect implements AsyncDisposable {
  readonly uri: string;
  readonly state = crypto.randomUUID();
  readonly #answer = Promise.withResolvers<URLSearchParams>();
  readonly #server: Deno.HttpServer<Deno.NetAddr>;
  readonly #say: (line: string) => void;

  constructor(port: number | undefined, say: (line: string) => void) {
    this.#say = say;
    try {
      const options = { hostname: "127.0.0.1", port: port ?? 0, onListen() {} };
      this.#server = Deno.serve(options, (request) => this.#receive(new URL(request.url)));
    } catch (error) {
      throw new RoteError("usage", `cannot listen on port ${port ?? 0}: ${reasonOf(error)}`, {
        hint: "end the program that uses it, or choose another with --port",
      });
    }
    this.uri = `http://127.0.0.1:${this.#server.addr.port}${PATH}`;
  }

  /** The parameters of the redirect, or nothing if none comes in time. */
  answer(seconds: number): Promise<URLSearchParams | undefined> {
    return withTimeout(this.#answer.promise, seconds * 1000, undefined);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#server.shutdown();
  }

  #receive({ pathname, searchParams }: URL): Response {
    if (pathname !== PATH) return new Response("Not found.\n", { status: 404 });
    // Any page in the browser can send a request here, so a wrong state must not end the sign-in.
    if (searchParams.get("state") !== this.state) {
      this.#say("Ignored a redirect whose state is not that of this sign-in.");
      return new Response("This is not the sign-in that rote is waiting for.\n", { status: 400 });
    }
    this.#answer.resolve(searchParams);
    return new Response("rote has the server's answer. Close this page and see the terminal.\n");
  }
}
