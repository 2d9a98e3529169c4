import assert from "node:assert/strict";
import { nameOfBareToken } from "../../runtime/vault/detect/bare_token.ts";
import { credentialsInOutput } from "../../runtime/vault/detect/text_credentials.ts";

const RANDOM = "k7Qm2xV9pL4sT8wZ3nB6cD1f";
const HEX = "9fe2c41b7a6d03e85f1c2b49d7a0e6358c4f1b2d";
const UUID = "3f2b8c1e-7a4d-4e9b-8c21-5d6e7f8a9b0c";
const AWS_SECRET = "q7Lm2xV9/pL4sT8wZ3nB6cD1f+Hj5Kr0Ye8Ua2Gb";

// Both lists are model-labelled. «» stand around each credential.
const PRINTED = [
  `{"Credentials": {"AccessKeyId": "ASIAQ7LM2XV9PL4ST8WZ", "SecretAccessKey": "«${AWS_SECRET}»",
    "SessionToken": "«IQoJ${RANDOM}//////////wEa${RANDOM}==»", "Expiration": "2026-01-01T00:00:00Z"}}`,
  `CREDENTIALS\tASIAQ7LM2XV9PL4ST8WZ\t2026-01-01T00:00:00Z\t«${AWS_SECRET}»\t«${
    RANDOM.repeat(5)
  }»\n`,
  `[default]\naws_secret_access_key = «${AWS_SECRET}»\nregion = eu-west-1\n`,
  `Key    Value\ntoken           «s.${RANDOM}»\ntoken_accessor  A${RANDOM}\ntoken_duration  768h\n`,
  `«gho_${RANDOM}${RANDOM}»\n`,
  `HOME=/home/ada\nPWD=/srv/a1b2c3d4e5\nDB_PASSWORD=«swordfish»\nAPI_TOKEN=«${HEX}»\nGIT_SHA=${HEX}\n`,
  `export STRIPE_KEY="«${RANDOM}»"\r\nSMTP_PASS='«p@ss(w0rd)!»'\r\nGPG_KEY=${HEX}\r\n`,
  `API_TOKEN_STAGING=«${RANDOM}»\nTOKEN_FILE=/run/token\nPGPASSWORD=«correct horse battery»\n`,
  `DATABASE_URL=postgres://app:«hunter2»@db/app\n.env:3:JWT_SECRET=«keyboardcat»\n`,
  `db:\n  user: app\n  password: «swordfish» # for now\n  token: "«${UUID}»"\n`,
  `env:\n  - name: DB_PASSWORD\n    value: «hunter22»\n  client-key-data: «${RANDOM}==»\n`,
  `HTTP/1.1 200 OK\r\nSet-Cookie: sid=«s%3A${RANDOM}»; Path=/\r\nSet-Cookie: theme=dark\r\nETag: "${HEX}"\r\n\r\n{"token":"«${HEX}»"}`,
  `> Authorization: Bearer «${HEX}»\r\n> Cookie: a=1; session=«${RANDOM}»\r\n> X-Api-Key: «${UUID}»\r\n`,
  `> Authorization: Basic «YWRhOnN3b3JkZmlzaA==»\r\n`,
  `{'access_token': '«tok-secret-12345»', 'expires_in': 3600}\n{ refresh_token: '«${RANDOM}»', a: 1 }`,
  `access_token=«${RANDOM}»&scope=repo`,
  `Logged in. Your token is «${HEX}».\nAPI key: «${RANDOM}»\nAccess token was created: «${UUID}»`,
  `protocol=https\nhost=example.com\nusername=ada\npassword=«swordfish»\n`,
  `machine example.com login ada password «${RANDOM}»\n//registry.example/:_authToken=«${UUID}»`,
  "machine h login ada password «Xk9fQ2mZ7pL»",
  "client_secret: «keyboardcat»\nDB_PASSWORD=«supersecret»\nTEST_DB_PASSWORD=«swordfish»",
  `<SessionToken>«${RANDOM}»</SessionToken>`,
  `{"SecretString": "{\\"password\\":\\"«hunter22»\\"}", "log": "a\\nTOKEN=«${RANDOM}»\\nb"}`,
  `-----BEGIN PRIVATE KEY-----«\n${RANDOM.repeat(3)}\n»-----END PRIVATE KEY-----\n`,
];

