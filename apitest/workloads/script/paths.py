"""Prints the folders that an interpreter needs, so that the sandbox can show it those and no others."""

import json
import sys
from pathlib import Path

if __name__ == "__main__":
    prefixes = [sys.prefix, sys.base_prefix, str(Path(sys.executable).resolve().parent.parent)]
    print(json.dumps({"prefixes": prefixes, "imports": sys.path}))
