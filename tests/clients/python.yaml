content_type_overrides:
  application/x-ndjson: application/octet-stream
