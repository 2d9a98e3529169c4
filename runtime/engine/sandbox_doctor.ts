/** Finds out what this machine can enforce, by trying it on files of rote's own making. */
import { readConfig } from "../base/config.ts";
import { reasonOf } from "../base/errors.ts";
import type { Home } from "../base/home.ts";
import { findBubblewrap } from "../sandbox/bubblewrap.ts";
import { confine } from "../sandbox/confine.ts";
import { toGrant } from "../sandbox/grant.ts";
import { runProcess } from "../sandbox/run_process.ts";
import { findProgram } from "../sandbox/tools.ts";
import { runTransform } from "./transform.ts";

const RIGHTS = `return ["read", "write", "net", "run", "ffi", "sys"]
  .filter((name) => Deno.permissions.querySync({ name }).state === "granted");`;
/** Before this, a link in a writable folder can make bubblewrap create files outside it. */
const SAFE_MINOR_VERSION = 12;

interface SandboxCheck {
  name: string;
  ok: boolean;
  detail: string;
}

export async function examineSandbox(home: Home): Promise<SandboxCheck[]> {
  const python = findProgram("python3", "/");
  const isLinux = Deno.build.os === "linux";
  const caveat = isLinux ? "" : ", but no limit outside the heap";
  const { body_timeout: seconds, body_memory: mebibytes } = await readConfig(home);
  return [
    await codeSandbox(home),
    {
      name: "limits on Play code",
      ok: isLinux,
      detail: `${seconds} s and ${mebibytes} MiB${caveat}`,
    },
    ...await processSandbox(home),
    {
      name: "Python script Plays",
      ok: python !== undefined,
      detail: python ?? "there is no python3 on PATH",
    },
    privateHome(home),
  ];
}

async function codeSandbox(home: Home): Promise<SandboxCheck> {
  const name = "sandbox for Play code";
  try {
    const trial = { input: "null", transform: { body: RIGHTS } };
    const granted = await runTransform(home, trial, () => {});
    const ok = granted === "[]";
    const found = ok ? "no files, network or processes" : `it has the rights ${granted}`;
    return { name, ok, detail: `Deno ${Deno.version.deno}: ${found}` };
  } catch (error) {
    return { name, ok: false, detail: reasonOf(error) };
  }
}

async function processSandbox(home: Home): Promise<SandboxCheck[]> {
  const name = "sandbox for processes";
  const bubblewrap = await findBubblewrap();
  if ("lacking" in bubblewrap) {
    const detail = `${bubblewrap.lacking}: they run with your rights, and a warning`;
    return [{ name, ok: false, detail }];
  }
  const { stdout } = await new Deno.Command(bubblewrap.path, { args: ["--version"] }).output();
  const version = new TextDecoder().decode(stdout).trim();
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  const isCurrent = major > 0 || minor >= SAFE_MINOR_VERSION;
  const upgrade =
    `; upgrade it to 0.${SAFE_MINOR_VERSION}, which stops an escape by symbolic links`;
  const folder = Deno.makeTempDirSync();
  try {
    const holds = async (script: string) => {
      const grant = toGrant({ read: [folder] });
      const args = ["-c", script, "sh", home.root];
      const ready = await confine(home, { program: "sh", args, folder, grant });
      return (await runProcess(ready, { seconds: 10 })).exit === 0;
    };
    const network = Deno.readLinkSync("/proc/self/ns/net");
    const trials = [
      ["writes", "only where they are granted", "! touch trial"],
      ["rote's home", "hidden", '! ls "$1"'],
      ["network", "none unless it is granted", `! ls -l /proc/self/ns/net | grep -F "${network}"`],
    ];
    const checks = [{ name, ok: isCurrent, detail: version + (isCurrent ? "" : upgrade) }];
    for (const [what, detail, script] of trials) {
      checks.push({ name: `processes: ${what}`, ok: await holds(script!), detail: detail! });
    }
    return checks;
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
}

function privateHome(home: Home): SandboxCheck {
  const ok = (Deno.statSync(home.root).mode! & 0o077) === 0;
  const detail = ok ? home.root : `others can enter it: chmod 700 ${home.root}`;
  return { name: "private home", ok, detail };
}
