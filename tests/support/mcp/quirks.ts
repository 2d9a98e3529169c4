/** A stdio MCP server with bad manners. It ends at anything that comes before `initialize`. */
import { writeAll } from "../../../sdk/ts/write_all.ts";
import { Answers } from "./answers.ts";

const answers = new Answers();
answers.env = Deno.env.toObject();
answers.tools.flood = () => {
  writeAll(Deno.stderr, "noise\n".repeat(200_000));
  return { content: [{ type: "text", text: "still here" }] };
};
answers.tools.die = () => {
  console.error(`out of luck with ${answers.env.API_TOKEN}`);
  Deno.exit(3);
};

writeAll(Deno.stdout, 'Welcome!\n{"level":"info"}\nListening... ');
let rest = "";
let isReady = false;
for await (const chunk of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
  const lines = (rest + chunk).split("\n");
  rest = lines.pop();
  for (const line of lines) {
    isReady ||= JSON.parse(line).method === "initialize";
    if (!isReady) Deno.exit(1);
    const answer = answers.to(line);
    if (answer) writeAll(Deno.stdout, `${answer}\r\n`);
  }
}
