import { join } from "node:path";
import { atEnd, execute, scratch, writeFiles } from "../cli.ts";

const NOBODY = 65534;

let shared;

/** The Gitea that all tests of this process use in turn. Each finds the repositories as new. */
export async function sharedGitea() {
  if (!shared) {
    shared = await startGitea();
    return shared;
  }
  for (const { name } of await shared.api("/user/repos?limit=50")) {
    const headers = { authorization: `Bearer ${shared.token}` };
    await fetch(`${shared.url}/api/v1/repos/lab/${name}`, { method: "DELETE", headers });
  }
  await addRepositories(shared.api);
  return shared;
}

/** Real Gitea, whose repositories alpha, beta and gamma have 2, 3 and 4 issues with a comment each. */
export async function startGitea() {
  const data = scratch();
  const probe = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { port } = probe.addr;
  probe.close();
  const url = `http://127.0.0.1:${port}`;
  writeFiles(data, {
    "app.ini": `WORK_PATH = ${data}
      [server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = ${port}\nROOT_URL = ${url}/\nDISABLE_SSH = true\nOFFLINE_MODE = true
      [database]\nDB_TYPE = sqlite3\nSQLITE_JOURNAL_MODE = WAL
      [security]\nINSTALL_LOCK = true\nPASSWORD_HASH_ALGO = pbkdf2_v1
      [indexer]\nISSUE_INDEXER_TYPE = db
      [actions]\nENABLED = false
      [log]\nLEVEL = Error
      [cron.update_checker]\nENABLED = false`,
  });
  // Gitea refuses to run as root.
  const account = Deno.uid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (account.uid) {
    for (const path of [data, join(data, "app.ini")]) Deno.chownSync(path, NOBODY, NOBODY);
  }
  const options = {
    ...account,
    cwd: data,
    env: { HOME: data, USER: account.uid ? "nobody" : Deno.env.get("USER") ?? "" },
  };
  const argsOf = (line) => ["--config", join(data, "app.ini"), ...line.split(" ")];
  const admin = async (line) => {
    const { code, stdout, stderr } = await execute("gitea", argsOf(line), options);
    if (code !== 0) throw new Error(stdout + stderr);
    return stdout.trim().split("\n").at(-1);
  };
  await admin("migrate");
  const password = `${crypto.randomUUID()}+&!`;
  await admin(
    `admin user create --admin --username lab --password ${password} --email lab@example.com --must-change-password=false`,
  );
  const token = await admin("admin user generate-access-token --username lab --scopes all --raw");
  const server = new Deno.Command("gitea", {
    ...options,
    args: argsOf("web"),
    stdout: "null",
    stderr: "null",
  }).spawn();
  server.unref();
  const stop = () => Promise.try(() => server.kill("SIGKILL")).catch(() => {});
  atEnd(stop);

  const api = async (path, body) => {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const request = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
    return (await fetch(`${url}/api/v1${path}`, request)).json();
  };
  for (let tries = 0; tries < 600 && !await api("/version").catch(() => false); tries++) {
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  await addRepositories(api);
  return {
    url,
    token,
    password,
    api,
    async [Symbol.asyncDispose]() {
      server.ref();
      await Promise.all([stop(), server.status]);
    },
  };
}

async function addRepositories(api) {
  for (const [name, count] of Object.entries({ alpha: 2, beta: 3, gamma: 4 })) {
    await api("/user/repos", { name });
    for (let n = 1; n <= count; n++) {
      await api(`/repos/lab/${name}/issues`, { title: `${name} issue ${n}` });
      await api(`/repos/lab/${name}/issues/${n}/comments`, { body: `${name} comment ${n}` });
    }
  }
}
