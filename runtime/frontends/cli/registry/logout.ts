import { chosenRegistry, forgetLogin } from "../../../registry/client/logins.ts";
import { command } from "../command.ts";

export default command({
  takes: "[URL]",
  summary: "Forget a registry and its token; what was pulled stays",
  examples: ["rote registry logout"],
  async run([typed], _flags, { home }) {
    const registry = chosenRegistry(home, typed);
    const was = await forgetLogin(home, registry);
    const text = `${was ? "logged out of" : "there was no login to"} ${registry}`;
    return { data: { registry, was_known: was }, text };
  },
});
