name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

concurrency: release

jobs:
  test:
    uses: ./.github/workflows/test.yaml

  publish:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      - uses: mlugg/setup-zig@v2
        with:
          version: 0.15.2
      - uses: goreleaser/goreleaser-action@v7
        with:
          version: v2.11.2
          args: release --clean --timeout 55m
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}

  # The client ignores a commit that keeps the version, so the version and the list
  # of its downloads reach the branch in one push. This job can be run again alone.
  list:
    needs: publish
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      - name: List the release for installs from git
        env:
          BRANCH: ${{ github.event.repository.default_branch }}
          GH_TOKEN: ${{ secrets.GITHUB_TOKEN }}
        run: |
          gh release download "$GITHUB_REF_NAME" --pattern checksums.txt --dir dist
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          go run ./internal/release list "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
          git add hooks/release.txt marketplace.json .claude-plugin/marketplace.json
          git commit -m "List the downloads of $GITHUB_REF_NAME"
          git fetch origin "$BRANCH"
          git merge --no-edit FETCH_HEAD
          git push origin "HEAD:refs/heads/$BRANCH"
