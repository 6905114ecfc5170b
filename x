#!/usr/bin/env bash
# Builds, serves and tests Hindsight. Missing tools are installed into the user's cache folder.
set -euo pipefail
cd "$(dirname "$0")"

cache="${XDG_CACHE_HOME:-$HOME/.cache}/hindsight"
export PATH="$cache/rust/bin:$cache/bin:$PATH:$cache/tools/bin"
# It would replace the SIMD flag in .cargo/config.toml.
unset RUSTFLAGS
wasm=wasm32-unknown-unknown
leptosfmt=0.1.33
trunk_version=$(grep '^trunk-version' Trunk.toml | tr -dc 0-9.)
target="${CARGO_TARGET_DIR:-target}"

has() { command -v "$1" >/dev/null; }

fail() {
  echo "x: $1" >&2
  exit 1
}

conda_install() { # FOLDER PACKAGE...
  local folder="$cache/$1" verb=create
  shift
  [ -d "$folder/conda-meta" ] && verb=install
  has micromamba && micromamba "$verb" -y -q -p "$folder" -c conda-forge "$@" && hash -r
}

apt_install() {
  local root=()
  [ "$(id -u)" = 0 ] || root=(sudo -n)
  has apt-get && "${root[@]}" apt-get update -qq && "${root[@]}" apt-get install -y -qq "$@"
}

need() { # COMMAND PACKAGE
  has "$1" || conda_install tools "$2" || apt_install "$2" || { has brew && brew install "$2"; } ||
    fail "could not install $2. Install it, and run this again."
}

# Sets $trunk to the right version, since another may stand before it on PATH.
find_trunk() {
  while read -r trunk; do
    [ "$("$trunk" --version)" = "trunk $trunk_version" ] && return
  done < <(type -aP trunk)
  return 1
}

set_up_build() {
  if ! { has rustc && [ -d "$(rustc --print target-libdir --target $wasm)" ]; }; then
    conda_install rust rust=1.96.0 rust-std-$wasm=1.96.0 "trunk=$trunk_version" binaryen ||
      { has rustup && rustup target add $wasm; } ||
      fail "could not install Rust's $wasm target. Install Rust with rustup, and run this again."
  fi
  find_trunk || { conda_install tools "trunk=$trunk_version" binaryen && find_trunk; } ||
    { cargo install trunk --version "$trunk_version" --locked --force --root "$cache" && find_trunk; } ||
    fail "could not install trunk $trunk_version."
  local bindgen
  bindgen=$(grep -A1 '^name = "wasm-bindgen"$' Cargo.lock | tail -n 1 | cut -d '"' -f 2)
  [ "$(wasm-bindgen --version 2>/dev/null)" = "wasm-bindgen $bindgen" ] ||
    cargo install wasm-bindgen-cli --version "$bindgen" --locked --force --root "$cache" ||
    fail "could not install wasm-bindgen-cli $bindgen."
}

find_chromium() {
  command -v chromium || command -v google-chrome || command -v chromium-browser
}

set_up_firefox() {
  [ -n "${FIREFOX:-}" ] || has firefox || has firefox-esr || conda_install tools firefox || apt_install firefox-esr ||
    fail "could not install Firefox. Install it, or set FIREFOX to its path."
  FIREFOX="${FIREFOX:-$(command -v firefox || command -v firefox-esr)}"
  export FIREFOX
}

set_up_webkit() {
  need unzip unzip
  has WebKitWebDriver && has Xvfb && return
  if has apt-get; then
    apt_install webkit2gtk-driver xvfb ||
      fail "could not install webkit2gtk-driver and xvfb. Install them, and run this again."
  else
    echo "x: WebKit is left out, for want of WebKitWebDriver and Xvfb." >&2
    export SKIP_WEBKIT=1
  fi
}

set_up_browser() {
  need npm nodejs
  [ tests/browser/node_modules -nt tests/browser/package-lock.json ] || npm ci --prefix tests/browser
  [ -n "${CHROMIUM:-}" ] || find_chromium >/dev/null || apt_install chromium || browser playwright install chromium ||
    fail "could not install Chromium. Install it, or set CHROMIUM to its path."
  CHROMIUM="${CHROMIUM:-$(find_chromium || true)}"
  export CHROMIUM
}

set_up_python() { # FOLDER REQUIREMENTS
  local folder="$cache/$1"
  need python3 python3
  # Debian's Python comes without the means to make one.
  [ -x "$folder/bin/pip" ] || python3 -m venv --clear "$folder" ||
    { apt_install python3-venv && python3 -m venv --clear "$folder"; } ||
    fail "could not make a virtual environment. Install Python's venv module, and run this again."
  "$folder/bin/pip" install -q --disable-pip-version-check -r "$2" || fail "could not install the packages in $2."
}

