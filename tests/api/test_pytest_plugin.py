"""The plugin, in a project of a user's own."""

import subprocess
import sys

from tests.support.plugins.fault_kinds import Fault, sound_lines

NO_KERNEL = 'paddle.matmul(Tensor([2, 2],"float16"), Tensor([2, 2],"float16"), )'


def pytest_in(site, *arguments):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *arguments]
    return subprocess.run(command, env=site.env, cwd=site.folder, capture_output=True, text=True).stdout


def test_config_files_and_the_fixture_work_under_xdist(site):
    site.write([*sound_lines(3), *sound_lines(1), "a remark", Fault.SEGFAULT.line(), NO_KERNEL], "ops.txt")
    site.write([Fault.WRONG.line()], "notes.md")
    tests = [f"def test_wrong(apitest_check): apitest_check({Fault.WRONG.line()!r})"]
    tests += [f"def test_loose(apitest_check): assert apitest_check({Fault.WRONG.line()!r}, rtol=0.1).passed"]
    site.write(tests, "test_ops.py")
    site.write(["[pytest]", "apitest_settings =", '  plugins = ["faults"]'], "pytest.ini")
    said = pytest_in(site, "-n", "2", "--apitest-files", "*.txt", "--apitest-settings", "devices=cpu")
    assert "2 failed, 4 passed, 1 skipped" in said, said
    assert "  crash  paddle.tan\n    subject.forward: the subject died of SIGSEGV\n" in said
    assert "  mismatch  paddle.tan\n    output 0 has wrong values\n" in said and "Traceback" not in said


def test_a_project_that_does_not_use_it_pays_nothing(site):
    site.write(sound_lines(1), "ops.txt")
    loaded = "sorted(name for name in sys.modules if name.startswith('apitest'))"
    site.write(["import sys", f"def test_it(): print({loaded})"], "test_it.py")
    said = pytest_in(site, "-s")
    assert "['apitest', 'apitest.api', 'apitest.api.pytest_plugin']" in said and " 1 passed in" in said


def test_bad_input_is_an_error_that_names_its_cause(site):
    site.write(sound_lines(1), "ops.txt")
    assert "no setting 'sede'" in pytest_in(site, "--apitest-files", "*.txt", "--apitest-settings", "sede=1")
    (site.folder / "ops.txt").write_text(sound_lines(1)[0], "utf-16")
    assert "not UTF-8" in pytest_in(site, "--apitest-files", "*.txt")
