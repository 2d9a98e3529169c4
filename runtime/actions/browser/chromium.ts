/** Finds the browser on this machine, and says how to start it. */
import type { Config } from "../../base/config.ts";
import { RoteError } from "../../base/errors.ts";
import { findProgram } from "../../sandbox/tools.ts";
import type { BrowserLaunch } from "./messages.ts";

/** Builds with no window, which start with a third of the work. */
const SHELLS = ["chromium-headless-shell", "chrome-headless-shell"];
const PROGRAMS = [
  ..."chromium chromium-browser google-chrome google-chrome-stable microsoft-edge".split(" "),
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/** What finds its files, the network and a screen. It gets no other variable, so no secret. */
const INHERITED =
  /^(PATH|HOME|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+|(HTTPS?|ALL|NO)_PROXY|(WAYLAND_)?DISPLAY|XAUTHORITY)$/i;

export function launchOptions(config: Config, { headed = false } = {}): BrowserLaunch {
  const env = Object.entries(Deno.env.toObject()).filter(([name]) => INHERITED.test(name));
  return {
    program: findChromium(config, { headed }),
    // Chromium refuses to start as root with its sandbox.
    sandbox: config.browser_sandbox && Deno.uid() !== 0,
    headed,
    env: Object.fromEntries(env),
  };
}

export function findChromium({ browser }: Config, { headed = false } = {}): string {
  const found = (browser !== "" ? [browser] : headed ? PROGRAMS : [...SHELLS, ...PROGRAMS])
    .map((name) => findProgram(name, "/")).find(Boolean);
  if (found) return found;
  const reason = browser === ""
    ? "there is no chromium or google-chrome on PATH"
    : `the setting browser names ${browser}, which is no program`;
  throw new RoteError("dependency_missing", `cannot start a browser: ${reason}`, {
    hint: 'install Chromium, or give its path in config.jsonc: {"browser": "/path/to/chrome"}',
  });
}
