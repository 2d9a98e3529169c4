import { searchCommand } from "../by_kind.ts";

export default searchCommand("adapter");
