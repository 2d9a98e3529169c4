/** What a probe loads. */
import "../main.ts";
import "../probe.ts";
