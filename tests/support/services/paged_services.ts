/** Small models of how services page. Each sends three items at most, whatever size is asked for. */
import { specSession } from "../library.ts";
import { openapi, operation, parameter } from "../servers.ts";

const json = (body, headers = {}, status = 200) =>
  Response.json(body, {
    status,
    headers: Object.entries(headers).filter(([, value]) => value !== undefined),
  });

/** The ways to cut a list. `next` is the position after a page, and undefined after the last. */
function cutsOf(all) {
  const from = (start = 0) => {
    const next = +start + 3 < all.length ? +start + 3 : undefined;
    return { rows: all.slice(+start, +start + 3), next, token: next && `t${next}`, more: !!next };
  };
  const indexOf = (id) => all.findIndex((row) => row.id === id);
  return {
    all,
    total: all.length,
    pages: Math.ceil(all.length / 3),
    from,
    page: (number, first = 1) => from(Math.max((number ?? first) - first, 0) * 3),
    token(token = "t0") {
      if (!/^t\d+$/.test(token)) throw json({ message: "bad token" }, {}, 400);
      return from(token.slice(1));
    },
    after: (id) => from(indexOf(id) + 1),
    before: (id) => all.slice(Math.max(indexOf(id) - 3, 0), indexOf(id)),
  };
}

