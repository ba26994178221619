# For podman or docker; docs/deployment.md explains it.
#
#   docker compose up -d                            Postgres with pgvector, and nothing else
#   docker compose --profile stack up -d --build    the API, a worker and both sites as well

name: wuzzy

x-backend: &backend
  profiles: [stack]
  image: localhost/wuzzy-backend
  build:
    context: .
    dockerfile: deploy/Containerfile
    target: backend
  env_file:
    - path: .env
      required: false
  # These win over .env, whose addresses and folders are the host's.
  environment:
    HOST: 0.0.0.0
    PORT: "3000"
    WUZZY_HOME: /var/lib/wuzzy
    WUZZY_CACHE: /var/cache/wuzzy
    DATABASE_URL: ""
    DATABASE_READ_URL: ""
    POSTGRES_HOST: db
    POSTGRES_PORT: "5432"
    # Nothing that runs unattended holds the funded key.
    ATTESTER_PRIVATE_KEY: ""
    WUZZY_WALLET_KEY: ""
  volumes:
    - cache:/var/cache/wuzzy
  depends_on:
    migrate:
      condition: service_completed_successfully
  restart: unless-stopped

x-site: &site
  profiles: [stack]
  depends_on:
    backend:
      condition: service_healthy
      # nginx looks up the backend's address once.
      restart: true
  restart: unless-stopped

services:
  db:
    image: docker.io/pgvector/pgvector:pg18
    environment:
      POSTGRES_USER: ${POSTGRES_USER:-app}
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-app}
      POSTGRES_DB: ${POSTGRES_DB:-app}
    ports:
      - 127.0.0.1:${POSTGRES_PORT:-5432}:5432
    volumes:
      - db:/var/lib/postgresql
    # The default 64 MB is too little to build a vector index in parallel.
    shm_size: 1gb
    healthcheck:
      # Over TCP, because the first start runs a server on the socket alone for a moment.
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 2s
      retries: 60
    restart: unless-stopped

  migrate:
    <<: *backend
    command: [wuzzy-cli, migrate]
    depends_on:
      db:
        condition: service_healthy
    healthcheck:
      disable: true
    restart: "no"

  backend:
    <<: *backend
    # The image has the same check, but podman drops it from images in its default format.
    healthcheck:
      test: [CMD, curl, -fsS, -o, /dev/null, "http://127.0.0.1:3000/healthz"]
      interval: 10s
      timeout: 3s
      start_period: 5m
    # Long enough to finish a settlement that is in flight.
    stop_grace_period: 110s

  worker:
    <<: *backend
    command: [wuzzy-cli, worker]
    healthcheck:
      disable: true

  frontend:
    <<: *site
    image: localhost/wuzzy-frontend
    build:
      context: .
      dockerfile: deploy/Containerfile
      target: frontend
    # For your TLS proxy to forward to.
    ports:
      - 127.0.0.1:8080:80

  admin:
    <<: *site
    image: localhost/wuzzy-admin
    build:
      context: .
      dockerfile: deploy/Containerfile
      target: admin
    # Never on another interface. From elsewhere, use an SSH tunnel.
    ports:
      - 127.0.0.1:8081:80

volumes:
  db:
  cache:
