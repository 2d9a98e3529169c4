import { settleDenoCache } from "./runtime/base/deno_cache.ts";
import { main } from "./runtime/frontends/cli/main.ts";

const status = await main(Deno.args);
settleDenoCache(Deno.env.get("DENO_DIR"));
// An explicit exit skips Deno's teardown, which is a tenth of a short command.
Deno.exit(status);
