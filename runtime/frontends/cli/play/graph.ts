import { findPlay } from "../../../api/open_play.ts";
import { Vault } from "../../../vault/vault.ts";
import { mermaidOf } from "../../../views/mermaid.ts";
import { graphStepsOf } from "../../../views/play_steps.ts";
import { command } from "../command.ts";

export default command({
  takes: "PLAY",
  summary: "Print a Play's steps as a Mermaid flowchart",
  examples: ["rote play graph latest-comments"],
  async run([target], _flags, { home, warn }) {
    const play = await findPlay(home, target!, { warn });
    const { redactor } = await new Vault(home).open();
    const all = graphStepsOf(play, (text) => redactor.text(text));
    if (all.length === 0) warn(`${play.name} has no steps: its code does the work`);
    const mermaid = mermaidOf(all);
    const steps = all.map(({ name, action, needs, marks }) => (
      { name, action, depends_on: needs, marks }
    ));
    return { data: { name: play.name, steps, mermaid }, text: mermaid };
  },
});
