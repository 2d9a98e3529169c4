import { checkedToken, keepLogin, registryUrl } from "../../../registry/client/logins.ts";
import { RegistryClient } from "../../../registry/client/remote.ts";
import { command } from "../command.ts";
import { readSecret } from "../prompts.ts";
import { identity } from "./whoami.ts";

export default command({
  takes: "URL",
  tooMany: "a token is never taken from the command line, where other programs can see it",
  summary: "Store a registry's token, read from standard input, and make it the default registry",
  flags: { anonymous: { help: "Use no token, for public entries or a static copy" } },
  examples: ["rote registry login https://plays.example.com < token.txt"],
  async run([typed], { anonymous }, { home, warn }) {
    const url = registryUrl(typed!);
    const token = anonymous ? undefined : checkedToken(await readSecret(`Token for ${url}: `));
    if (token && !/^https:|^http:\/\/(127\.[\d.]+|localhost|\[::1\])([:/]|$)/.test(url)) {
      warn(`${url} is plain http, on which the token travels unencrypted`);
    }
    await (await RegistryClient.open(home, url, {})).requireProtocol();
    const outcome = await identity(await RegistryClient.open(home, url, { token }));
    await keepLogin(home, url, token);
    return outcome;
  },
});
