# PostgreSQL, a server, and workers to scale. See scaling.md.
#
#   docker compose -f docs/cluster.compose.yaml --env-file .env up --build --scale worker=4
name: spyglass-cluster

x-settings: &settings
  # The password goes into an address, so keep it to letters and digits.
  SPYGLASS_DATABASE_URL: postgres://spyglass:${POSTGRES_PASSWORD:?set it in .env}@postgres/spyglass?sslmode=disable
  SPYGLASS_AUTH_TOKEN: ${SPYGLASS_AUTH_TOKEN:?set it in .env, to 32 characters or more}
  SPYGLASS_HTTP_HOST: 0.0.0.0
  SPYGLASS_HTTP_PORT: "8931"
  SPYGLASS_DATA_DIR: /data
  SPYGLASS_SCRIPTS_DIR: /scripts
  SPYGLASS_LOGINS_DIR: /logins
  SPYGLASS_BROWSER_SANDBOX: "false"

x-spyglass: &spyglass
  build: ..
  restart: unless-stopped
  depends_on:
    postgres:
      condition: service_healthy
  env_file:
    - path: ../.env
      required: false
  extra_hosts:
    - host.docker.internal:host-gateway
  read_only: true
  tmpfs:
    - /tmp
  shm_size: 1gb
  cap_drop:
    - ALL
  security_opt:
    - no-new-privileges:true

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: spyglass
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=spyglass]
      interval: 2s
      retries: 30

  server:
    <<: *spyglass
    ports:
      - "127.0.0.1:${HOST_PORT:-8931}:8931"
    environment:
      <<: *settings
      SPYGLASS_AGENT_MAX_CONCURRENT: "0"
      SPYGLASS_SCRIPT_BATCH_MAX_CONCURRENT: "0"
      SPYGLASS_SCHEDULE_MAX_CONCURRENT: "0"
    volumes:
      - data:/data
      - scripts:/scripts
      - logins:/logins
      - ../config:/config:ro

  worker:
    <<: *spyglass
    command: [worker, --drain=50s]
    # Longer than the drain, so that a job that is cut short can still say so.
    stop_grace_period: 1m
    deploy:
      replicas: 2
    environment: *settings
    volumes:
      # Each worker gets a data folder of its own.
      - /data
      - scripts:/scripts
      - logins:/logins
      - ../config:/config:ro

volumes:
  postgres:
  data:
  scripts:
  logins:
