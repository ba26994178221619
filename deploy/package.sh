#!/bin/sh
# Packs each built program into an archive of its own, named and laid out as cargo-binstall expects by default.
#
#   deploy/package.sh PROGRAMS_FOLDER TARGET OUTPUT_FOLDER
set -eu
programs=$1 target=$2 output=$3
root=$(dirname "$0")/..

mkdir -p "$output"
for program in wuzzy-agent wuzzy-api wuzzy-cli; do
  said=$("$programs/$program" --version)
  name="$program-$target-v${said##* }"
  mkdir "$output/$name"
  cp "$programs/$program" "$root/LICENSE" "$root/NOTICE" "$output/$name"
  # On macOS, tar would otherwise add a `._` file beside each one.
  COPYFILE_DISABLE=1 tar -C "$output" -czf "$output/$name.tgz" "$name"
  rm -r "${output:?}/$name"
done