set_up_r() {
  [ -d "$cache/scripts/lib/R/library/ranger" ] ||
    conda_install scripts r-base r-{rsample,purrr,broom,dplyr,readr,nnls,ranger}
}

check_scripts() {
  set_up_python python tests/scripts/requirements.txt
  "$cache/python/bin/python" tests/scripts/check.py "$target/release/hindsight" "$@"
}

browser() { (cd tests/browser && npx "$@"); }

lint() {
  { cargo fmt --version && cargo clippy --version; } >/dev/null || rustup component add rustfmt clippy
  for tool in shellcheck ruff mypy actionlint; do need $tool $tool; done
  [ "$(leptosfmt --version 2>/dev/null)" = "leptosfmt $leptosfmt" ] ||
    cargo install leptosfmt --version $leptosfmt --locked --force --root "$cache" || fail "could not install leptosfmt."
  cargo fmt --check
  leptosfmt --check --quiet src/app
  cargo check --locked
  cargo clippy --all-targets --features fuzz -- -D warnings
  cargo clippy --all-targets --target $wasm --no-default-features --features app,import -- -D warnings
  shellcheck x .ci/run build/*.sh
  actionlint .github/workflows/*.yml
  ruff format --check --no-cache benches tests/scripts tests/reference
  ruff check --no-cache benches tests/scripts tests/reference
  mypy --ignore-missing-imports --no-site-packages --cache-dir /dev/null benches/*.py
  tests/browser/node_modules/.bin/prettier --check --log-level warn '{benches,build,src,style,tests/browser}/**/*.{css,js,mjs}'
  tests/browser/node_modules/.bin/eslint --config tests/browser/eslint.config.js benches build src tests/browser
}

case "${1:-}" in
  serve)
    set_up_build
    # This build works only at a server's root, so it must not replace dist/.
    mkdir -p "$target/serve"
    "$trunk" serve --open --public-url / --dist "$target/serve" "${@:2}"
    ;;
  build)
    set_up_build
    "$trunk" build
    ;;
  package)
    set_up_build
    need zip zip
    "$trunk" build
    build/package.sh "$target/handout" "${2:-}"
    ;;
  test)
    set_up_build
    set_up_browser
    lint
    cargo test --features app
    cargo test --test wasm --target $wasm --no-default-features --features worker,import
    cargo build --release
    check_scripts --language python
    "$trunk" build
    need zip zip
    build/package.sh "$target/handout"
    set_up_firefox
    set_up_webkit
    browser playwright test
    ;;
  bench)
    set_up_build
    set_up_browser
    set_up_python peers benches/requirements.txt
    [ benches/node_modules -nt benches/package-lock.json ] || npm ci --prefix benches
    "$trunk" build
    cargo build --release
    if set_up_r; then export RSCRIPT="$cache/scripts/bin/Rscript"; else echo "x: R is left out, for want of micromamba." >&2; fi
    if [ "${2:-}" = smoothing ]; then
      OMP_NUM_THREADS=1 "$cache/peers/bin/python" benches/smoothing.py target/release/hindsight "${@:3}"
    else
      node benches/run.js "$cache/peers/bin/python" "${@:2}"
    fi
    ;;
  scripts)
    set_up_build
    set_up_r || fail "could not install R. Install micromamba, and run this again."
    cargo build --release
    PATH="$cache/scripts/bin:$PATH" check_scripts "${@:2}"
    ;;
  fuzz)
    case "${2:-}" in
      file) seeds=(tests/fixtures tests/reference) ;;
      link | experiment) seeds=(tests/fixtures/version-1 tests/reference/*/) ;;
      *) fail "usage: ./x fuzz file | link | experiment [SECONDS] [FOLDER OF MORE SEEDS...]" ;;
    esac
    host=$(rustc --print host-tuple)
    coverage=(level=4 inline-8bit-counters pc-table trace-compares)
    RUSTFLAGS="-Cpasses=sancov-module ${coverage[*]/#/-Cllvm-args=-sanitizer-coverage-}" \
      cargo build --example fuzz --profile fuzz --no-default-features --features fuzz --target "$host"
    mkdir -p "$target/corpus/$2"
    READER=$2 "$target/$host/fuzz/examples/fuzz" -max_total_time="${3:-600}" -max_len=12000 -timeout=10 \
      -artifact_prefix="$target/corpus/" "$target/corpus/$2" "${seeds[@]}" "${@:4}"
    ;;
  *)
    fail "usage: ./x serve | build | package [ADDRESS] | test | scripts [CASE...] | bench [WORKLOAD... | page | breadth] | fuzz READER"
    ;;
esac
