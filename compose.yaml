services:
  spyglass:
    build: .
    image: spyglass
    restart: unless-stopped
    ports:
      - "127.0.0.1:${HOST_PORT:-8931}:8931"
    env_file:
      - path: .env
        required: false
    # These beat .env, whose values for them may be meant for the host.
    environment:
      SPYGLASS_HTTP_HOST: 0.0.0.0
      SPYGLASS_HTTP_PORT: "8931"
      SPYGLASS_DATA_DIR: /data
      SPYGLASS_BROWSER_SANDBOX: "false"
    extra_hosts:
      - host.docker.internal:host-gateway
    volumes:
      - data:/data
      - ./config:/config:ro
    read_only: true
    tmpfs:
      - /tmp
    # Chromium outgrows Docker's 64 MB.
    shm_size: 1gb
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

volumes:
  data:
