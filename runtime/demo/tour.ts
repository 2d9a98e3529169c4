/** The whole loop, typed into the real command line against the bundled API. */
import { RoteError } from "../base/errors.ts";
import { randomHex } from "../base/hash.ts";
import { pathOf } from "../base/home.ts";
import { installed } from "../base/installation.ts";
import { shellQuote } from "../base/text.ts";
import { trackerApi } from "./tracker_api.ts";

const LAUNCHER = pathOf(installed("bin/rote"));

type RunCommand = (args: string[], options?: { exit?: number; stdin?: string }) => Promise<void>;

/** Shows a transcript, and gives the number of commands in it. Throws if one ends unexpectedly. */
export async function runDemo(show: (text: string) => void): Promise<number> {
  const token = randomHex(16);
  const tracker = trackerApi(token);
  const home = Deno.makeTempDirSync({ prefix: "rote-demo-" });
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, tracker.app.fetch);
  let count = 0;
  const rote: RunCommand = (args, options) => {
    count++;
    return typeCommand(args, { ...options, home, show });
  };
  const say = (title: string) => show(`${count > 0 ? "\n" : ""}# ${title}\n`);
  try {
    say("Connect an API. Its token goes into the vault, and nowhere else.");
    await rote(["adapter", "new", "tracker", `http://127.0.0.1:${server.addr.port}/openapi.json`]);
    await rote(["token", "set", "tracker"], { stdin: token });

    say("Do the job once, dead end included. Each response is kept as @N.");
    await record(rote);

    say("Compile the trace. No model is involved.");
    await rote(["play", "compile", "triage", "--name", "latest-comments"]);
    show(`\n${Deno.readTextFileSync(`${home}/flows/latest-comments/main.ts`)}`);

    say("Replay it with another input.");
    await rote(["play", "run", "latest-comments", "project=api", "--output=json"]);

    say("The API changes. The Play stops before its first call, and says why.");
    tracker.change();
    await rote(["play", "run", "latest-comments", "project=api"], { exit: 3 });
    return count;
  } finally {
    await server.shutdown();
    Deno.removeSync(home, { recursive: true });
  }
}

async function record(rote: RunCommand): Promise<void> {
  await rote(["init", "triage"]);
  await rote(["set", "project=site"]);
  await rote(["tracker_probe", "tickets of a project", "--limit", "1"]);
  await rote(["tracker_call", "listTickets", '{"project":"website"}'], { exit: 1 });
  await rote(["tracker_call", "listTickets", '{"project":"$project"}']);
  await rote(["@3", ".[0].id", "-s", "newest"]);
  await rote(["tracker_call", "listComments", '{"ticket":"$newest"}']);
  await rote(["@4", "map(.text)"]);
}

async function typeCommand(
  args: string[],
  options: { home: string; show(text: string): void; exit?: number; stdin?: string },
): Promise<void> {
  const { home, show, exit = 0, stdin } = options;
  const line = `rote ${args.map(shellQuote).join(" ")}`;
  show(`$ ${line}${stdin === undefined ? "" : " < token"}\n`);
  const child = new Deno.Command(LAUNCHER, {
    args,
    env: {
      ROTE_HOME: home,
      ROTE_WORKSPACE: "",
      ROTE_VAULT_PASSPHRASE: "",
      ROTE_NO_HINTS: "1",
      NO_PROXY: "127.0.0.1",
    },
    stdin: stdin === undefined ? "null" : "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  if (stdin !== undefined) await new Blob([stdin]).stream().pipeTo(child.stdin);
  const { code, stdout, stderr } = await child.output();
  show(await new Blob([stdout, stderr]).text());
  if (code !== exit) throw new RoteError("internal", `${line} exited with ${code}, not ${exit}`);
}
