import assert from "node:assert/strict";
import { readConfig } from "../../runtime/base/config.ts";
import { Home } from "../../runtime/base/home.ts";
import { scratch } from "../support/cli.ts";

const read = (text) => readConfig(new Home(scratch({ "config.jsonc": text })));

Deno.test("settings read the same with a BOM, CRLF, comments and a trailing comma", async () => {
  const config = await read('\ufeff// mine\r\n{\r\n  "confirm_ttl": 5, /* short */\r\n}\r\n');
  assert.deepEqual(config, { ...await read(""), confirm_ttl: 5 });
});

Deno.test("a wrong setting is named, with the nearest right one", async () => {
  await assert.rejects(read('{"confirm_tll": 5}'), /did you mean confirm_ttl/);
  await assert.rejects(read('{"confirm_ttl": "5m"}'), /"confirm_ttl" must be a number of seconds/);
  await assert.rejects(read('{"allow_drift": true}'), /must be "none" or "compatible"/);
  await assert.rejects(read("{"), { code: "invalid_config" });
});
