import { setAdapter } from "../../../api/adapters.ts";
import { command } from "../command.ts";

export default command({
  takes: "ID KEY VALUE",
  summary: "Change a setting; fingerprints stay the same",
  flags: { "move-credential": { help: "Let the credential follow the adapter to another origin" } },
  examples: [
    "rote adapter set gitea write_guard audit",
    "rote adapter set gitea base_url https://new.example.com/api/v1 --move-credential",
  ],
  async run([id, key, value], { "move-credential": moveCredential }, { ask }) {
    const info = await ask(setAdapter, { id: id!, settings: { [key!]: value! }, moveCredential });
    return { data: info, text: `${info.id}: ${key} is set` };
  },
});
