# The bundled catalog, in the format of docs/catalog.md. Its URLs were not checked live.
adapter_catalog: 1
adapters:
  - id: github
    title: GitHub
    description: Repositories, issues, pull requests, releases and Actions
    keywords: [git, code, source, hosting, ci, workflow, tickets, commits]
    spec: https://raw.githubusercontent.com/github/rest-api-description/main/descriptions/api.github.com/api.github.com.json
    base_url: https://api.github.com
    auth: bearer
    note: >-
      Public data needs no token: install with --auth none.
  - id: slack
    title: Slack
    description: Messages, channels and users of a Slack workspace
    keywords: [chat, messaging, team, conversation, notification]
    spec: https://raw.githubusercontent.com/slackapi/slack-api-specs/master/web-api/slack_web_openapi_v2.json
    base_url: https://slack.com/api
    auth: bearer
    error_when: .ok == false
  - id: netlify
    title: Netlify
    description: Sites, deploys, forms and DNS on Netlify
    keywords: [hosting, website, deployment, static, frontend]
    spec: https://raw.githubusercontent.com/netlify/open-api/master/swagger.yml
    base_url: https://api.netlify.com/api/v1
    auth: bearer
  - id: openai
    title: OpenAI
    description: Text, image and audio models, embeddings and files
    keywords: [ai, llm, gpt, completion, transcription]
    spec: https://raw.githubusercontent.com/openai/openai-openapi/master/openapi.yaml
    base_url: https://api.openai.com/v1
    auth: bearer
  - id: gmail
    title: Gmail
    description: Messages, threads, drafts and labels of a mailbox
    keywords: [google, email, mail, inbox, send]
    spec: https://gmail.googleapis.com/$discovery/rest?version=v1
    base_url: https://gmail.googleapis.com
    auth: bearer
    note: Takes an OAuth access token from Google.
  - id: google-calendar
    title: Google Calendar
    description: Calendars, events and free or busy times
    keywords: [meeting, schedule, appointment, agenda]
    spec: https://calendar-json.googleapis.com/$discovery/rest?version=v3
    base_url: https://www.googleapis.com/calendar/v3
    auth: bearer
    note: Takes an OAuth access token from Google.
  - id: google-drive
    title: Google Drive
    description: Files, folders and their sharing
    keywords: [storage, documents, upload, download]
    spec: https://www.googleapis.com/discovery/v1/apis/drive/v3/rest
    base_url: https://www.googleapis.com/drive/v3
    auth: bearer
    note: Takes an OAuth access token from Google.
  - id: google-sheets
    title: Google Sheets
    description: Spreadsheets and the values of their cells
    keywords: [table, rows, columns]
    spec: https://sheets.googleapis.com/$discovery/rest?version=v4
    base_url: https://sheets.googleapis.com
    auth: bearer
    note: Takes an OAuth access token from Google.
  - id: google-tasks
    title: Google Tasks
    description: To-do lists and their tasks
    keywords: [todo, reminder, checklist]
    spec: https://tasks.googleapis.com/$discovery/rest?version=v1
    base_url: https://tasks.googleapis.com
    auth: bearer
    note: Takes an OAuth access token from Google.
  - id: youtube
    title: YouTube
    description: Videos, channels, playlists and comments
    keywords: [google, streaming, captions]
    spec: https://youtube.googleapis.com/$discovery/rest?version=v3
    base_url: https://youtube.googleapis.com
    auth: bearer
    note: Takes an OAuth access token from Google. For an API key, install with --auth query:key.
  - id: digitalocean
    title: DigitalOcean
    description: Droplets, Kubernetes clusters, databases and domains
    keywords: [cloud, servers, vm, infrastructure, hosting, dns]
    spec: https://api-engineering.nyc3.digitaloceanspaces.com/spec-ci/DigitalOcean-public.v2.yaml
    base_url: https://api.digitalocean.com
    auth: bearer
  - id: discord
    title: Discord
    description: Guilds, channels, messages and members
    keywords: [chat, messaging, community, bot]
    spec: https://raw.githubusercontent.com/discord/discord-api-spec/main/specs/openapi.json
    base_url: https://discord.com/api/v10
    auth: header:Authorization
    note: Store the secret with its prefix, as "Bot TOKEN".
  - id: figma
    title: Figma
    description: Design files, components, comments and image exports
    keywords: [ui, mockup, prototype]
    spec: https://raw.githubusercontent.com/figma/rest-api-spec/main/openapi/openapi.yaml
    base_url: https://api.figma.com
    auth: header:X-Figma-Token
  - id: resend
    title: Resend
    description: Send email, and manage domains and contacts
    keywords: [mail, transactional, newsletter]
    spec: https://raw.githubusercontent.com/resend/resend-openapi/main/resend.yaml
    base_url: https://api.resend.com
    auth: bearer
  - id: open-meteo
    title: Open-Meteo
    description: Weather forecasts for any coordinates, with no key
    keywords: [temperature, rain, wind, climate]
    spec: https://raw.githubusercontent.com/open-meteo/open-meteo/main/openapi/forecast.yml
    base_url: https://api.open-meteo.com
    auth: none
  - id: stripe
    title: Stripe
    description: Payments, customers, invoices and subscriptions
    keywords: [billing, checkout, charge, refund, card, money]
    spec: https://raw.githubusercontent.com/stripe/openapi/master/openapi/spec3.yaml
    base_url: https://api.stripe.com
    auth: bearer
  - id: twilio
    title: Twilio
    description: Text messages, voice calls and phone numbers
    keywords: [sms, mms, messaging, telephony, send]
    spec: https://raw.githubusercontent.com/twilio/twilio-oai/main/spec/json/twilio_api_v2010.json
    base_url: https://api.twilio.com
    auth: basic
    note: Store the secret as ACCOUNT_SID:AUTH_TOKEN.
  - id: jira
    title: Jira Cloud
    description: Issues, projects and workflows of a Jira site
    keywords: [atlassian, tickets, bugs, tracker, tasks]
    spec: https://developer.atlassian.com/cloud/jira/platform/swagger-v3.v3.json
    base_url_example: https://YOUR-SITE.atlassian.net
    auth: basic
    note: Store the secret as EMAIL:API_TOKEN.
  - id: box
    title: Box
    description: Files, folders and collaborations in Box
    keywords: [storage, documents, sharing]
    spec: https://opensource.box.com/box-openapi/openapi.json
    base_url: https://api.box.com/2.0
    auth: bearer
    note: Takes an OAuth access token.
  - id: asana
    title: Asana
    description: Tasks, projects, goals and portfolios
    keywords: [todo, tickets, tracker, work, management]
    spec: https://raw.githubusercontent.com/Asana/developer-docs/master/defs/asana_oas.yaml
    base_url: https://app.asana.com/api/1.0
    auth: bearer
  - id: bitbucket
    title: Bitbucket Cloud
    description: Repositories, pull requests and pipelines
    keywords: [atlassian, git, code, source, ci, commits]
    spec: https://bitbucket.org/api/swagger.json
    base_url: https://api.bitbucket.org/2.0
    auth: bearer
    note: For EMAIL:API_TOKEN in place of an access token, install with --auth basic.
  - id: zoom
    title: Zoom
    description: Meetings, webinars and recordings
    keywords: [video, conference, call]
    spec: https://marketplace.zoom.us/docs/api-reference/zoom-api/Zoom%20API.oas2.json
    base_url: https://api.zoom.us/v2
    auth: bearer
    note: Takes an OAuth access token.
  - id: sendgrid
    title: SendGrid
    description: Send email, and manage templates and contacts
    keywords: [mail, transactional, newsletter, campaign]
    spec: https://raw.githubusercontent.com/sendgrid/sendgrid-oai/main/oai.json
    base_url: https://api.sendgrid.com/v3
    auth: bearer
  - id: spotify
    title: Spotify
    description: Tracks, albums, artists, playlists and playback
    keywords: [music, songs, audio, podcast]
    spec: https://developer.spotify.com/_data/documentation/web-api/reference/open-api-schema.yml
    base_url: https://api.spotify.com/v1
    auth: bearer
    note: Takes an OAuth access token.
  - id: twitter
    title: X (Twitter)
    description: Posts, timelines, users and lists
    keywords: [tweets, social, media]
    spec: https://api.twitter.com/2/openapi.json
    base_url: https://api.twitter.com
    auth: bearer
  - id: vercel
    title: Vercel
    description: Projects, deployments and domains on Vercel
    keywords: [hosting, website, deploy, frontend, serverless]
    spec: https://openapi.vercel.sh/
    base_url: https://api.vercel.com
    auth: bearer
  - id: linode
    title: Linode
    description: Compute instances, volumes, Kubernetes and domains
    keywords: [akamai, cloud, servers, vm, infrastructure, hosting, dns]
    spec: https://www.linode.com/docs/api/openapi.yaml
    base_url: https://api.linode.com/v4
    auth: bearer
  - id: hetzner
    title: Hetzner Cloud
    description: Servers, volumes, networks and load balancers
    keywords: [vm, infrastructure, hosting]
    spec: https://docs.hetzner.cloud/spec.json
    base_url: https://api.hetzner.cloud/v1
    auth: bearer
  - id: launchdarkly
    title: LaunchDarkly
    description: Feature flags, segments and environments
    keywords: [toggles, rollout, experiment]
    spec: https://launchdarkly.github.io/ld-openapi/openapi.json
    base_url: https://app.launchdarkly.com/api/v2
    auth: header:Authorization
  - id: plaid
    title: Plaid
    description: Bank accounts, balances and transactions
    keywords: [banking, finance, money]
    spec: https://raw.githubusercontent.com/plaid/plaid-openapi/master/2020-09-14.yml
    base_url: https://production.plaid.com
    auth: header:PLAID-SECRET
    note: >-
      Calls need your client id too: rote adapter set plaid headers '{"PLAID-CLIENT-ID":"ID"}'.
  - id: square
    title: Square
    description: Payments, orders, inventory and customers of a seller
    keywords: [pos, retail, commerce, checkout, invoices]
    spec: https://raw.githubusercontent.com/square/connect-api-specification/master/api.json
    base_url: https://connect.squareup.com
    auth: bearer
  - id: xero
    title: Xero Accounting
    description: Invoices, contacts, accounts and reports
    keywords: [bookkeeping, finance, bills, expenses]
    spec: https://raw.githubusercontent.com/XeroAPI/Xero-OpenAPI/master/xero_accounting.yaml
    base_url: https://api.xero.com/api.xro/2.0
    auth: bearer
    note: Takes an OAuth access token.
  - id: dockerhub
    title: Docker Hub
    description: Image repositories, tags and access tokens
    keywords: [containers, registry]
    spec: https://raw.githubusercontent.com/docker/docs/main/docker-hub/api/latest.yaml
    base_url: https://hub.docker.com
    auth: bearer
    note: Takes the bearer token that Docker Hub's login returns.
  - id: elevenlabs
    title: ElevenLabs
    description: Text to speech, and voices
    keywords: [ai, audio, tts, synthesis]
    spec: https://api.elevenlabs.io/openapi.json
    base_url: https://api.elevenlabs.io
    auth: header:xi-api-key
  - id: vimeo
    title: Vimeo
    description: Videos, showcases and channels
    keywords: [streaming, upload]
    spec: https://raw.githubusercontent.com/vimeo/openapi/master/api.yaml
    base_url: https://api.vimeo.com
    auth: bearer
  - id: postmark
    title: Postmark
    description: Send email, and read bounces and delivery statistics
    keywords: [mail, transactional, templates]
    spec: https://postmarkapp.com/swagger/server.yml
    base_url: https://api.postmarkapp.com
    auth: header:X-Postmark-Server-Token
  - id: mux
    title: Mux
    description: Video assets, live streams and playback data
    keywords: [streaming, encoding]
    spec: https://docs.mux.com/api-spec.json
    base_url: https://api.mux.com
    auth: basic
    note: Store the secret as TOKEN_ID:TOKEN_SECRET.
  - id: ynab
    title: YNAB
    description: Budgets, accounts, categories and transactions
    keywords: [personal, finance, money, expenses, spending]
    spec: https://api.youneedabudget.com/papi/spec-v1-swagger.json
    base_url: https://api.ynab.com/v1
    auth: bearer
  - id: wikimedia
    title: Wikimedia
    description: Page views, edit counts and other statistics of Wikipedia and its sister sites
    keywords: [wiki, encyclopedia, analytics]
    spec: https://wikimedia.org/api/rest_v1/?spec
    base_url: https://wikimedia.org/api/rest_v1
    auth: none
  - id: devto
    title: DEV Community
    description: Articles, comments and users on dev.to
    keywords: [forem, blog, posts, publishing]
    spec: https://raw.githubusercontent.com/forem/forem/main/swagger/v1/api_v1.json
    base_url: https://dev.to
    auth: header:api-key
