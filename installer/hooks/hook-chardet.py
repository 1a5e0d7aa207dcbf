"""Its compiled modules import each other, and a shared one outside the package, unseen by PyInstaller."""

from importlib.metadata import files

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

shared = [file.name.partition(".")[0] for file in files("chardet") if "__mypyc" in file.parts[0]]
hiddenimports = collect_submodules("chardet") + shared
datas = collect_data_files("chardet")
