# A PostgreSQL server for BENCH_DB; see docs/install.md.
services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: bench
      POSTGRES_DB: bench
      POSTGRES_PASSWORD: "${POSTGRES_PASSWORD:?choose a password and set POSTGRES_PASSWORD}"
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

volumes:
  data:
