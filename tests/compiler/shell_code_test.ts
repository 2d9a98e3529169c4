import assert from "node:assert/strict";
import { valuesAsVariables } from "../../runtime/compiler/emit/shell_code.ts";

/** The code that the compiler makes of a script in which a parameter had the value "ada". */
function rewritten(script) {
  const pieces = script.split(/(ada)/).map((text) =>
    text === "ada" ? { kind: "parameter", name: "who" } : { kind: "constant", value: text }
  );
  return valuesAsVariables({ path: [], pieces, sent: script })?.code.replaceAll("ROTE_VALUE_", "V");
}

Deno.test("a value in a shell script becomes a variable, quoted for its place", () => {
  const cases = {
    "echo ada 'ada' \"ada\"": `echo "$V1" ''"$V2"'' "\${V3}"`,
    "# it's\necho ada": '# it\'s\necho "$V1"',
    'echo "$(grep ada f) $(grep "ada" f)"': 'echo "$(grep "$V1" f) $(grep "${V2}" f)"',
    "cat <<END\nit's\nEND\necho ada": 'cat <<END\nit\'s\nEND\necho "$V1"',
    "awk -v who=ada '{print who}'": "awk -v who=\"$V1\" '{print who}'",
  };
  for (const [script, code] of Object.entries(cases)) assert.equal(rewritten(script), code);
});

Deno.test("a value that a shell or another program would run as code is left alone", () => {
  const scripts = [
    "eval echo ada",
    "sh -c 'echo ada'",
    'xargs bash -ec "echo ada"',
    "sh <<END\necho ada\nEND",
    "echo $((ada + 1))",
    "echo $ada",
    "echo $'ada'",
    "ssh host echo ada",
    "python3 -c \"print('$(echo ada)')\"",
    "awk -F , '{print \"ada\"}'",
    "echo `echo \\`echo ada\\``",
    "echo 'ada",
  ];
  for (const script of scripts) assert.equal(rewritten(script), undefined, script);
});