/** Name: [arguments, answer, options]. In arguments, `#` marks an integer and `{}` an object. */
export const FOLLOWED = {
  Pipedrive: ["start# limit#", ({ start = 0 }, { from }) => ({
    success: true,
    data: from(start).rows.length ? from(start).rows : null,
    additional_data: {
      pagination: {
        start: +start,
        limit: 3,
        more_items_in_collection: from(start).more,
        next_start: from(start).next,
      },
    },
  })],
  Intercom: ["starting_after per_page#", ({ starting_after: at }, { token, total, pages }) => ({
    type: "list",
    data: token(at).rows,
    total_count: total,
    pages: {
      page: 1,
      per_page: 3,
      total_pages: pages,
      next: token(at).token && { page: 2, starting_after: token(at).token },
    },
  })],
  "Intercom search": ["pagination{starting_after,per_page}", ({ pagination }, { token, total }) => {
    const { rows, token: starting_after } = token(pagination?.starting_after);
    return {
      data: rows,
      total_count: total,
      pages: { next: starting_after && { starting_after } },
    };
  }, { post: true }],
  Nexus: ["continuationToken", ({ continuationToken: at }, { token }) => (
    { items: token(at).rows, continuationToken: token(at).token ?? null }
  )],
  RingCentral: ["pageToken recordCount#", ({ pageToken: at }, { token }) => (
    { records: token(at).rows, navigation: { prevPageToken: at, nextPageToken: token(at).token } }
  )],
  Kaiko: ["continuation_token page_size#", ({ continuation_token: at }, { token }, url) => ({
    result: "success",
    data: token(at).rows,
    continuation_token: token(at).token,
    next_url: token(at).token && `${url}?continuation_token=${token(at).token}`,
  })],
  RumbleUp: ["_start _count#", ({ _start: at }, { token, total }) => (
    { total, count: token(at).rows.length, data: token(at).rows, next_token: token(at).token }
  )],
  Polympics: ["page# per_page#", ({ page: n = 0 }, { page, pages, total }) => (
    { page: +n, per_page: 3, pages, results: total, data: page(n, 0).rows }
  )],
  "Trello actions": [
    "before since limit#",
    ({ before, since }, cut) => since ? cut.before(since) : cut.after(before).rows,
  ],
  Mailchimp: ["offset# count#", ({ offset }, { from, total }, url) => (
    { members: from(offset).rows, total_items: total, _links: [{ rel: "self", href: url }] }
  )],
  Zoom: ["next_page_token page_number# page_size#", ({ next_page_token: at }, cut) => ({
    page_count: cut.pages,
    total_records: cut.total,
    next_page_token: cut.token(at).token ?? "",
    users: cut.token(at).rows,
  })],
  Keycloak: ["first# max#", ({ first }, { from }) => from(first).rows],
  Mattermost: ["page# per_page#", ({ page: n }, { page }) => page(n, 0).rows],
  "Gitea with a capped limit": [
    "page# limit#",
    ({ page: n }, { page, total }) => json(page(n).rows, { "x-total-count": total }),
    { given: { limit: 100 } },
  ],
  "Gitea counting only the page": [
    "page# limit#",
    ({ page: n }, { page }) => json(page(n).rows, { "x-total-count": page(n).rows.length }),
  ],
  "Gitea with null for no items": [
    "page# limit#",
    ({ page: n }, { page }) => json(page(n).rows.length ? page(n).rows : null),
  ],
  "Gitea sending all, with a link to page 2": [
    "page# limit#",
    ({ page: n }, cut, url) =>
      json(n ? cut.page(n).rows : cut.all, {
        "x-total-count": cut.total,
        link: cut.page(n).more
          ? `<${url}?page=${+(n ?? 1) + 1}>; rel="next"`
          : `<${url}>; rel="first"`,
      }),
  ],
  "Gitea's combined status": ["page# limit#", ({ page: n }, { page, total }) => {
    const { rows } = page(n);
    const body = { state: rows.length ? "success" : "", total_count: rows.length };
    return json({ ...body, statuses: rows.length ? rows : null }, { "x-total-count": total });
  }],
  "Gitea's tree": ["page# per_page#", ({ page: n = 1 }, { page, total }) => (
    { tree: page(n).rows, truncated: page(n).more, page: +n, total_count: total }
  )],
  Spotify: [
    "offset# limit#",
    ({ offset = 0 }, cut, url) => ({
      tracks: {
        href: url,
        items: cut.from(offset).rows,
        limit: 3,
        next: cut.from(offset).next ? `${url}?offset=${cut.from(offset).next}` : null,
        offset: +offset,
        total: cut.total,
      },
    }),
  ],
  eBay: [
    "offset limit",
    ({ offset = 0 }, cut, url) => ({
      total: cut.total,
      limit: 3,
      offset: +offset,
      itemSummaries: cut.total ? cut.from(offset).rows : undefined,
      next: cut.from(offset).next && `${url}?offset=${cut.from(offset).next}`,
    }),
  ],
  Twitch: [
    "after first#",
    ({ after: at }, cut) => ({
      data: cut.token(at).rows,
      pagination: { cursor: cut.token(at).token },
    }),
  ],
  Okta: [
    "after limit#",
    ({ after: at }, cut, url) =>
      json(cut.token(at).rows, {
        link: `<${url}>; rel="self"` +
          (cut.token(at).more ? `, <${url}?after=${cut.token(at).token}>; rel="next"` : ""),
      }),
  ],
  CouchDB: [
    "bookmark limit#",
    ({ bookmark: at = "t0" }, cut) => ({
      docs: cut.token(at).rows,
      bookmark: `t${+at.slice(1) + cut.token(at).rows.length}`,
    }),
  ],
  Recurly: [
    "limit#",
    ({ cursor: at }, cut, url) => ({
      object: "list",
      has_more: cut.token(at).more,
      next: cut.token(at).token ? `/${url.split("/").at(-1)}?cursor=${cut.token(at).token}` : null,
      data: cut.token(at).rows,
    }),
  ],
  YouTube: [
    "pageToken maxResults#",
    ({ pageToken: at }, cut) => ({
      kind: "x",
      etag: "e",
      nextPageToken: cut.token(at).token,
      pageInfo: { totalResults: cut.total, resultsPerPage: 3 },
      items: cut.token(at).rows,
    }),
  ],
  SonarQube: [
    "p# ps#",
    ({ p = 1 }, cut) => ({
      paging: { pageIndex: +p, pageSize: 3, total: cut.total },
      components: cut.page(p).rows,
    }),
  ],
  S3: [
    "continuation-token max-keys#",
    ({ "continuation-token": at }, cut) => ({
      Contents: cut.token(at).rows,
      KeyCount: 3,
      ContinuationToken: at,
      IsTruncated: cut.token(at).more,
      NextContinuationToken: cut.token(at).token,
    }),
  ],
  "a cursor that is echoed beside the next": [
    "cursor limit#",
    ({ cursor: at }, cut) => ({
      items: cut.token(at).rows,
      cursor: at ?? null,
      next: cut.token(at).token,
    }),
  ],
  "a marker that is an id": [
    "marker limit#",
    ({ marker }, cut) => ({ items: cut.after(marker).rows }),
  ],
  "Captain Data": [
    "page#",
    ({ page: n = 1 }, { page }, url) =>
      json(page(n).rows, { "x-pagination-next": page(n).more ? `${url}?page=${+n + 1}` : "null" }),
  ],
  "Campaign Deputy": ["lastEvaluatedKey", ({ lastEvaluatedKey: at }, { token }) => (
    { data: token(at).rows, NextKey: token(at).token ?? null, HasMore: token(at).more }
  )],
  WordPress: [
    "page# per_page# offset#",
    ({ page: n = 1 }, { page, pages, total }) =>
      n > Math.max(pages, 1)
        ? json({ code: "rest_post_invalid_page_number" }, {}, 400)
        : json(page(n).rows, { "x-wp-total": total, "x-wp-totalpages": pages }),
  ],
  Cloudflare: ["page# per_page#", ({ page: n = 1 }, { page, total }) => ({
    success: true,
    errors: [],
    messages: [],
    result: page(n).rows,
    result_info: { page: +n, per_page: 3, count: page(n).rows.length, total_count: total },
  })],
  Django: ["page#", ({ page: n = 1 }, { page, total }, url) => (
    { count: total, next: page(n).more ? `${url}?page=${+n + 1}` : null, results: page(n).rows }
  )],
  Spring: ["page# size#", ({ page: n = 0 }, { page, pages, total }) => ({
    content: page(n, 0).rows,
    pageable: { pageNumber: +n, offset: n * 3 },
    totalElements: total,
    totalPages: pages,
    last: !page(n, 0).more,
  })],
  Laravel: ["page#", ({ page: n = 1 }, { page, pages, total }) => (
    { data: page(n).rows, meta: { current_page: +n, last_page: pages || 1, total } }
  )],
  Algolia: ["page# hitsPerPage#", ({ page: n = 0 }, { page, pages, total }) => (
    { hits: page(n, 0).rows, nbHits: total, page: +n, nbPages: pages, exhaustiveNbHits: true }
  )],
  Elasticsearch: ["from# size#", ({ from: at }, { from, total }) => ({
    timed_out: false,
    _shards: { total: 50, failed: 0 },
    hits: { total: { value: total, relation: "eq" }, hits: from(at).rows },
  }), { post: true }],
  Solr: ["start# rows#", ({ start = 0 }, { from, total }) => (
    { response: { numFound: total, start: +start, docs: from(start).rows } }
  )],
  "a start that counts from 1": ["start# num#", ({ start = 1 }, { from }) => (
    { items: from(Math.max(start - 1, 0)).rows }
  )],
  Reddit: ["after before limit# count#", ({ after }, { token }) => (
    { kind: "Listing", data: { after: token(after).token ?? null, children: token(after).rows } }
  )],
  Facebook: ["after before limit#", ({ after }, { token }, url) => ({
    data: token(after).rows,
    paging: {
      cursors: { before: "t0", after: token(after).token ?? "t99" },
      next: token(after).token && `${url}?after=${token(after).token}`,
    },
  })],
  X: ["pagination_token since_id until_id max_results#", ({ pagination_token: at }, { token }) => ({
    data: token(at).rows.length ? token(at).rows : undefined,
    meta: { result_count: token(at).rows.length, next_token: token(at).token },
  })],
  "Twitter 1.1": ["cursor# count#", ({ cursor }, { from }) => (
    { users: from(cursor).rows, next_cursor: from(cursor).next ?? 0, previous_cursor: 0 }
  )],
  "an inclusive max_id": [
    "max_id since_id count#",
    ({ max_id, since_id }, cut) =>
      since_id
        ? cut.before(since_id)
        : cut.from(Math.max(cut.all.findIndex(({ id }) => id === max_id), 0)).rows,
  ],
  "Discord members": [
    "after limit#",
    ({ after }, cut) => cut.after(after).rows.map((user) => ({ user })),
  ],
  "Shopify since_id": ["since_id limit#", ({ since_id }, cut) => (
    { orders: cut.after(since_id).rows }
  )],
  "Stack Exchange": ["page# pagesize#", ({ page: n }, { page }) => (
    { items: page(n).rows, has_more: page(n).more, quota_max: 300, quota_remaining: 299 }
  )],
  MediaWiki: ["apcontinue continue aplimit#", ({ apcontinue: at }, { token }) => ({
    batchcomplete: "",
    continue: token(at).token && { apcontinue: token(at).token, continue: "-||" },
    query: { allpages: token(at).rows },
  })],
  "HubSpot 1": ["vidOffset# count#", ({ vidOffset: at = 100 }, { from }) => ({
    contacts: from(at - 100).rows,
    "has-more": from(at - 100).more,
    "vid-offset": +at + 3,
  })],
  "HubSpot 2": ["offset# limit#", ({ offset: at = 100 }, { from }) => (
    {
      companies: from(Math.max(at - 100, 0)).rows,
      "has-more": from(at - 100).more,
      offset: +at + 3,
    }
  )],
  Backblaze: ["startFileName startFileId maxFileCount#", ({ startFileName, startFileId }, cut) => {
    const { rows, token = null } = cut.token(startFileId && startFileName);
    return { files: rows, nextFileName: token, nextFileId: token };
  }],
  "AWS IAM": ["Marker MaxItems#", ({ Marker }, { token }) => (
    { Users: token(Marker).rows, IsTruncated: token(Marker).more, Marker: token(Marker).token }
  )],
  "AWS KMS": ["Marker Limit#", ({ Marker }, { token }) => (
    { Keys: token(Marker).rows, Truncated: token(Marker).more, NextMarker: token(Marker).token }
  )],
  "CloudWatch Logs": ["nextToken limit#", ({ nextToken: at = "t0" }, { token }) => ({
    events: token(at).rows,
    nextBackwardToken: "b0",
    nextForwardToken: `t${+at.slice(1) + token(at).rows.length}`,
  })],
  "Azure DevOps": [
    "continuationToken $top#",
    ({ continuationToken: at }, { token }) =>
      json({ count: token(at).rows.length, value: token(at).rows }, {
        "x-ms-continuationtoken": token(at).token,
      }),
  ],
  "Oracle REST": ["offset# limit#", ({ offset = 0 }, { from }, url) => ({
    items: from(offset).rows,
    hasMore: from(offset).more,
    count: from(offset).rows.length,
    links: from(offset).more ? [{ rel: "next", href: `${url}?offset=${+offset + 3}` }] : [],
  })],
  FHIR: ["_count#", ({ _getpages: at }, { token, total }, url) => ({
    resourceType: "Bundle",
    type: "searchset",
    total,
    link: [{ relation: "self", url }].concat(
      token(at).more ? { relation: "next", url: `${url}?_getpages=${token(at).token}` } : [],
    ),
    entry: total ? token(at).rows : undefined,
  })],
  OpenStack: ["marker limit#", ({ marker }, { after }, url) => ({
    servers: after(marker).rows,
    servers_links: after(marker).more
      ? [{ rel: "next", href: `${url}?marker=${after(marker).rows.at(-1).id}` }]
      : undefined,
  })],
  HAL: ["", ({ at }, { token }, url) => ({
    _embedded: { orders: token(at).rows },
    _links: { next: token(at).token && { href: `${url}?at=${token(at).token}` } },
  })],
  "OData 2": ["$top# $skip#", ({ $skip, $skiptoken: at = $skip }, { from }, url) => (
    { d: { results: from(at).rows, __next: from(at).next && `${url}?$skiptoken=${from(at).next}` } }
  )],
  Mailgun: ["limit#", ({ at = "t0" }, { token }, url) => (
    {
      items: token(at).rows,
      paging: { next: `${url}?at=t${+at.slice(1) + token(at).rows.length}`, first: url },
    }
  )],
  Confluence: ["start# limit#", ({ start = 0 }, { from }, url) => ({
    results: from(start).rows,
    size: from(start).rows.length,
    _links: {
      context: "/wiki",
      next: from(start).next && `/${url.split("/").at(-1)}?start=${from(start).next}`,
    },
  })],
  "Bitbucket Server": ["start# limit#", ({ start }, { from }) => (
    { values: from(start).rows, isLastPage: !from(start).more, nextPageStart: from(start).next }
  )],
  ServiceNow: [
    "sysparm_offset# sysparm_limit#",
    ({ sysparm_offset: at }, { from, total }) =>
      json({ result: from(at).rows }, { "x-total-count": total }),
  ],
  ArcGIS: ["resultOffset# resultRecordCount#", ({ resultOffset: at }, { from }) => ({
    features: from(at).rows,
    exceededTransferLimit: from(at).more || undefined,
  })],
  "Plaid transactions": ["options{offset,count}", ({ options }, { from, total }) => (
    { transactions: from(options?.offset).rows, total_transactions: total }
  ), { post: true }],
  "Zoho, with 204 for no items": [
    "page# per_page#",
    ({ page: n }, { page }) =>
      page(n).rows.length
        ? { data: page(n).rows, info: { count: page(n).rows.length, more_records: page(n).more } }
        : new Response(null, { status: 204 }),
  ],
  "World Bank": [
    "page# per_page#",
    (
      { page: n = 1 },
      { page, pages, total },
    ) => [{ page: +n, pages, per_page: "3", total }, page(n).rows],
  ],
  Flickr: ["page# per_page#", ({ page: n = 1 }, { page, pages, total }) => (
    {
      stat: "ok",
      photos: { page: +n, pages, total: `${total}`, photo: page(Math.min(n, pages)).rows },
    }
  )],
  "an offset that the spec calls a string": ["offset limit", ({ offset }, { from }) => (
    { rows: from(offset).rows }
  )],
  "links to the first page and the last, but not the next": [
    "page#",
    ({ page: n }, { page, pages }, url) =>
      json(page(n).rows, {
        link: `<${url}?page=1>; rel="first", <${url}?page=${pages}>; rel="last"`,
      }),
  ],
  "a page number in German": ["seite#", ({ seite }, { page }) => page(seite).rows],
  "a page number called current": ["current#", ({ current }, { page }) => page(current).rows],
  "a token under a name of its own": ["page_token", ({ page_token: at }, { token }) => (
    { items: token(at).rows, meta: { region: "eu", resume: token(at).token ?? null } }
  )],
  "the end of something else": ["page#", ({ page: n }, { page }) => (
    { items: page(n).rows, season: { next: null, has_more: false, is_last: true } }
  )],
  "an integer that is a filter": ["stars#", ({ stars }, { all }) => stars ? all.slice(1) : all],
  "a code of success that is 1": ["page#", ({ page: n }, { page }) => (
    { code: 1, msg: page(n).rows.length ? "done" : "no more data", data: page(n).rows }
  )],
  "Google Places": ["page#", ({ page: n }, { page }) => (
    { status: page(n).rows.length ? "OK" : "ZERO_RESULTS", results: page(n).rows }
  )],
  "WordPress, without its headers": [
    "page#",
    ({ page: n }, { page }) =>
      n > 1 && page(n).rows.length === 0
        ? json({ code: "rest_post_invalid_page_number" }, {}, 400)
        : page(n).rows,
  ],
  Airtable: ["offset pageSize#", ({ offset }, { token }) => (
    { records: token(offset).rows, offset: token(offset).token }
  )],
  "a header that holds the next id": [
    "after before limit#",
    ({ after, before }, cut) =>
      json(before ? cut.before(before) : cut.after(after).rows, {
        "cb-after": cut.after(after).rows.at(-1)?.id,
      }),
  ],
};

