#!/usr/bin/env bash
# Builds the Linux bundle, tests it with no network and no Python, and leaves an archive in dist/.
source "$(dirname "$0")/common.sh"
WORK=$CACHE/linux
ARCHIVE=$NAME-linux-$(uname -m).tar.gz

say "Installing the libraries"
take_snapshot
python3 -m venv --without-pip "$WORK/python"
python=$WORK/python/bin/python
install_libraries "$("$python" -c 'import site; print(site.getsitepackages()[0])')" --python "$python"

say "Freezing"
cd "$WORK"
"$python" -m PyInstaller --noconfirm --log-level WARN source/installer/psobp.spec
"$python" source/installer/check_bundle.py dist/psobp-desktop
tar -C dist --owner 0 --group 0 -I "$(command -v pigz || echo gzip)" -cf "dist/$ARCHIVE" psobp-desktop

say "Testing the archive"
trial=$(mktemp -d --suffix " 试用")
trap 'rm -rf "$trial"' EXIT
tar -C "$trial" -xf "dist/$ARCHIVE"
offline=(unshare --net)
[ "$(id -u)" = 0 ] || offline+=(--map-root-user)
(cd "$trial" && "${offline[@]}" env -i PATH=/nonexistent LANG=C.UTF-8 HOME="$trial" psobp-desktop/psobp self-test)

say "Done"
publish SHA256SUMS-linux.txt "$ARCHIVE"
