# First:  cp agent/.env.example .env
# Over the challenge's template:  docker compose up --build
# The sandbox, from this repository:  docker compose up demo
# PostgreSQL and two replicas: see agent/docs/operations.md

services:
  proxy: # The template's own, which must stay as it is.
    build: ./proxy
    ports: ["3000:3000"]
    environment:
      AGENT_URL: http://agent:8000
      IMAGES_DIR: /seed-images
      DB_PATH: /data/proxy.db
    volumes:
      - ./seed-images:/seed-images:ro
      - proxy-data:/data
    depends_on: [agent]

  agent:
    build: ./agent
    env_file: .env # Without a DATABASE_URL there, the image keeps SQLite in /data.
    environment:
      PROXY_URL: http://proxy:3000
    volumes: [agent-data:/data]
    restart: unless-stopped # Also until PostgreSQL, if it is used, is up.
    stop_grace_period: 100s # Longer than a turn.

  demo:
    profiles: [demo]
    build: ./agent
    command: [doris-sandbox, demo, --host, 0.0.0.0]
    ports: ["127.0.0.1:3000:3000"]
    env_file: .env
    environment:
      DATABASE_URL: sqlite:////data/doris.db
    volumes: [demo-data:/data]
    stop_grace_period: 100s
    healthcheck:
      disable: true

  postgres:
    profiles: [postgres]
    image: postgres:17
    environment:
      POSTGRES_USER: doris
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-} # The image refuses to start until you set one.
    volumes: [postgres-data:/var/lib/postgresql/data]

volumes:
  proxy-data: {}
  agent-data: {}
  demo-data: {}
  postgres-data: {}
