/** What a run of a Play of calls loads. */
import "../../../adapters/http/request.ts";
import "../../../engine/answers/answer_check.ts";
import "../../../engine/steps/adapter.ts";
import "../../../actions/call/gateway.ts";
import "../../../plays/library/load.ts";
import "../main.ts";
import "../run/run.ts";
