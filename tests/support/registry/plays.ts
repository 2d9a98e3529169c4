import { releasedSource, SHOP } from "./server.ts";

const call = (method, more) => ({ endpoint: "adapter/shop", method, ...more });

/** A Play with a step of each kind, as the arguments of `playPackage`. */
export const REFUNDS = [{
  name: "refund-late",
  version: "1.2.0",
  description: "Refund the orders of a customer that arrived late, and tell the team.",
  tags: ["orders", "refunds"],
  parameters: [
    { name: "customer", type: "string", required: true, description: "Whose orders to check" },
    { name: "days", type: "integer", default: 3, description: "How late is late" },
    { name: "reason", default: "late", valid_values: ["late", "lost"] },
  ],
  write_permissions: [{ adapter: "shop", tool: "refundOrder" }],
  permissions: { write: ["./reports"] },
  steps: {
    customer: call("getCustomer", { params: { id: "$customer" } }),
    orders: call("listOrders", { depends_on: ["customer"] }),
    today: { type: "process.exec", argv: ["date", "+%F"], read_only: true },
    refund: call("refundOrder", { depends_on: ["orders"], for_each: ".[]", after: ["today"] }),
    tell: { type: "play", play: "notify", depends_on: ["refund", "customer"] },
  },
  metadata: { rote_version: "0.3.0" },
}, {
  adapters: { shop: SHOP },
  calls: { "play/main.ts": { tell: "plays/notify/main.ts" } },
  files: {
    "play/deps.toml": '[[tools]]\nid = "jq"\n',
    "plays/notify/main.ts": releasedSource({
      name: "notify",
      steps: { send: { type: "process.exec", argv: ["mail", "team"], secrets: { KEY: "smtp" } } },
    }),
  },
}];
