import { cpSync } from "node:fs";
import { Cli } from "../cli.ts";

const preparedHomes = new WeakMap();

/** Gives a new home the adapter "gitea", as a copy: to import the spec takes a second. */
export async function connectGitea(rote, gitea) {
  const home = await preparedHomes.getOrInsertComputed(gitea, prepareHome);
  cpSync(home, rote.home, { recursive: true });
  return rote;
}

async function prepareHome(gitea) {
  const rote = new Cli();
  await rote.ok("adapter", "new", "gitea", `${gitea.url}/swagger.v1.json`, "--auth", "bearer");
  await rote.run(["token", "set", "gitea"], { stdin: `${gitea.token}\n` });
  await rote.ok("adapter", "set", "gitea", "write_guard", "audit");
  return rote.home;
}

/** What an agent types. A call goes to the repository, and gives its address. */
export function agentAt(rote, repository) {
  const here = { owner: "lab", repo: repository.name };
  const answered = async (...words) => (await rote.ok(...words)).match(/@\d+/)[0];
  return {
    skip: (address) => rote.ok("skip", address),
    probe: (words) => rote.ok("gitea_probe", words),
    look: (address, query) => rote.query(address, query),
    save: (address, query, name) => rote.ok(address, query, "--save", name),
    aggregate: (...words) => rote.ok("aggregate", ...words),
    process: (...words) => answered("proc", "run", ...words),
    call: (operation, given = {}, ...flags) =>
      answered("gitea_call", operation, { ...here, ...given }, ...flags),
    fail: (operation, given) => rote.fails(1, "gitea_call", operation, { ...here, ...given }),
    batch: (operation, calls) =>
      answered(
        "gitea_batch_call",
        calls.map((given) => ({ tool_name: operation, arguments: { ...here, ...given } })),
      ),
  };
}
