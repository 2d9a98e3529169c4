/** What a probe loads. */
import "../main.ts";
import "../probe/probe.ts";
