import { command } from "../command.ts";

export default command({
  takes: "PLAY",
  summary: "Print a Play's steps as a Mermaid flowchart",
  examples: ["rote play graph latest-comments"],
  async run([target], _flags, { home, warn }) {
    const [play, { graphStepsOf }, { mermaidOf }, { Vault }] = await Promise.all([
      (await import("../../../api/open_play.ts")).findPlay(home, target!, { warn }),
      import("../../../views/play_steps.ts"),
      import("../../../views/mermaid.ts"),
      import("../../../vault/vault.ts"),
    ]);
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
