import assert from "node:assert/strict";
import { localZone, localZoneName } from "../../runtime/base/time/time_zone.ts";
import { readDate } from "../../runtime/plays/format/dates.ts";
import { scratch } from "../support/cli.ts";

const BERLIN = "CET-1CEST,M3.5.0,M10.5.0/3";
const hoursAt = (variable, time) => localZone(variable)(Date.parse(time)) / 3_600_000;

Deno.test("each form of TZ means what it means to date", () => {
  const cases = [
    ["", 0, 0],
    [":Asia/Tokyo", 9, 9],
    ["PST8", -8, -8],
    ["GMT+3", -3, -3],
    ["<+0530>-5:30", 5.5, 5.5],
    ["EST5EDT", -5, -4],
    [BERLIN, 1, 2],
    ["AEST-10AEDT,M10.1.0,M4.1.0/3", 11, 10],
    ["AAA3BBB1,J60/0,300", -3, -1],
  ];
  for (const [variable, ...right] of cases) {
    const got = ["2026-01-15", "2026-07-15"].map((day) => hoursAt(variable, day));
    assert.deepEqual(got, right, variable);
  }
  for (const variable of ["Europe/Berln", "CET-1CEST", "+03:00", "/dev/zero", "/no/such"]) {
    assert.throws(() => localZone(variable), /cannot use the time zone TZ=/, variable);
  }
});

Deno.test("a zone file gives its past changes, and then its rule", () => {
  const header = (changes, kinds) => {
    const bytes = new Uint8Array(44);
    bytes.set(new TextEncoder().encode("TZif2"));
    [bytes[35], bytes[39]] = [changes, kinds];
    return [...bytes];
  };
  const atSecond256 = [0, 0, 0, 0, 0, 0, 1, 0];
  const kinds = [[0, 0, 0x1c, 0x20, 0, 0], [0, 0, 0x0e, 0x10, 0, 0]].flat();
  const rule = new TextEncoder().encode(`\n${BERLIN}\n`);
  const path = `${scratch()}/zone`;
  const file = [...header(0, 0), ...header(1, 2), ...atSecond256, 1, ...kinds, ...rule];
  Deno.writeFileSync(path, new Uint8Array(file));
  const days = ["1970-01-01", "2026-01-15", "2026-07-15"];
  assert.deepEqual(days.map((day) => hoursAt(`:${path}`, day)), [2, 1, 2]);
});

Deno.test("dates keep to the clock across its changes", () => {
  const now = new Date("2026-03-29T10:00:00Z");
  const cases = {
    "now-1d": "2026-03-28T11:00:00Z",
    "now-24h": "2026-03-28T10:00:00Z",
    "today": "2026-03-28T23:00:00Z",
    "tomorrow": "2026-03-29T22:00:00Z",
    "2026-03-29T02:30": "2026-03-29T01:30:00Z",
    "2026-10-25T02:30": "2026-10-25T00:30:00Z",
    "2026-01-31T09:00+09:00[Asia/Tokyo]": "2026-01-31T00:00:00Z",
  };
  for (const zone of [BERLIN, "Europe/Berlin"].map((one) => localZone(one))) {
    for (const [text, right] of Object.entries(cases)) {
      assert.equal(readDate(text, { now, withTime: true, zone }), right, text);
    }
  }
});

Deno.test("a rule is named after a zone that keeps it, or refused", () => {
  assert.equal(localZoneName("GMT+3"), "Etc/GMT+3");
  assert.equal(hoursAt(localZoneName("IST-5:30"), "2026-01-15"), 5.5);
  assert.throws(() => localZoneName("EST5EDT,M4.1.0,M10.5.0"), /none changes its clocks like/);
});
