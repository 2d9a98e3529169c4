/**
 * What a call loads. For each file of this folder, bin/bundle makes a whole rote in which
 * these modules, and all that they import statically, are one file. The rest loads on demand.
 */
import "../../../adapters/http/request.ts";
import "../../../adapters/mcp/request.ts";
import "../call/call.ts";
import "../main.ts";
