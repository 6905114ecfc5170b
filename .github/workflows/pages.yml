# Publishes the site, with the single file and the zip beside it. In the repository's settings, set Pages to "GitHub Actions".
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v5
      - uses: actions/cache@v4
        with:
          path: ~/.cache/hindsight
          key: tools-${{ hashFiles('x', 'Cargo.lock', 'Trunk.toml') }}
      - id: pages
        uses: actions/configure-pages@v5
      - name: Build
        env:
          ADDRESS: ${{ steps.pages.outputs.base_url }}/
        run: |
          rustup update stable --no-self-update
          ./x package "$ADDRESS"
          cp target/handout/* dist/
      - uses: actions/upload-pages-artifact@v4
        with:
          path: dist

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
