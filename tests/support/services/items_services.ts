/**
 * One small service in every protocol. getItem answers with its id and a big integer, and fails for
 * "missing"; addItem is a write. Each service says how to install it and what was written to it, and
 * can change so that getItem takes one more argument.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { buildSchema, graphql } from "graphql";
import { ROOT, writeFiles } from "../cli.ts";
import { jsonBody, jsonText, openapi, operation, parameter, Web } from "../servers.ts";

const BIG = "12345678901234567890";
const text = { type: "string" };

function overHttp(specOf) {
  const written = [];
  let changed = false;
  const web = new Web(({ path, query, body }) => {
    if (path === "/spec") return specOf(changed, web.url);
    if (body) return { text: written[written.push(JSON.parse(body).text) - 1] };
    if (query.id === "missing") return jsonText('{"message": "no such item"}', 404);
    return jsonText(`{"id": ${JSON.stringify(query.id)}, "big": ${BIG}}`);
  });
  const install = ["new", "shop", `${web.url}/spec`, "--auth", "none"];
  return { web, install, written: () => written, change: () => changed = true };
}

function loggedIn(path) {
  const lines = existsSync(path) ? Deno.readTextFileSync(path).trimEnd().split("\n") : [];
  return lines.map((line) => JSON.parse(line).text);
}

export const SERVICES = {
  OpenAPI: () =>
    overHttp((changed) => {
      const names = changed ? ["id", "region"] : ["id"];
      const get = operation(
        "getItem",
        names.map((name) => parameter(name, "query", text, { required: true })),
      );
      const post = operation("addItem", [], jsonBody({ required: ["text"], properties: { text } }));
      return openapi({ "/items": { get, post } });
    }),

  Discovery: () =>
    overHttp((changed, url) => {
      const id = { ...text, location: "query", required: true };
      const methods = {
        get: {
          id: "getItem",
          path: "items",
          httpMethod: "GET",
          parameters: changed ? { id, region: id } : { id },
        },
        add: { id: "addItem", path: "items", httpMethod: "POST", request: { $ref: "Item" } },
      };
      const schemas = { Item: { id: "Item", type: "object", properties: { text } } };
      return {
        discoveryVersion: "v1",
        name: "shop",
        rootUrl: `${url}/`,
        servicePath: "",
        schemas,
        resources: { items: { methods } },
      };
    }),

  GraphQL() {
    const written = [];
    let more = "";
    const rootValue = {
      getItem: ({ id }) => id === "missing" ? new Error("no such item") : { id, big: "BIG" },
      addItem: (item) => (written.push(item.text), item),
    };
    const web = new Web(async ({ body }) => {
      const schema = buildSchema(
        `scalar Big type Item { id: String, big: Big } type Added { text: String }
        type Query { getItem(id: String! ${more}): Item } type Mutation { addItem(text: String!): Added }`,
      );
      const { query: source, variables: variableValues } = JSON.parse(body);
      return jsonText(
        JSON.stringify(await graphql({ schema, source, rootValue, variableValues })).replace(
          '"BIG"',
          BIG,
        ),
      );
    });
    return {
      web,
      install: ["new", "shop", web.url, "--graphql"],
      written: () => written,
      change: () => more = "region: String!",
    };
  },

  MCP(folder) {
    const [script, log] = [join(folder, "server.ts"), join(folder, "items.log")];
    const source = Deno.readTextFileSync(join(ROOT, "tests/support/mcp/items.ts"));
    writeFiles(folder, { "server.ts": source });
    return {
      install: [
        "new-from-mcp",
        "shop",
        "--env",
        `ITEMS_LOG=${log}`,
        "--",
        Deno.execPath(),
        "run",
        "-A",
        "--no-config",
        script,
      ],
      written: () => loggedIn(log),
      change: () =>
        writeFiles(folder, {
          "server.ts": source.replace('textArgument("id")', 'textArgument("region")'),
        }),
    };
  },

  "a command"(folder) {
    const run = (
      code,
      name,
    ) => ["eval", "--no-config", `const [it] = Deno.args; ${code}`, "--", `<${name}>`];
    const required = { ...text, required: true };
    const get =
      `if (it === "missing") Deno.exit(1); console.log('{"id": ' + JSON.stringify(it) + ', "big": ${BIG}}');`;
    const add =
      'Deno.writeTextFileSync("items.log", JSON.stringify({ text: it }) + "\\n", { append: true }); console.log("{}");';
    const declare = (parameters, more = []) =>
      writeFiles(folder, {
        "shop.json": JSON.stringify({
          command_adapter: 1,
          program: Deno.execPath(),
          permissions: { write: ["."] },
          env: { DENO_DIR: "/tmp/rote-test-deno" },
          operations: {
            getItem: {
              summary: "Get",
              read_only: true,
              parameters,
              args: [...run(get, "id"), ...more],
              output: "json",
            },
            addItem: {
              summary: "Add",
              parameters: { text: required },
              args: run(add, "text"),
              output: "json",
            },
          },
        }),
      });
    declare({ id: required });
    return {
      install: ["new", "shop", join(folder, "shop.json")],
      isLocal: true,
      written: () => loggedIn(join(folder, "items.log")),
      change: () => declare({ id: required, region: required }, ["<region>"]),
    };
  },
};