/** Nothing shows whether these lists are whole, or the server admits that they are not. */
export const REFUSED = {
  ...Object.fromEntries([
    [{ code: 0 }, { code: 429, msg: "rate limited", data: [] }],
    [{ code: 0, msg: "ok" }, { code: 50001, msg: "system busy", data: null }],
    [{ code: 1 }, { code: 0, data: [] }],
    [{ status: "OK" }, { status: "OVER_QUERY_LIMIT", data: [] }],
  ].map(([good, bad]) => [`a second page that is ${JSON.stringify(bad)}`, [
    "page#",
    ({ page: n }, { page }) => n > 1 ? bad : { ...good, data: page(n).rows },
    /a page that is an error/,
  ]])),
  "an integer that acts like a page number": [
    "blatt#",
    ({ blatt }, { page }) => page(blatt).rows,
    /blatt=2/,
  ],
  "a count of what remains": ["", (_, { from, total }) => (
    { items: from().rows, remaining: total - 3 }
  ), /there is more \(remaining\)/],
  "a link to a last page, and no argument": [
    "",
    (_, { from }, url) => json(from().rows, { link: `<${url}?page=3>; rel="last"` }),
    /there is more/,
  ],
  "only a limit": ["limit#", (_, { from }) => from().rows, /takes limit; .*"size"/],
  "a position of an unknown name": ["resume limit#", ({ resume }, { token }) => (
    { items: token(resume).rows, resume_with: token(resume).token }
  ), /rote adapter set api paging/],
  "a token of an unknown name": ["", (_, { token }) => (
    { items: token().rows, resume_token: "t3" }
  ), /there is more \(resume_token\)/],
  "a bound that is a time": [
    "before limit#",
    ({ before }, { from }) => before ? [] : from().rows,
    /whether it is the last/,
  ],
  "the newest items, oldest first": [
    "fromId before limit#",
    ({ fromId, before }, cut) =>
      before ? cut.before(before) : fromId ? cut.after(fromId).rows : cut.all.slice(-3),
    /both before and after/,
  ],
  "Dropbox, which goes on at another operation": ["limit#", (_, { from }) => (
    { entries: from().rows, cursor: "c", has_more: true }
  ), /there is more/],
  "a page that is full, in a spec with no arguments": [
    "",
    (_, cut) => ({ items: cut.from().rows, page: 1, per_page: 3 }),
    /is full/,
  ],
  "a header with the next range": [
    "",
    (_, cut) => json(cut.from().rows, { "next-range": cut.from().more ? "id ]x.." : undefined }),
    /next-range/,
  ],
  "a total that is named after the list": [
    "",
    (_, cut) => ({ transactions: cut.from().rows, total_transactions: cut.total }),
    /3 of the 8/,
  ],
  "more that is said in words": [
    "",
    (_, cut) => ({
      items: cut.from().rows,
      more_results: cut.from().more ? "MORE_RESULTS_AFTER_LIMIT" : "NO_MORE_RESULTS",
    }),
    /there is more/,
  ],
  "HTTP 206": ["", (_, { from }) => json(from().rows, { "content-range": "0-2/8" }, 206), /206/],
  "a range": ["", (_, { from }) => json(from().rows, { "content-range": "0-2/8" }), /3 of the 8/],
  "a total that grows": ["offset#", ({ offset = 0 }, { from }) => (
    { items: from(offset).rows, total: offset > 0 ? 9 : 8 }
  ), /from 8 to 9/],
  "a total that shrinks": ["offset#", ({ offset = 0 }, { from }) => (
    { items: from(offset > 0 ? +offset + 1 : 0).rows, total: offset > 0 ? 7 : 8 }
  ), /from 8 to 7/],
  "an end before the total": ["page#", ({ page: n = 1 }, { page }) => (
    { items: page(n).rows, total: 8, has_more: n < 2 }
  ), /6 of the 8/],
  "links that end before the header's total": [
    "",
    ({ p }, { from }, url) =>
      json(from(p).rows, {
        "x-total-count": 8,
        link: `<${url}?p=3>; rel="${p ? "prev" : "next"}"`,
      }),
    /6 of the 8/,
  ],
  "an order that changes": ["page#", ({ page = 1 }, { all }) => (
    [[0, 1, 2], [3, 0, 5], [6, 7]][page - 1]?.map((at) => all[at]) ?? []
  ), /on two pages/],
  "a search that timed out": [
    "",
    (_, { from }) => ({ timed_out: true, hits: from().rows }),
    /timed_out/,
  ],
  "an incomplete search": ["pageToken", (_, { from }) => (
    { files: from().rows, incompleteSearch: true }
  ), /incompleteSearch/],
  "a region that is unreachable": ["pageToken", (_, { from }) => (
    { instances: from().rows, unreachable: ["eu-1"] }
  ), /unreachable/],
  "a warning of truncation": ["", (_, { from }) => (
    { data: from().rows, warnings: ["results truncated due to limit"] }
  ), /warnings/],
  "a cut on a later page": ["page#", ({ page: n }, { page }) => (
    { items: page(n).rows, truncated: n > 1 }
  ), /truncated: true/],
  "an error beside an empty list": [
    "page#",
    ({ page: n }, { page }) => n > 1 ? { items: [], error: "slow down" } : { items: page(n).rows },
    /slow down/,
  ],
  "a message for a first page": [
    "cursor",
    () => ({ message: "Try later" }),
    /a page that is an error/,
  ],
  "a message for a later page": [
    "page#",
    ({ page: n }, { page }) => n > 1 ? { message: "Try later" } : { items: page(n).rows },
    /a page that is an error/,
  ],
  "an empty object for a later page": [
    "page#",
    ({ page: n }, { page }) => n > 1 ? {} : { items: page(n).rows },
    /no list at .items/,
  ],
  "a list that is renamed on the way": [
    "cursor",
    ({ cursor }, { token }) =>
      cursor ? { rows: token(cursor).rows } : { items: token().rows, next_cursor: "t3" },
    /no list/,
  ],
  "null for a page that was announced": [
    "cursor",
    ({ cursor }, { token }) => json(cursor ? null : { items: token().rows, next_cursor: "t3" }),
    /no list/,
  ],
  "an empty body": [
    "page#",
    ({ page: n }, { page }) => n > 1 ? new Response("") : page(n).rows,
    /no list/,
  ],
  "items in an object": [
    "cursor",
    (_, { all }) => ({ items: { a: all[0], b: all[1] } }),
    /no list/,
  ],
  "a 404 after a full page": [
    "page#",
    ({ page: n }, { page }) => n > 1 ? json({}, {}, 404) : page(n).rows,
    /HTTP 404/,
  ],
};

