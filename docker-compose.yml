# Over the challenge's template:  docker compose up --build
# The sandbox, from this repository:  docker compose up demo
# PostgreSQL and two replicas: see agent/docs/operations.md

x-agent: &agent
  build: ./agent
  env_file:
    - path: .env
      required: false
  stop_grace_period: 100s # Longer than a turn.

services:
  proxy:
    build: ./proxy
    ports: ["3000:3000"]
    environment:
      AGENT_URL: http://agent:8000
      IMAGES_DIR: /seed-images
      DB_PATH: /data/proxy.db
    volumes:
      - ./seed-images:/seed-images:ro
      - proxy-data:/data
    depends_on:
      agent:
        condition: service_healthy

  agent:
    <<: *agent
    restart: unless-stopped
    environment:
      PROXY_URL: http://proxy:3000
      DATABASE_URL: ${DATABASE_URL:-sqlite:////data/doris.db}
    volumes: [agent-data:/data]
    depends_on:
      postgres:
        condition: service_healthy
        required: false

  demo:
    <<: *agent
    profiles: [demo]
    command: [doris-sandbox, demo, --host, 0.0.0.0]
    ports: ["127.0.0.1:3000:3000"]
    environment:
      DATABASE_URL: sqlite:////data/doris.db
    volumes: [demo-data:/data]
    healthcheck:
      disable: true

  postgres:
    profiles: [postgres]
    image: postgres:17
    environment:
      POSTGRES_USER: doris
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-} # The image refuses to start until you set one.
    volumes: [postgres-data:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, doris]
      interval: 3s
      retries: 20

volumes:
  proxy-data:
  agent-data:
  demo-data:
  postgres-data:
