import assert from "node:assert/strict";
import { keysIn, withoutKeys } from "../../runtime/adapters/url_keys.ts";
import { hasSignOfCredential } from "../../runtime/vault/detect/credential_signs.ts";
import { findCredentials } from "../../runtime/vault/detect/find_credentials.ts";
import { looksSecret } from "../../runtime/vault/detect/secret_settings.ts";

const KEY = "k7Qm2xV9pL4sT8wZ3nB6cD1f";
const JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjMifQ.c2lnbmF0dXJlLXNpZ25hdHVyZQ";
const valuesIn = (value, clues) => findCredentials(value, clues).map((one) => one.value);
const named = (names) => names.split(" ").map((name) => ({ [name]: KEY }));

Deno.test("a credential is found under each of its usual names, and within text", () => {
  const answers = [
    ...named("access_token accessToken refresh_token id_token token Token jwt api_key apiKey"),
    ...named("client_secret SecretAccessKey SessionToken password private_key page_access_token"),
    { data: [{ client_secret: { value: KEY, expires_at: 1 } }] },
    ...named("auth sessionId session_id JSESSIONID"),
    { secrets: { stripe: KEY, account_id: KEY.toLowerCase() } },
    { name: "API_TOKEN", value: KEY },
    { headers: { Authorization: `Bearer ${KEY}` } },
    { text: JSON.stringify({ access_token: KEY }) },
    { url: `postgres://app:${KEY}@db/app` },
    `access_token=${KEY}&scope=repo`,
    `<SessionToken>${KEY}</SessionToken>`,
  ];
  for (const answer of answers) {
    const json = JSON.stringify(answer);
    assert.deepEqual([hasSignOfCredential(json), valuesIn(answer)], [true, [KEY]], json);
  }
  assert.deepEqual(valuesIn({ anything: JWT }), [JWT]);
  assert.deepEqual(valuesIn({ id: KEY.repeat(2), sha1: KEY }, { purpose: "issue" }), [KEY]);
});

Deno.test("ordinary data is no credential", () => {
  const answers = [
    ...named("nextPageToken NextToken next_token page_token continuationToken pagination_token"),
    ...named("syncToken skipToken cursor key sha1 sha id public_key idempotency_key file_token"),
    ...named("token_type token_last_eight secret_name projectKey publishable_key"),
    { paging: { token: KEY } },
    { next_cursor: JWT },
    { next: `https://example.com/items?token=${KEY}` },
    { token: "hello", tokens: ["the", "cat"], total_tokens: 12 },
    { token: "0x52908400098527886E0F7030069857D2E4169EE7" },
    { password: "********", secret: "", has_password: true },
    { password: "Password is too short" },
    { errors: { password: ["can't be blank"] } },
    { applicationKey: "jira-software" },
    { body: "Set token = process.env.TOKEN and password: changeme" },
  ];
  for (const answer of answers) assert.deepEqual(valuesIn(answer), [], JSON.stringify(answer));
  assert.deepEqual(valuesIn({ token: KEY, items: [] }, { cursor: "token" }), []);
});

Deno.test("what an answer says about a credential is none, though a typed password may be any text", () => {
  const answers = [
    { reset_password: "2026-01-01T00:00:00Z", last_password: "never" },
    { password: "Password", labels: { password: "Mot de passe" } },
    { secret: "web-tls-cert", existingSecret: "db-login2" },
    { sessionId: crypto.randomUUID(), session_id: `cs_test_${KEY}`, auth: "oauth2-implicit" },
  ];
  for (const answer of answers) {
    assert.deepEqual(valuesIn(answer, { isAnswer: true }), [], JSON.stringify(answer));
  }
  assert.deepEqual(valuesIn({ password: "Password" }), ["Password"]);
  assert.deepEqual(valuesIn({ password: "swordfish" }, { isAnswer: true }), ["swordfish"]);
});

Deno.test("an address loses its keys, and keeps its commits and versions", () => {
  const commit = "9fe2c41b7a0d58e3f6129cb0a47d85e31f6c20ab";
  const plain = `https://example.com/${commit}/api.json?ref=${commit}&project_key=ABC`;
  assert.deepEqual([keysIn(plain), withoutKeys(plain)], [[], plain]);
  for (const name of ["key", "private_token", "apiKey", "code", "X-Amz-Signature"]) {
    assert.equal(withoutKeys(`${plain}&${name}=${KEY}`), plain, name);
  }
  assert.equal(withoutKeys(`mcp+https://example.com/s/${KEY}/mcp`), null);
});

Deno.test("a setting that holds headers is a secret if one of them is", () => {
  for (
    const value of ['{"X-Api-Key": "abc123"}', '{"Authorization":"Token abc"}', "X-Api-Key: abc123"]
  ) {
    assert.ok(looksSecret("MCP_HEADERS", value), value);
  }
  assert.ok(!looksSecret("MCP_HEADERS", '{"X-Version": "2", "Accept": "text/plain"}'));
});
