"""Takes the machine's name and folders out of what was recorded on it."""

import re
import site
import sysconfig
from pathlib import Path

INDUCTOR_FOLDER = "inductor"


def without_machine(text: str, inductor_cache: Path) -> str:
    """Edits the text, so that all else stays byte for byte as PyTorch wrote it."""
    names = {str(inductor_cache): INDUCTOR_FOLDER,
             str(Path(__file__).resolve().parent): "tests/gpu",
             sysconfig.get_path("stdlib"): "python",
             **{folder: "site-packages"
                for folder in (*site.getsitepackages(), site.getusersitepackages())}}
    for folder in sorted(names, key=len, reverse=True):
        text = text.replace(folder, names[folder])
    return re.sub(r'("(?:host_name|traceName)": *)"[^"]*"', r'\1""', text)
