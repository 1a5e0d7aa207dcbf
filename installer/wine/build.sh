source "$(dirname "$0")/prefix.sh"
use_prefix /stage/build-prefix
export WINEPATH='Z:\stage\python;Z:\stage\python\Library\bin' PYTHONUTF8=1
export PYINSTALLER_ZLIB_COMPRESSION_LEVEL=5 # its own 9 is far slower, for little gain

timeout 1800 wine python/python.exe -m PyInstaller --noconfirm --log-level WARN source/installer/psobp.spec
timeout 600 wine python/python.exe source/installer/check_bundle.py dist/psobp-desktop &
check=$!
# NSIS's usual 32-bit installer does not start under a 64-bit Wine.
makensis -V2 -INPUTCHARSET UTF8 "-XTarget amd64-unicode" -DBUILD=/stage/build/psobp -DDIST=/stage/dist \
    -DCOMPRESSOR="$COMPRESSOR" source/installer/setup.nsi
wait $check
wineserver --wait
