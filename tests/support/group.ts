/** Registers the tests of the files in its arguments, which then share one set of loaded modules. */
import { pathToFileURL } from "node:url";
import { keepJqWorker } from "../../runtime/query/real_jq.ts";

keepJqWorker(60_000);
for (const file of Deno.args) await import(pathToFileURL(file).href);
