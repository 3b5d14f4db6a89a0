"""The commands of docs/how-to/test-a-change.md, in a small checkout whose build plants a fault in the real Paddle."""

import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "how-to" / "test-a-change.md"
OURS = Path(sysconfig.get_path("purelib"))
KERNEL = "paddle/phi/kernels/cpu/activation_kernel.cc"
CHECKOUT = f"""
git init -q -b develop . && git config user.name author && git config user.email author@localhost
mkdir -p paddle/phi/kernels/cpu python/paddle
echo 'PD_REGISTER_KERNEL(tanh, CPU, ALL_LAYOUT, phi::TanhKernel, float, double) {{}}' > {KERNEL}
git add paddle && git commit -qm 'Begin' && git switch -qc faster
echo '// an approximation' >> {KERNEL} && git commit -qam 'Make tanh faster'
echo Faster. > README.md && git add README.md && git commit -qm 'Say so'
"""
BUILD = f"""#!/bin/sh
built=$(echo "$VENV"/lib/*/site-packages/paddle)/__init__.py
cp '{OURS}/paddle/__init__.py' "$built"
if grep -q approximation {KERNEL}; then echo 'tanh = lambda x, *_, real=tanh, **__: real(x) * 1.01' >> "$built"; fi
"""


def test_the_page_leads_from_a_diff_to_the_commit_and_to_a_test_that_fails(site, tmp_path_factory):
    venv.create(home := tmp_path_factory.mktemp("venv"), symlinks=True)
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "ours.pth").write_text(str(OURS))
    (packages / "paddle").mkdir()
    for each in (OURS / "paddle").iterdir():
        if each.name not in ("__init__.py", "__pycache__"):
            (packages / "paddle" / each.name).symlink_to(each)
    site.write([BUILD], "build.sh").chmod(0o755)

    blocks = re.findall(r"^```sh\n(.*?)^```", PAGE.read_text(), re.MULTILINE | re.DOTALL)
    script = CHECKOUT + "".join(f'{block}echo "exit $?"\n' for block in blocks)
    script = script.replace("--budget 5m", "--cases 8 --slots 1 --api paddle.tanh,paddle.sin")
    env = site.env | {"VENV": str(home), "PATH": f"{Path(sys.executable).parent}:{site.env['PATH']}"}
    done = subprocess.run(["bash", "-c", script], cwd=site.folder, env=env, capture_output=True, text=True)

    assert re.findall(r"exit (\d+)$", done.stdout, re.MULTILINE) == [*"10001"], done.stdout + done.stderr
    assert "chose 1 of 2 APIs: paddle.tanh" in done.stderr
    assert re.search(r"is the first bad commit\n(.*\n){4}    Make tanh faster", done.stdout)
    assert "Not equal to tolerance" in done.stderr and "FAILED (failures=1)" in done.stderr
    assert "import torch" not in (site.folder / "test/legacy_test/test_regression.py").read_text()
    assert (site.folder / "bug.md").read_text().startswith("# paddle.tanh: output 0 has wrong values")
