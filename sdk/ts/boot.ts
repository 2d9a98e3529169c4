/** The entry module of the sandbox. It waits for the host, then loads the Play's body. */
import { send, started } from "./host.ts";
import "./presentation.ts";

const { entry, checkOnly } = await started;

addEventListener("error", (event) => fail(event.error));
addEventListener("unhandledrejection", (event) => fail(event.reason));
if (checkOnly) await check();
await markAsMain();
// Not awaited, so that Deno points to the script's own line if that waits for ever.
import(entry).catch(fail);

/** Modules are all parsed and linked before the first one runs, and here the first one exits. */
async function check(): Promise<void> {
  const moduleOf = (code: string) => `data:text/javascript,${encodeURIComponent(code)}`;
  const later = Deno.readTextFileSync(new URL(entry))
    .matchAll(/^[^\n/*"'`]*\bawait import\(\s*["'](\.\.?\/[^"']+\.m?[jt]s)["']\s*\)/gm)
    .map(([, path]) => new URL(path!, entry).href).filter(exists);
  const imports = [moduleOf("Deno.exit(0)"), entry, ...later]
    .map((url) => `import ${JSON.stringify(url)};`);
  await import(moduleOf(imports.join(""))).catch(fail);
}

/** A script may import a module that is optional, and catch its absence. */
function exists(url: string): boolean {
  try {
    return Deno.statSync(new URL(url)).isFile;
  } catch {
    return false;
  }
}

/** This module is the real entry, so a script that asks whether it is would otherwise do nothing. */
async function markAsMain(): Promise<void> {
  const source = Deno.readTextFileSync(new URL(entry));
  if (!/\bmeta\.main\b/.test(source)) return;
  const { registerHooks } = await import("node:module");
  const marked = "import.meta.main = true;" +
    source.replace(/^\uFEFF?(#!)?/, (_start, shebang) => shebang ? "//" : "");
  registerHooks({
    load: (url, context, next) => ({
      ...next(url, context),
      ...url === entry && { source: marked },
    }),
  });
}

function fail(error: unknown): never {
  const isError = error instanceof Error;
  const place = isError ? error.stack?.split(entry)[1]?.match(/^:(\d+)/)?.[1] : undefined;
  // Deno's advice does not apply: its flags, given to rote, do not widen this sandbox.
  const advice = /, run again with the --allow-[\w-]+ flag/;
  const message = (isError ? error.message : String(error))
    .replace(advice, ", which the sandbox does not give; --no-sandbox would");
  send({ type: "error", text: place ? `${message} (line ${place})` : message });
  Deno.exit(1);
}