function operationOf(name, takes, { post } = {}) {
  const fields = takes.split(" ").filter(Boolean).map((word) => {
    const [, key, mark, inner] = /^([^#{]+)(#|\{(.*)\})?$/.exec(word);
    const properties = Object.fromEntries(inner?.split(",").map((one) => [one, {}]) ?? []);
    return [key, inner ? { type: "object", properties } : { type: mark ? "integer" : "string" }];
  });
  if (!post) {
    return { get: operation(name, fields.map(([key, one]) => parameter(key, "query", one))) };
  }
  const schema = { type: "object", properties: Object.fromEntries(fields) };
  return {
    post: { ...operation(name), requestBody: { content: { "application/json": { schema } } } },
  };
}

/** One adapter for all the models. `list(name, length)` gives the numbers of the items that arrive. */
export async function pagedSession(models) {
  const names = Object.keys(models);
  let all = [];
  const paths = names.map((name, at) => {
    const [takes, , options] = models[name];
    return [`/list${at}`, operationOf(`list${at}`, takes, options)];
  });
  const session = await specSession(openapi(Object.fromEntries(paths)), {
    prefix: "/wiki",
    answer({ path, query, body }) {
      const [, at] = /^\/wiki\/list(\d+)$/.exec(path) ?? [];
      if (!at) return json({}, {}, 404);
      const given = { ...query, ...body && JSON.parse(body) };
      try {
        return models[names[at]][1](given, cutsOf(all), session.web.url + path);
      } catch (refusal) {
        return refusal;
      }
    },
  });
  await session.rote.setAdapter("api", { read_only: "*" });
  async function list(name, length) {
    all = Array.from({ length }, (_, n) => ({ id: `i${n}`, n }));
    const { given = {} } = models[name][2] ?? {};
    const operation = `list${names.indexOf(name)}`;
    const { payload } = await session.work.call("api", operation, given, { allPages: true });
    return payload.map((item) => (item.user ?? item).n);
  }
  return { ...session, list };
}
