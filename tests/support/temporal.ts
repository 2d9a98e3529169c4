import { createRequire } from "node:module";
import { atEnd, BIN, Cli, execute, ROOT, scratch } from "./cli.ts";
import { testNeeding } from "./needs.ts";
import { eventually } from "./plays.ts";
import { Shop } from "./servers.ts";

/** Where `rote worker install` puts the SDK. */
export const TEMPORAL_PACKAGE = `${ROOT}/packages/temporal/node_modules`;

export function freePort() {
  using probe = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return probe.addr.port;
}

const ENV = {
  HOME: scratch(),
  TEMPORAL_VERSION_CHECK_DISABLED: "1",
  NO_PROXY: "127.0.0.1",
  // Go otherwise spends much of its time in collecting garbage and in waking threads.
  GOGC: "400",
  GOMAXPROCS: "1",
};

let server;

/** Gives the address of a server that lasts until the tests of this process end. */
async function startServer() {
  const port = freePort();
  const child = new Deno.Command("temporal", {
    args: `server start-dev --headless --ip 127.0.0.1 --port ${port}`.split(" "),
    env: ENV,
    stdout: "piped",
    stderr: "null",
  }).spawn();
  atEnd(() => child.kill("SIGKILL"));
  // It prints its address once it is ready.
  await child.stdout.values({ preventCancel: true }).next();
  child.unref();
  return `127.0.0.1:${port}`;
}

/**
 * A real Temporal server, a shop, and a client that has neither the adapter nor its token. The
 * tests of one process share the server, so no two of them may use the same queue.
 */
export class Fleet {
  shared = scratch();
  shop = new Shop();
  client = this.configured(new Cli());
  #processes = [];

  static async start() {
    const address = await (server ??= startServer());
    return Object.assign(new Fleet(), { address });
  }

  configured(rote, settings = {}) {
    rote.configure(JSON.stringify({ temporal_shared: this.shared, ...settings }));
    return rote;
  }

  /** Temporal's own command line. */
  cli(...args) {
    return execute("temporal", [...args, "--address", this.address], { env: ENV });
  }

  /** A home for a worker, with the shop's adapter and token. */
  home() {
    return this.configured(new Cli()).connect(this.shop);
  }

  /** Starts a worker, and waits until it takes work. */
  async worker(rote, ...flags) {
    const address = flags.includes("--temporal") ? [] : ["--temporal", this.address];
    const worker = this.#spawn(rote, ["worker", ...address, ...flags]);
    await eventually(() => worker.hasEnded || worker.said.includes("working on the queue"));
    if (worker.hasEnded) throw new Error(worker.said);
    return worker;
  }

  /** Starts a run from the client, and does not wait for it. */
  follow(play, ...flags) {
    return this.#spawn(this.client, this.words(play, ...flags));
  }

  #spawn({ env, cwd }, args) {
    const child = new Deno.Command(BIN, { args, env, cwd, stdout: "null", stderr: "piped" })
      .spawn();
    this.#processes.push(child);
    const stop = (signal) => (child.kill(signal), child.status);
    const running = { said: "", hasEnded: false, stop };
    child.stderr.pipeThrough(new TextDecoderStream())
      .pipeTo(new WritableStream({ write: (text) => void (running.said += text) }))
      .then(() => running.hasEnded = true);
    return running;
  }

  words(play, ...more) {
    return ["play", "run", play, ...more, "--temporal", this.address];
  }

  run(play, { exit = 0, flags = [] } = {}) {
    return this.client.reply(this.words(play, ...flags), { exit });
  }

  /** Waits until a run is over, and gives what run show says. */
  async ended(id, rote = this.client) {
    let run;
    await eventually(async () => {
      run = await rote.data("run", "show", id, "--temporal", this.address);
      return run.status !== "running";
    });
    return run;
  }

  /** The history of every workflow, with its payloads as text. */
  async histories() {
    const { Client, Connection } = createRequire(TEMPORAL_PACKAGE)("@temporalio/client");
    const channelArgs = { "grpc.max_receive_message_length": -1 };
    const connection = await Connection.connect({ address: this.address, channelArgs });
    const decoded = (key, value) => key === "data" ? atob(value) : value;
    return Array.fromAsync(
      new Client({ connection }).workflow.list().intoHistories(),
      (found) => JSON.stringify(JSON.parse(JSON.stringify(found), decoded)),
    ).finally(() => connection.close());
  }

  async [Symbol.asyncDispose]() {
    for (const child of this.#processes.toReversed()) {
      await Promise.try(() => child.kill("SIGKILL")).catch(() => {});
      await child.status;
    }
    this.release?.();
    await this.shop[Symbol.asyncDispose]();
  }

  /** Makes the shop keep back its answers to some requests, until `release`. */
  hold(isHeld) {
    const { promise, resolve } = Promise.withResolvers();
    const [answer, held] = [this.shop.answer, []];
    this.shop.answer = async (request) => {
      const reply = answer(request);
      if (isHeld(request)) await (held.push(request), promise);
      return reply;
    };
    this.release = () => (this.shop.answer = answer, resolve());
    return held;
  }
}

export function fleetTest(name, fn, needs = []) {
  testNeeding(["temporal", TEMPORAL_PACKAGE, ...needs], name, async (context) => {
    await using fleet = await Fleet.start();
    await fn(fleet, context);
  });
}
