#!/usr/bin/env bash
# Packs the built site as a zip, and as one HTML file that needs no server. ADDRESS is where its links will point.
# Usage: package.sh FOLDER [ADDRESS]
set -euo pipefail
mkdir -p "$1"
out=$(cd "$1" && pwd)
address=$(printf %s "${2:-}" | sed 's/&/\&amp;/g; s/"/%22/g')
cd "$(dirname "$0")/../dist"

as_url() { printf 'data:%s;base64,' "$1" && base64 <"$2" | tr -d '\n'; }
hold() { printf '<script type="text/plain" id="%s">%s</script>\n' "$1" "$(as_url "$2" "$3")"; } # ID TYPE FILE

# The page without its links to other files.
page=$(sed -E "s#<link rel=\"(module)?preload\"[^>]*>##g; s#\"logo.svg\"#\"$(as_url image/svg+xml logo.svg)\"#" index.html)
rest=${page#*'<script type="module">'}
rest=${rest#*'</script>'}
{
  printf '%s<meta name="site" content="%s" />%s' "${page%%'<script type="module">'*}" "$address" "${rest%'</body>'*}"
  hold app.js text/javascript app-*.js
  hold app_bg.wasm application/wasm app-*.wasm
  # The page looks for each of these by its path before it asks a server.
  for path in {engine,reader}{.js,_bg.wasm} examples/*; do hold "$path" application/octet-stream "$path"; done
  printf '<script type="module">%s</script></body></html>\n' "$(cat ../build/single.js)"
} >"$out/hindsight.html"

rm -f "$out/hindsight.zip"
zip -q -r "$out/hindsight.zip" .
ls -l "$out"/hindsight.{html,zip}
