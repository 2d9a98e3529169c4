import { openPlay } from "../../../api/open_play.ts";
import { admitted, requireApproval } from "../../../engine/consent/approval.ts";
import { digestToApprove, playTree } from "../../../engine/play_tree.ts";
import { preparePlay } from "../../../engine/prepare.ts";
import { PlayStore } from "../../../plays/library/store.ts";
import { STEP_KINDS } from "../../step_kinds.ts";
import { command } from "../command.ts";
import { choicesOf, INSTANCE_FLAGS, NAME_FLAGS } from "../shared/play_flags.ts";

export default command({
  takes: "PLAY",
  summary:
    "Allow a Play's writes and secrets, and let workers run it, until it or its adapters change",
  flags: { ...NAME_FLAGS, ...INSTANCE_FLAGS },
  examples: ["rote play approve close-stale"],
  async run([target], flags, { home, warn }) {
    await using setting = await openPlay(home, target!, { ...choicesOf(flags), warn });
    let shown: string[] = [];
    const { setting: bound } = await admitted(setting, (lines) => Boolean(shown = lines));
    const effects = await requireApproval(await preparePlay(bound, STEP_KINDS), () => true);
    const { play: { entry }, adapters, secrets, profiles } = bound;
    const treeDigest = await digestToApprove(await playTree(bound));
    new PlayStore(home).serve(treeDigest, { entry, adapters, secrets, profiles });
    const { name, package: pack, digest: ownDigest } = setting.play;
    const digest = pack?.digest ?? ownDigest;
    const data = { name, digest, effects };
    if (shown.length > 0) return { data, text: `${name} is approved to ${shown.join("\n")}` };
    if (effects.length > 0) {
      return { data, text: [`${name} is approved to`, ...effects].join("\n  ") };
    }
    if (pack) return { data, text: `${name} is approved already` };
    return { data, text: `${name} only reads, and needs no approval here; workers may now run it` };
  },
});
