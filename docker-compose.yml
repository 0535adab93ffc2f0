# A PostgreSQL server for BENCH_DB, the web page and a worker; see docs/install.md.
#
# To keep the password between shells, put POSTGRES_PASSWORD=... in .env, which git ignores. For a bench
# on the host, put the line 127.0.0.1:5433:bench:bench:PASSWORD in ~/.pgpass, with mode 0600.
x-bench: &bench
  build: .
  restart: unless-stopped
  init: true # to reap what a crashed engine leaves behind
  depends_on:
    postgres:
      condition: service_healthy

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: bench
      POSTGRES_DB: bench
      POSTGRES_PASSWORD: &password "${POSTGRES_PASSWORD:?choose a password and set POSTGRES_PASSWORD}"
    ports:
      - "127.0.0.1:${POSTGRES_PORT:-5433}:5432" # a system server usually holds the host's 5432
    volumes:
      - data:/var/lib/postgresql/data
    shm_size: 256mb # parallel queries outgrow Docker's 64 MB
    healthcheck:
      # Over TCP, because the server that initializes the volume answers on the socket.
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "bench", "-d", "bench"]
      interval: 5s
      timeout: 5s
      retries: 12

  page:
    <<: *bench
    # The page has no login. On the host's own loopback address it turns away other sites' requests through a browser,
    # which it could not do behind a published port.
    network_mode: host
    command: ["serve", "--listen", "127.0.0.1:${PAGE_PORT:-8906}"]
    environment:
      BENCH_DB: "postgres://bench@127.0.0.1:${POSTGRES_PORT:-5433}/bench"
      PGPASSWORD: *password

  worker:
    <<: *bench
    command: ["worker", "--engine", "llc-19", "--engine", "llc-22", "--engine", "native"]
    environment:
      BENCH_DB: postgres://bench@postgres/bench
      PGPASSWORD: *password

volumes:
  data:
