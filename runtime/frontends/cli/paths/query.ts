/** What a query loads. */
import "../main.ts";
import "../query/query.ts";
