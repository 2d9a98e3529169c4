/** Starts a home's daemon. Commands that want one at the same time take turns, so one starts it. */
import { openLockFile } from "../base/store/file_lock.ts";
import { delay } from "../base/time/delay.ts";
import { RoteError } from "../base/errors.ts";
import { type Home, pathOf } from "../base/home.ts";
import { installed } from "../base/installation.ts";
import { spawnGroup } from "../base/process_group.ts";
import { clip, oneLine } from "../base/text.ts";
import { VERSION } from "../base/version.ts";
import { connectToDaemon, type DaemonConnection } from "./client.ts";
import { daemonFolder } from "./socket.ts";
import { WANTED_VERSION } from "./protocol.ts";

const LOG = `${daemonFolder()}/log`;
const START_SECONDS = 60;
const POLL_MILLISECONDS = 15;

/** The daemon outlives its caller, so it gets what finds files and the network, and no secret. */
const INHERITED =
  /^(PATH|HOME|TMPDIR|XDG_CACHE_HOME|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(CURL|REQUESTS)_CA_BUNDLE|DENO_(CERT|TLS_CA_STORE))$/i;

export async function startDaemon(home: Home): Promise<DaemonConnection> {
  using lock = openLockFile(home, `${daemonFolder()}/start.lock`);
  await lock.lock(true);
  const running = await connectToDaemon(home);
  if (running) return running;
  const child = spawnDaemon(home);
  let ended = false;
  child.status.then(() => ended = true);
  child.unref();
  const deadline = Date.now() + START_SECONDS * 1000;
  while (!ended && Date.now() < deadline) {
    await delay(POLL_MILLISECONDS);
    const daemon = await connectToDaemon(home);
    if (daemon) return daemon;
  }
  const said = clip(oneLine(Deno.readTextFileSync(home.path(LOG))), 500);
  const reason = said || (ended ? "it ended at once" : `it took over ${START_SECONDS} s`);
  throw new RoteError("call_failed", `cannot start rote's daemon: ${reason}`, {
    hint: "rote daemon serve runs it in the foreground",
  });
}

function spawnDaemon(home: Home): Deno.ChildProcess {
  home.writeFile(LOG, "");
  const root = Deno.realPathSync(home.root);
  const inherited = Object.entries(Deno.env.toObject()).filter(([name]) => INHERITED.test(name));
  // Deno cannot point a child's output at a file, and a pipe would break when this command ends.
  return spawnGroup("/bin/sh", {
    args: [
      "-c",
      'exec "$0" daemon serve 2>>"$1"',
      pathOf(installed("bin/rote")),
      `${root}/${LOG}`,
    ],
    cwd: "/",
    clearEnv: true,
    env: {
      ...Object.fromEntries(inherited),
      ROTE_HOME: root,
      NO_COLOR: "1",
      [WANTED_VERSION]: VERSION,
    },
    stdin: "null",
    stdout: "null",
    stderr: "null",
  });
}
