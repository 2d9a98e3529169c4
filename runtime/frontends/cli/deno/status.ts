import { command } from "../command.ts";

export default command({
  summary: "Show the Deno that ships with rote",
  examples: ["rote deno status"],
  run() {
    const [version, path] = [Deno.version.deno, Deno.execPath()];
    const text = `Deno ${version} ships with rote, so there is nothing to install\n${path}`;
    return { data: { installed: true, version, path }, text };
  },
});
