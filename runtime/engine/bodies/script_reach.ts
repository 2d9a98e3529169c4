/**
 * Tells whether a script reaches the network only through rote. Its calls are then all on record,
 * so a resume can run it again. Whatever is not known to be harmless counts as using the network.
 */

const HARMLESS_COMMANDS = new Set(
  (": [ basename break cat cd chmod continue cut date dirname echo exit export false grep head jq " +
    "local ls mkdir printf pwd read return rote seq set shift sleep sort tail test touch tr true " +
    "uniq unset wc").split(" "),
);
const HARMLESS_MODULES = new Set(
  ("__future__ asyncio base64 collections contextlib csv dataclasses datetime decimal enum " +
    "functools hashlib itertools json math operator pathlib random re rote statistics string sys " +
    "textwrap time typing uuid").split(" "),
);

/** `rote shop_call … | jq .id` does. `curl …`, `./deploy` and a writing `rote proc run` do not. */
export async function shellUsesOnlyRote(source: string): Promise<boolean> {
  const { commandsIn, hasSyntaxError, nodesIn } = await import("../../base/shell_syntax.ts");
  const nodes = nodesIn(source);
  const functions = nodes.flatMap((node) => node.type === "Function" ? node.name.value : []);
  const opensSocket = nodes.some((node) =>
    node.type === "Word" && /\/dev\/(tcp|udp)/.test(node.value)
  );
  return !hasSyntaxError(nodes) && !opensSocket && commandsIn(nodes).every((command) => {
    const [program = ":", ...words] = command.map(({ value }) => value)
      .slice(command[0]!.value === "exec" ? 1 : 0);
    const startsProgram = words.some((word) => word === "proc" || word === "browse");
    if (program === "rote" && startsProgram) return words.includes("--read-only");
    return HARMLESS_COMMANDS.has(program) || functions.includes(program);
  });
}

/** `import asyncio, json` does. `import subprocess` and `from urllib import request` do not. */
export function pythonUsesOnlyRote(source: string): boolean {
  if (/\b(__import__|eval|exec|open_connection|create_(subprocess|connection)\w*)\(/.test(source)) {
    return false;
  }
  const imports = source.matchAll(/(?:^|[;:])\s*(?:from\s+(\S+)\s+import\b|import\s+([^#;\n]+))/gm);
  return imports.flatMap(([, from, names]) => (from ?? names!).split(","))
    .every((name) => HARMLESS_MODULES.has(name.trim().split(/[.\s]/)[0]!));
}
