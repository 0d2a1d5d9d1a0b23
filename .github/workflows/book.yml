# Tests the course, and publishes the default branch's book. See book/publishing.md.
name: Book

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: book-${{ github.ref }}
  cancel-in-progress: ${{ github.ref_name != github.event.repository.default_branch }}

env:
  # The one setting. With the commit in it, a notebook installs the code that it was written for.
  COURSE_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}@${{ github.sha }}

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install torch without its GPU libraries
        run: |
          python -m venv .venv
          .venv/bin/pip install -c constraints.txt --no-deps torch --index-url https://download.pytorch.org/whl/cpu
      - run: make test

  wheels:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - run: pipx install uv
      - run: .ci/check-wheels

  # The set-up page's commands for a system without make.
  systems:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - if: runner.os == 'macOS'
        run: brew install libomp
      - run: pip install -c constraints.txt -e ".[book,cpu,lab]"
      - run: course doctor
      - run: course run --quick --simulated --solutions
      - run: course build

  publish:
    needs: test
    if: github.event_name != 'pull_request' && github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make book
      - name: Put the notebooks on a branch, where Colab can open them
        run: |
          export GIT_INDEX_FILE="$RUNNER_TEMP/notebooks.index"
          git --work-tree=_build/html/notebooks add --all
          commit=$(git -c user.name="Book workflow" -c user.email="" commit-tree "$(git write-tree)" -m "Notebooks for $GITHUB_SHA")
          git push --force origin "$commit:refs/heads/colab-notebooks"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - id: pages
        uses: actions/deploy-pages@v5
