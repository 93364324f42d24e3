# One process serves the API and the page, so no proxy stands between them. docs/lab.md lists the settings.
name: blinktrace

services:
  blinktrace:
    build: .
    ports:
      - "${BLINKTRACE_BIND:-127.0.0.1}:8000:8000"
      - "${BLINKTRACE_BIND:-127.0.0.1}:5173:8000"
    environment:
      BLINKTRACE_CHECKPOINT: "${BLINKTRACE_CHECKPOINT:+/checkpoint.safetensors}"
      BLINKTRACE_WORKERS:
      BLINKTRACE_QUEUE_SIZE:
      BLINKTRACE_MAX_FILE_MB:
      BLINKTRACE_MAX_MINUTES:
      BLINKTRACE_MAX_SIDE_PX:
    volumes:
      # Compose has no optional mount. Unset, an empty file is mounted and the shipped model is served.
      - type: bind
        source: "${BLINKTRACE_CHECKPOINT:-/dev/null}"
        target: /checkpoint.safetensors
        read_only: true
        bind:
          create_host_path: false
    restart: unless-stopped
    init: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: local # rotates, unlike the default
