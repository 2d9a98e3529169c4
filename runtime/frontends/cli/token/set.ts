import { setToken } from "../../../api/adapters.ts";
import { checkName, type Home } from "../../../base/home.ts";
import { command } from "../command.ts";
import { readSecret } from "../prompts.ts";
import { findSealed } from "./find.ts";

export default command({
  takes: "NAME",
  summary: "Store a secret, read from standard input or a hidden prompt",
  tooMany: "a secret is never taken from the command line, where other programs can see it",
  flags: {
    origin: { value: "URL", help: "The origin it may be sent to, if no adapter has it yet" },
    from: { value: "MARK", help: "Take a sealed credential, by its mark or as @N{QUERY}" },
  },
  examples: ["rote token set gitea < token.txt", "rote token set gitea --from '@2{.sha1}'"],
  async run([name], { origin, from }, context) {
    const { home, warn, ask } = context;
    const prompt = `Secret for ${checkName("credential", name!)}: `;
    const secret = from === undefined
      ? await readSecret(prompt)
      : (await findSealed(from, context)).value;
    const warnings: string[] = [];
    const stored = await ask(setToken, { name: name!, secret, origin }, {
      warn: (one) => warnings.push(one),
    });
    for (const warning of warnings) {
      const isNeedless = warning.startsWith("no adapter uses") && await isForModels(home, name!);
      if (!isNeedless) warn(warning);
    }
    return { data: stored, text: `stored ${name}${stored.origin ? ` for ${stored.origin}` : ""}` };
  },
});

async function isForModels(home: Home, name: string): Promise<boolean> {
  const { readModelConfig } = await import("../../../agents/models/config.ts");
  const { isProviderKey } = await import("../../../agents/models/endpoints.ts");
  try {
    return isProviderKey(name, readModelConfig(home));
  } catch {
    // The secret is stored by now, and a fault in config.yaml is for a run to report.
    return false;
  }
}
