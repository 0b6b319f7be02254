# One complete plugin bundle for each platform. See docs/dev/release.md.
version: 2
project_name: chainguard

before:
  hooks:
    - go run ./internal/release prepare {{ if not .IsSnapshot }}{{ .Tag }}{{ end }}

builds:
  - &hook
    id: scope-reminder
    main: ./bin-src/scope-reminder
    binary: build/scope-reminder
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    env: [CGO_ENABLED=0]
    tags: [netgo, osusergo]
    flags: [-trimpath]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *hook
    id: memory-inject
    main: ./bin-src/memory-inject
    binary: build/memory-inject
  - <<: *hook
    id: instill-trigger
    main: ./bin-src/instill-trigger
    binary: build/instill-trigger

  # These two link tree-sitter. Not statically, because then ONNX Runtime would not load.
  - &with-c
    <<: *hook
    id: enforcer
    main: ./bin-src/enforcer
    binary: build/enforcer
    env: [CGO_ENABLED=1]
    overrides:
      - { goos: linux, goarch: amd64, env: [CC=zig cc -target x86_64-linux-gnu.2.28, CXX=zig c++ -target x86_64-linux-gnu.2.28] }
      - { goos: linux, goarch: arm64, env: [CC=zig cc -target aarch64-linux-gnu.2.28, CXX=zig c++ -target aarch64-linux-gnu.2.28] }
      - { goos: windows, goarch: amd64, env: [CC=zig cc -target x86_64-windows-gnu, CXX=zig c++ -target x86_64-windows-gnu] }
      - goos: darwin
        goarch: amd64
        env: [CC=zig cc -target x86_64-macos, CXX=zig c++ -target x86_64-macos]
        ldflags: &stubs ["-s -w -extldflags '-L.tools/release/stubs -F.tools/release/stubs'"]
      - goos: darwin
        goarch: arm64
        env: [CC=zig cc -target aarch64-macos, CXX=zig c++ -target aarch64-macos]
        ldflags: *stubs
  - <<: *with-c
    id: chainguard
    main: ./bin-src/chainguard
    binary: build/chainguard
    tags: []
    hooks:
      post: >-
        go run ./internal/release/mcpb -os {{ .Os }} -arch {{ .Arch }} -program "{{ .Path }}"
        -notices .tools/release/{{ .Os }}/THIRD-PARTY-NOTICES -o dist/chainguard_{{ .Os }}_{{ .Arch }}.mcpb

# The first run unpacks with tar, which every system has. The client reads only zip.
archives:
  - name_template: "chainguard_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz, zip]
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - { src: ".tools/release/{{ .Os }}", dst: . }

checksum:
  name_template: checksums.txt
  extra_files: &desktop
    - glob: dist/*.mcpb

release:
  github:
    owner: '{{ envOrDefault "GITHUB_REPOSITORY_OWNER" "" }}'
    name: '{{ envOrDefault "GITHUB_REPOSITORY" "" | base }}'
  extra_files: *desktop
  replace_existing_artifacts: true

changelog:
  disable: true
