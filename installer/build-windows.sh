#!/usr/bin/env bash
# On Debian or Ubuntu, as root: builds the Windows installer and the portable exe under Wine, tests them
# there, and leaves them in dist/.
source "$(dirname "$0")/common.sh"
WORK=$CACHE/windows
SYSTEM=$CACHE/wine-system
PYTHON=$WORK/python

# Debian 13 in a folder of its own, because NumPy and Qt need Wine 10.
install_wine() {
    [ ! -e "$SYSTEM/ready" ] || return 0
    export DEBIAN_FRONTEND=noninteractive
    local install=(apt-get install -qq --no-install-recommends)
    command -v debootstrap > /dev/null || { apt-get update -qq && "${install[@]}" debootstrap debian-archive-keyring; }
    rm -rf --one-file-system "$SYSTEM"
    unshare --mount debootstrap --variant=minbase trixie "$SYSTEM"
    chroot "$SYSTEM" "${install[@]}" wine wine64 libfontconfig1 fonts-wqy-microhei xvfb xauth xdotool nsis
    touch "$SYSTEM/ready"
}

install_python() {
    [ ! -e "$PYTHON/ready" ] || return 0
    command -v micromamba > /dev/null || fail "Install micromamba, which fetches Python for Windows, and run this again."
    rm -rf "$PYTHON"
    micromamba create --yes --quiet --prefix "$PYTHON" --platform win-64 \
        --override-channels --channel conda-forge python=3.11
    rm -rf "$PYTHON/lib" # Wine would take it for Lib
    python3 "$WORK/source/installer/conda_licences.py" "$PYTHON"
    touch "$PYTHON/ready"
}

# Runs a script of installer/wine with no network. Its mounts and processes end with it.
under_wine() {
    mkdir -p "$SYSTEM/stage"
    unshare --mount --net --pid --fork --kill-child bash -ec '
        mount -t proc proc "$1/proc"
        mount -t sysfs sysfs "$1/sys"
        mount --rbind /dev "$1/dev"
        mount -t tmpfs tmpfs "$1/tmp"
        mount --bind "$2" "$1/stage"
        chroot "$1" env -i -C /stage PATH=/usr/bin HOME=/root LANG=C.UTF-8 NAME="$3" COMPRESSOR="$4" \
            xvfb-run --auto-servernum --server-args "-screen 0 1366x768x24 -noreset" bash "source/installer/wine/$5"
    ' - "$SYSTEM" "$WORK" "$NAME" "${PSOBP_COMPRESSOR:-lzma}" "$1" < /dev/null 2>&1 | cat
}

[ "$(id -u)" = 0 ] || fail "Run this as root: Wine is kept in a chroot."
say "Installing the tools"
take_snapshot
install_wine
install_python
install_libraries "$PYTHON/Lib/site-packages" --python-platform x86_64-pc-windows-msvc --python-version 3.11

say "Building"
under_wine build.sh
say "Testing"
under_wine test.sh

say "Done"
publish SHA256SUMS-windows.txt "$NAME-setup.exe" "$NAME-portable.exe"
