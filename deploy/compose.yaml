# A relay and a PostgreSQL of its own, to try out or to copy from. See docs/containers.md.
name: afterword

x-afterword: &afterword
  image: afterword:0.2.0
  read_only: true
  # Kafka's compression libraries unpack their native code here.
  tmpfs: ["/tmp:exec"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-database: &database
  AFTERWORD_URL: postgres://shop@postgres/shop
  PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}

services:
  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: shop
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
    volumes: ["data:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, because the server that only sets the database up listens on a socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, shop]
      interval: 2s
      retries: 30

  migrate:
    <<: *afterword
    command: [migrate]
    environment: *database
    depends_on:
      postgres: {condition: service_healthy}

  relay:
    <<: *afterword
    environment:
      <<: *database
      PRINT_URL: ${PRINT_URL:?Say where the webhooks go}
      AFTERWORD_TOKEN: ${AFTERWORD_TOKEN:?Choose a token for the dashboard}
    volumes: ["./kubernetes/relay.yaml:/etc/afterword/relay.yaml:ro"]
    ports: ["127.0.0.1:8080:8080"]
    restart: unless-stopped
    # Longer than shutdown-grace, so that attempts in flight can finish.
    stop_grace_period: 30s
    depends_on:
      migrate: {condition: service_completed_successfully}

volumes:
  data:
