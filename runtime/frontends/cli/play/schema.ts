import { command } from "../command.ts";

export default command({
  summary: "Print the JSON Schema of a Play's frontmatter",
  examples: ["rote play schema"],
  async run() {
    const schema = (await import("../../../plays/format/frontmatter_schema.ts"))
      .frontmatterJsonSchema();
    return { data: { schema }, text: JSON.stringify(schema, null, 2) };
  },
});
