"""Only the plugins that the app uses: the others would bring in GTK, QML and GPL-only parts of Qt."""

import re
from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

USED = re.compile(
    r"(lib)?q?(windows|xcb|offscreen|svg|svgicon|ico|jpeg|xdgdesktopportal"
    r"|(compose|ibus)platforminputcontextplugin)\.(dll|so)"
)

hiddenimports, plugins, datas = add_qt6_dependencies(__file__)
binaries = [(source, folder) for source, folder in plugins if USED.fullmatch(Path(source).name)]
