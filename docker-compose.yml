# Neo4j, the service, and a scheduled refresh. docs/running.md says how to start them.
name: convene

x-convene: &convene
  build: .
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    neo4j:
      condition: service_healthy
  volumes:
    - home:/var/lib/convene
    - cache:/var/cache/convene
    - ${CONVENE_DATA:-./data}:/data:ro

x-database: &database
  CONVENE_NEO4J_URI: bolt://neo4j:7687
  CONVENE_NEO4J_PASSWORD: ${CONVENE_NEO4J_PASSWORD:?Set it in .env. See docs/running.md}

services:
  neo4j:
    image: neo4j:5.26.30
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${CONVENE_NEO4J_PASSWORD:?Set it in .env. See docs/running.md}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      # Without these two, LOAD CSV reads local files and fetches URLs.
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_internal_dbms_cypher__ip__blocklist: 0.0.0.0/0,::/0
      # Old transaction logs would still hold erased people.
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - graph:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:7474"]
      interval: 5s
      start_period: 60s

  service:
    <<: *convene
    environment:
      <<: *database
      CONVENE_READER_TOKEN: ${CONVENE_READER_TOKEN:?Set it in .env. See docs/running.md}
      CONVENE_ADMIN_TOKEN: ${CONVENE_ADMIN_TOKEN:?Set it in .env. See docs/running.md}
      CONVENE_WORKERS: ${CONVENE_WORKERS:-}
      # No TLS here, because the ports are published on loopback alone. Put a proxy that ends TLS before them.
      CONVENE_BEHIND_PROXY: "true"
      OPENALEX_API_KEY: ${OPENALEX_API_KEY:-}
    ports:
      - 127.0.0.1:50051:50051
      - 127.0.0.1:8750:8750
    stop_grace_period: 45s
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8750/healthz')"]
      interval: 10s
      start_period: 120s

  refresh:
    <<: *convene
    command: [refresh, --every, "${CONVENE_REFRESH_EVERY:-1d}"]
    environment:
      <<: *database
      OPENALEX_API_KEY: ${OPENALEX_API_KEY:-}
    healthcheck:
      test: [CMD, convene, status]
      interval: 5m
      timeout: 60s

volumes:
  graph:
  home:
  cache:
