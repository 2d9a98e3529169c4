/** Registers the tests of the files in its arguments, which then share one set of loaded modules. */
import { pathToFileURL } from "node:url";

for (const file of Deno.args) await import(pathToFileURL(file).href);
