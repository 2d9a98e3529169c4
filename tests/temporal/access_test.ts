import assert from "node:assert/strict";
import { join } from "node:path";
import { makeCertificates } from "../support/certificates.ts";
import { Cli, filesHolding, ROOT, writePlay } from "../support/cli.ts";
import { testNeeding } from "../support/needs.ts";
import { fleetTest, freePort, TEMPORAL_PACKAGE } from "../support/temporal.ts";

const KEY = "tmprl-5c1e9a7740d2b3f8";

fleetTest(
  "a namespace, a private authority, a client certificate and an API key are all used",
  async (fleet) => {
    const [folder, port] = [await makeCertificates(), freePort()];
    await using front = new Deno.Command("node", {
      args: [
        join(ROOT, "tests/support/services/tls_front.mjs"),
        folder,
        String(port),
        fleet.address,
        KEY,
      ],
      stdout: "piped",
    }).spawn();
    await front.stdout.values().next();
    await fleet.cli("operator", "namespace", "create", "--namespace", "team");
    const settings = {
      temporal_namespace: "team",
      temporal_ca: `${folder}/ca.pem`,
      temporal_cert: `${folder}/leaf.pem`,
      temporal_key: `${folder}/leaf.key`,
      temporal_credential: "temporal",
    };
    const rote = fleet.configured(new Cli(), settings);
    const play = writePlay({}, "out.result(7);");
    const at = ["--temporal", `localhost:${port}`, "--queue", "own"];
    await rote.fails(4, "run", play, ...at);
    await rote.run(["token", "set", "temporal"], { stdin: "a-wrong-key" });
    await rote.fails(4, "run", play, ...at);
    await rote.run(["token", "set", "temporal"], { stdin: KEY });
    await rote.ok("play", "approve", play);
    await fleet.worker(rote, ...at);
    assert.equal(await rote.result(play, ...at), 7);
    assert.match(
      await rote.fails(4, "run", play, "--temporal", fleet.address),
      /is for https:\/\/localhost/,
    );
    assert.match(await rote.fails(1, "run", play, ...at, "--namespace", "other"), /other/);
  },
  ["openssl"],
);

fleetTest(
  "a secret parameter reaches a worker in the client's home, and no history",
  async (fleet) => {
    const [password, own, other] = ["Tr0ub4dor3x", await fleet.home(), await fleet.home()];
    const count = {
      type: "process.exec",
      argv: ["sh", "-c", 'echo "${#PW}"'],
      env: { PW: "$password" },
    };
    const play = writePlay(
      { parameters: [{ name: "password" }], steps: { count } },
      'out.result(await ctx.query("count", ".stdout.text"));',
    );
    const words = [play, `password=${password}`, "--temporal", fleet.address, "--queue", "secret"];
    await own.ok("play", "approve", play);
    await fleet.worker(own, "--queue", "secret");
    assert.equal(await own.result(...words), "11\n");
    assert.match(await other.fails(4, "run", ...words), /this home did not seal it/);
    assert.ok(!(await fleet.histories()).join().includes(password));
    assert.deepEqual([own, other].flatMap(({ home }) => filesHolding(home, password)), []);
  },
);

testNeeding(
  [TEMPORAL_PACKAGE],
  "a server that is not there, and an address that is none, are named",
  async () => {
    const [rote, play] = [new Cli(), writePlay({})];
    const address = `127.0.0.1:${freePort()}`;
    assert.match(
      await rote.fails(1, "run", play, "--temporal", address),
      /cannot use Temporal at 127/,
    );
    assert.match(await rote.fails(2, "run", play, "--temporal", "http://x"), /HOST:PORT/);
    assert.match(await rote.fails(2, "run", play, "--detach"), /needs --temporal/);
    assert.deepEqual((await rote.data("run", "list")).runs, []);
  },
);