const ORDINARY = [
  `commit ${HEX}\n\n    Refresh the token ${HEX}\n  fix-token   ${HEX} Fix auth\n${HEX}  token.txt`,
  `"node_modules/js-tokens": {"version": "4.0.0", "integrity": "sha512-${RANDOM}=="}, "js-tokens": "^4.0.0"`,
  "def login(user, password=None):\n    password = input()\n    token = other_token\n    f(\n        password=stored,\n    )",
  "interface A {\n  token: string;\n  password: Secret\n}\nconst apiKey = process.env.API_KEY;",
  "const token = getAccessTokenFromTheRequest;\nconst o = { tokens: import_v47.z.number() };",
  `-    password: "swordfish",\n+    password: hashPassword(given),\n index ${HEX}..${HEX}`,
  '{"user": "ada", "password": "test", "token": "fake-token-123", "api_key": "your_api_key_here"}',
  '{"password": "Passwort", "secret": "web-tls-cert", "token_type": "Bearer", "max_tokens": 4096}',
  `{"nextPageToken": "${RANDOM}", "ClientToken": "${UUID}", "key": "${RANDOM}", "session": "${UUID}"}`,
  "POSTGRES_PASSWORD=postgres\nTOKEN=$(cat file)\nPASSWORD=${DB_PASSWORD}\nAPI_KEY=\nSECRET=<secret>",
  "permissions:\n  id-token: write\ntoken: ${{ secrets.GITHUB_TOKEN }}\npassword: !vault |",
  `https://example.com/a.zip?token=${RANDOM}\n--- PASS: TestLogin2Factor (0.01s)\npassed: 12345678`,
  '#define CKA_TOKEN 0x00000001UL\n{\n  "password": 123456789\n}',
  "test_login: passed\ntest_reset_password: failed\ntest_client_secret: skipped\ntest_password: slow",
  '{"express-jwt":"latest", "passport-jwt":"github:a/b", "generate-password":"catalog:", "test:jwt":"vitest"}',
  '{"hash-password": "bcrypt-cli", "showPassword": "anzeigen", "newPassword": "nouveau", "new": "nouveau"}',
  "imagePullSecret: regcred\nsecret: myapp\npasswordSecret: grafana-admin-v2\nauthorization: rbac",
  'REQUIRE_PASSWORD=sometimes\nHEADER_API_KEY = "X-Api-Key"\npasswd:  files',
  "POSTGRES_USER: shop\nPOSTGRES_PASSWORD: shop\nPOSTGRES_DB: shop",
  "password=[sealed:password#0123456789abcdef] token: [redacted:shop]",
];

const foundIn = (text) => [...new Set(credentialsInOutput(text).map(({ value }) => value))].sort();

Deno.test("the credentials in a program's output are found in any format, and nothing beside them", () => {
  for (const labelled of PRINTED) {
    const expected = [...new Set(labelled.match(/(?<=«)[^»]+/g))].sort();
    assert.deepEqual(foundIn(labelled.replace(/[«»]/g, "")), expected, labelled);
  }
});

Deno.test("hashes, lock files, source code, diffs and samples hold no credential", () => {
  for (const text of ORDINARY) assert.deepEqual(foundIn(text), [], text);
});

Deno.test("in what git prints, a hash after a subject or a branch is no token, and one in a file is", () => {
  const found = (text) => credentialsInOutput(text, { hasHashes: true }).map(({ value }) => value);
  assert.deepEqual(found(`Fix refresh token: ${HEX}\ntoken ${HEX}\npassword: ${HEX}`), []);
  for (const line of ["+API_TOKEN=", "+  token: ", "api_token: ", "a.yml:3:token: "]) {
    assert.deepEqual(found(line + HEX), [HEX], line);
  }
});

Deno.test("the command says whether the one word that it prints is a token", async () => {
  const curl = 'curl -H "Authorization: Bearer $TOKEN" http://localhost';
  const cases = [
    [true, HEX, ["sh", "-c", `${curl}/login | jq -r .access_token`]],
    [true, UUID, ["gcloud", "auth", "print-access-token"]],
    [true, HEX, ["python3", "login.py"]],
    [true, HEX, ["python3", "get.py"], 'print(answer["token"])'],
    [true, HEX, ["python3", "get.py"], 't = answer["token"]\nprint(t)'],
    [false, HEX, ["python3", "get.py"], "made = create(token)\nprint(made)"],
    [true, HEX, ["cat", ".vault-token"]],
    [true, "swordfish", ["printenv", "DB_PASSWORD"]],
    [true, RANDOM + RANDOM, ["./mint"]],
    [true, `tok-${UUID}`, ["node", "-e", "console.log(await get())"]],
    [false, HEX, ["sh", "-c", `${curl}/login | jq -r .user.id`]],
    [false, HEX, ["sh", "-c", `${curl}/head`]],
    [false, HEX, ["git", "log", "-1", "--format=%H", "--", "auth/token.ts"]],
    [false, HEX, ["sh", "-c", "sha1sum token.txt | cut -c1-40"]],
    [false, RANDOM + RANDOM, ["python3", "login_and_create.py"], 'print(token)\nprint(doc["id"])'],
    [false, RANDOM + RANDOM, ["base64", "-w0", "a.png"]],
    [false, UUID, ["uuidgen"]],
    [false, "TooWeak", ["python3", "-c", 'print("Strong" if len(password) > 8 else "TooWeak")']],
    [false, "released", ["cat", "reset-password/STATUS"]],
    [false, "platform-team-2", ["python3", "-c", 'print(a["api_key"]["owner"])']],
    [false, "Succeeded", ["docker", "login", "--password-stdin"]],
    [false, "feature/login-page-2", ["./current-branch"]],
  ];
  for (const [isToken, word, argv, script = ""] of cases) {
    const name = await nameOfBareToken(word, argv, () => Promise.resolve(script));
    assert.equal(name !== undefined, isToken, argv.join(" "));
  }
});
