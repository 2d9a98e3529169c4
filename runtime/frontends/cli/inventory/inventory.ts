import { baseUrlOf, listAdapters } from "../../../adapters/adapter.ts";
import { plural } from "../../../base/text.ts";
import { command } from "../command.ts";

export default command({
  summary: "List every endpoint that can be called, as adapter/ID",
  examples: ["rote inventory"],
  run(_words, _flags, { home }) {
    const endpoints = listAdapters(home).map((adapter) => adapter.state()).map((state) => ({
      endpoint: `adapter/${state.id}`,
      adapter: state.id,
      protocol: state.protocol,
      title: state.spec.title,
      operations: state.spec.operations,
      base_url: baseUrlOf(state),
    }));
    const rows = endpoints.map((one) => [
      one.endpoint,
      one.protocol,
      plural(one.operations, "operation"),
      one.base_url ?? "no base URL",
    ]);
    const hint = endpoints[0]
      ? `rote ${endpoints[0].adapter}_probe`
      : "rote adapter catalog search";
    return { data: { endpoints }, rows, ifEmpty: "no endpoints", hints: [hint] };
  },
});
