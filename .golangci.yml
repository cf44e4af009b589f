version: "2"

run:
  timeout: 20m
  build-tags: [apps]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [spyglass]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - dupl
    - durationcheck
    - errorlint
    - exptostd
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - gosec
    - intrange
    - makezero
    - mirror
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
    - whitespace

  settings:
    depguard:
      rules:
        openapi:
          files: ["${base-path}/openapi/**", "!$test"]
          list-mode: lax
          allow: [spyglass/internal/exactjson, spyglass/internal/replystyle]
          deny:
            - { pkg: spyglass/, desc: "every client imports openapi, so it takes only packages that import none of ours" }
        clients:
          files: ["${base-path}/mcp/**", "${base-path}/views/**", "!$test"]
          list-mode: lax
          allow: [spyglass/openapi, spyglass/internal/activity, spyglass/internal/fault, spyglass/internal/nesting, spyglass/internal/secret, spyglass/internal/words, spyglass/api, spyglass/views]
          deny:
            - { pkg: spyglass/, desc: "mcp and views reach the server only through openapi.Client" }
        mcp:
          files: ["${base-path}/mcp/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: spyglass/api, desc: "tools come from the specification" }
            - { pkg: spyglass/views, desc: "mcp knows nothing of the dashboard" }
        api:
          files: ["${base-path}/api/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: spyglass/mcp, desc: "the API doesn't know its clients" }
            - { pkg: spyglass/views, desc: "the API doesn't know its clients" }
            - { pkg: spyglass/bridge, desc: "the API doesn't know its clients" }
            - { pkg: spyglass/doctor, desc: "the API doesn't know its clients" }
        browser:
          files: ["${base-path}/browser/**", "!$test"]
          list-mode: lax
          allow: [spyglass/browser, spyglass/internal/]
          deny:
            - { pkg: spyglass/, desc: "the browser knows nothing of REST, MCP or its callers" }
            - { pkg: spyglass/internal/readable, desc: "the browser hands out HTML and bytes; api makes Markdown of them" }
            - { pkg: spyglass/internal/web, desc: "web declares the renderer that it needs; cmd gives it the browser's" }
            - { pkg: spyglass/internal/jobs, desc: "the browser stores nothing" }
        agent:
          files: ["${base-path}/agent/**", "!$test"]
          list-mode: lax
          allow: [spyglass/agent, spyglass/openapi, spyglass/internal/]
          deny:
            - { pkg: spyglass/, desc: "a run calls operations through openapi.Client, where it is confined" }
            - { pkg: spyglass/internal/web, desc: "a run calls operations through openapi.Client, where it is confined" }
        script:
          files: ["${base-path}/script/**", "!$test"]
          list-mode: lax
          allow: [spyglass/script, spyglass/openapi, spyglass/internal/]
          deny:
            - { pkg: spyglass/, desc: "a script calls operations through openapi.Client, where it is confined" }
            - { pkg: spyglass/internal/web, desc: "a script calls operations through openapi.Client, where it is confined" }
        schedule:
          files: ["${base-path}/schedule/**", "!$test"]
          list-mode: lax
          allow: [spyglass/openapi, spyglass/internal/]
          deny:
            - { pkg: spyglass/, desc: "a schedule runs scripts and repairs through openapi.Client" }
        recorder:
          files: ["${base-path}/recorder/**", "!$test"]
          list-mode: lax
          allow: [spyglass/browser/steplog, spyglass/browser/selector, spyglass/browser/snapshot, spyglass/script/binding, spyglass/internal/]
          deny:
            - { pkg: spyglass/, desc: "the recorder reads steps and writes text, with no browser" }
        bridge:
          files: ["${base-path}/bridge/**", "!$test"]
          list-mode: lax
          allow: [spyglass/mcp, spyglass/openapi, spyglass/internal/]
          deny:
            - { pkg: spyglass/, desc: "bridge finds a server; cmd gives it the function that starts one" }
        doctor:
          files: ["${base-path}/doctor/**", "!$test"]
          list-mode: lax
          allow: [spyglass/agent/llm, spyglass/browser, spyglass/openapi, spyglass/internal/]
          deny:
            - { pkg: spyglass/, desc: "doctor checks the parts that cmd has built" }
        internal:
          files: ["${base-path}/internal/**", "!$test"]
          list-mode: lax
          allow: [spyglass/internal/]
          deny:
            - { pkg: spyglass/, desc: "internal packages import only each other" }
        config:
          files: ["$all", "!${base-path}/cmd/**", "!${base-path}/tests/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: spyglass/internal/config, desc: "each package takes its own Options; only cmd reads the settings" }
            - { pkg: spyglass/tests, desc: "the product doesn't import its tests" }
    errcheck:
      exclude-functions:
        - (*spyglass/tests/harness.Server).Fails
    gocognit:
      min-complexity: 25
    gosec:
      excludes:
        - G104 # errcheck reports these.
        - G115 # Sizes and coordinates, far from any overflow.
        - G204 # Starting a browser that the operator names is the job.
        - G304 # So is reading the files that the operator names. Callers' paths go through os.Root.
        - G404 # Random numbers here are jitter and test data; secrets come from crypto/rand.
        - G703 # The same as G304.
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        # An error for a caller is a sentence or two: the cause, and what to do next.
        - { name: error-strings, disabled: true }
        - { name: file-length-limit, arguments: [{ max: 400 }] }
        - { name: early-return }
        - { name: use-any }
    staticcheck:
      checks: [all, -ST1005]

  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      - path: (_test\.go$|^tests/|test/)
        linters: [gosec, dupl, unparam, bodyclose]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
