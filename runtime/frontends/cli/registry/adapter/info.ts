import { infoCommand } from "../by_kind.ts";

export default infoCommand("adapter");
