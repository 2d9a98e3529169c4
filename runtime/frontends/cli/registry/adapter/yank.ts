import { yankCommand } from "../by_kind.ts";

export default yankCommand("adapter");
