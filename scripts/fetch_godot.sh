#!/usr/bin/env bash
# Unpacks Godot 4 and its Linux export template where the tests look for them. For Debian.
# They come from the `forky` suite of this machine's mirror, and nothing is installed system-wide.
set -euo pipefail
cache=${XDG_CACHE_HOME:-$HOME/.cache}/evenmatch/godot
[[ -x $cache/godot ]] && exit
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep '/debian/$' | sed -n 1p)
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror forky main" >sources.list
mkdir -p lists/partial archives/partial parts "$cache"
touch status
apt=(apt-get -qq -o Dir::Cache="$PWD" -o Dir::State::lists="$PWD/lists" -o Dir::State::status="$PWD/status")
apt+=(-o Dir::Etc::sourcelist="$PWD/sources.list" -o Dir::Etc::sourceparts="$PWD/parts")
apt+=(-o APT::Sandbox::User="$(id -un)")
"${apt[@]}" update
"${apt[@]}" install --download-only --no-install-recommends godot godot-template-release patchelf
for package in archives/*.deb; do dpkg-deb -x "$package" "$cache/root"; done

# They need that suite's libraries, and so does each game that is exported with the template.
libraries=$cache/root/usr/lib/$(uname -m)-linux-gnu
loader=$(echo "$libraries"/ld-linux-*.so.?)
patchelf=("$loader" --library-path "$libraries" "$cache/root/usr/bin/patchelf")
"${patchelf[@]}" --remove-rpath "$libraries/libpulse.so.0" # Its own would hide the one below.
for program in godot-template-release godot; do
  "${patchelf[@]}" --set-interpreter "$loader" --force-rpath --set-rpath "$libraries:$libraries/pulseaudio" \
    --output "$cache/$program" "$cache/root/usr/bin/$program"
done
