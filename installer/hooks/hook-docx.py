"""python-docx reaches its templates by "parts/../templates", so on Linux the folder "parts" must exist."""

from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("docx", include_py_files=True, includes=["templates/*.*", "parts/__init__.py"])
