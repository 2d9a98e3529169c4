import assert from "node:assert/strict";
import {
  credentialsInInput,
  credentialsInWord,
} from "../../runtime/vault/detect/command_credentials.ts";
import { Cli, filesHolding } from "../support/cli.ts";

const PASSWORD = "Formpw991";
const spelledIn = (
  text,
  found,
) => [...new Set(found.map(({ start, end }) => text.slice(start, end)))];
const foundIn = (argv) =>
  argv.flatMap((word, at) => spelledIn(word, credentialsInWord(word, argv.slice(0, at))));

Deno.test("a password that a person chose is found wherever a command line names it", () => {
  const commands = [
    ["curl", "-d", '{"user": "ada", "password": "X"}'],
    ["curl", "-d", '{\n "login": {"password":"X"}\n}'],
    ["curl", "-d", "user=ada&password=X"],
    ["curl", "-d", "password=X&user=ada"],
    ["curl", "-su", "ada:X", "http://localhost/"],
    ["curl", "http://localhost/login?password=X"],
    ["mysql", "-uroot", "-pX"],
    ["docker", "exec", "db", "mysql", "-pX"],
    ["docker", "login", "-p", "X"],
    ["redis-cli", "-a", "X"],
    ["python3", "-c", "post(url, json={'user': 'ada', 'password': 'X'})"],
    ["python3", "-c", 'import db\ndb.connect(user="ada", password="X")'],
    ["node", "-e", "login({ password: 'X' })"],
    ["java", "-Ddb.password=X"],
    ["psql", "host=db password=X user=ada"],
    ["tool", "Server=db;User Id=sa;Password=X;"],
    ["sh", "-c", "tool --password X; echo done"],
    ["bash", "-ec", "export PGPASSWORD='X'\npsql"],
    ["sh", "-c", 'curl -d "{\\"password\\":\\"X\\"}" localhost'],
  ];
  for (const command of commands) {
    const argv = command.map((word) => word.replace("X", PASSWORD));
    assert.deepEqual(foundIn(argv), [PASSWORD], argv.join(" "));
  }
  for (
    const input of ['{"password":"X"}', "user: ada\r\npassword: X\r\n", "A=1\nDB_PASSWORD=X\n"]
  ) {
    const text = input.replace("X", PASSWORD);
    assert.deepEqual(spelledIn(text, credentialsInInput(text, [])), [PASSWORD], input);
  }
});

Deno.test("a port, prose and a variable are no password", () => {
  const commands = [
    ["mysql", "-p", "shop", "-P3306"],
    ["tool", "--secret", "my-tls-cert2"],
    ["mkdir", "-parents"],
    ["docker", "run", "-p", "80:80", "-u", "1000:1000", "mysql"],
    ["git", "commit", "-m", "Add the --password flag"],
    ["sh", "-c", 'tool --password "$1"; mysql -p; ls -pa'],
    ["curl", "http://localhost/items?limit=5&token=abc123def456"],
    ["jq", '{"password": .password}'],
  ];
  for (const argv of commands) assert.deepEqual(foundIn(argv), [], argv.join(" "));
});

Deno.test("such a password reaches its process, compiles to a parameter, and is never stored", async () => {
  const rote = new Cli();
  await rote.ok("init", "w");
  const script = "echo --password Shpw99123 | wc -c; wc -c";
  const input = JSON.stringify({ password: 'Tr0ub"4dor&3' });
  await rote.ok("proc", "run", "--read-only", "--stdin", input, "--", "sh", "-c", script);
  assert.equal(await rote.query("@1", ".stdout.text"), `21\n${input.length}\n`);
  const { parameters } = await rote.data("play", "compile", "w", "--name", "p", "--const", "all");
  const given = parameters.filter(({ name }) => name.includes("password")).map(({ name }) =>
    `${name}=ab;cd`
  );
  assert.equal(await rote.result("p", ...given, "--yes"), "17\n20\n");
  for (const value of ["Shpw99123", "4dor&3"]) assert.deepEqual(filesHolding(rote.home, value), []);
});
