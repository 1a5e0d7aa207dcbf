# Shared by the scripts that run inside the chroot, where /stage is the build's folder in the cache.
set -euo pipefail
export WINEDEBUG=-all
export WINEDLLOVERRIDES="mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d;ucrtbase=n,b"

# Makes a Windows of its own in the folder $1.
use_prefix() {
    export WINEPREFIX=$1
    [ ! -e "$WINEPREFIX/ready" ] || return 0
    timeout 300 wineboot --init
    wineserver --wait
    # Wine's C runtime lacks functions that NumPy calls, so the prefix gets the one that Windows has.
    cp python/ucrtbase.dll "$WINEPREFIX/drive_c/windows/system32/"
    touch "$WINEPREFIX/ready"
}
