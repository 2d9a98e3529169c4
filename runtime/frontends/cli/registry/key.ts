import { publisher } from "../../../registry/package/publisher.ts";
import { command } from "../command.ts";

export default command({
  summary: "Print the public key that signs your packages",
  examples: ["rote registry key"],
  async run(_words, _flags, { home }) {
    const { key } = await publisher(home);
    return { data: { key }, text: key };
  },
});
