import { setAdapter } from "../../../api/adapters.ts";
import { ask } from "../ask.ts";
import { command } from "../command.ts";

export default command({
  takes: "ID KEY VALUE",
  summary: "Change a setting; fingerprints stay the same",
  flags: {
    "move-credential": { help: "Let the credential follow the adapter to another origin" },
  },
  examples: [
    "rote adapter set gitea write_guard audit",
    "rote adapter set gitea base_url https://new.example.com/api/v1 --move-credential",
  ],
  async run([id, key, value], flags, context) {
    const request = {
      id: id!,
      settings: { [key!]: value! },
      moveCredential: flags["move-credential"],
    };
    const info = await ask(setAdapter, request, context);
    return { data: info, text: `${info.id}: ${key} is set` };
  },
});
