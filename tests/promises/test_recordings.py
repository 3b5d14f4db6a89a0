"""A release's recording still stands as the reference. It holds a hash of its inputs, so this pins those too."""

from tests.promises import releases


def test_a_recording_passes_right_results_and_catches_a_planted_fault(release, site, desk_of):
    releases.site_with_files(release, site.folder)
    options = ["--reference", "recorded:recording", "--devices", "cpu", "--slots", 1]
    options += ["--plugin", "planted", "--plugin", "exact_sinh"]
    site("run", "recorded.txt", "--name", "now", *options, code=1)
    apitest = desk_of(site)
    lines = apitest.read("recorded.txt").splitlines()
    wrong = [line for line in lines if line.startswith("paddle.cos(")]
    for verdict, wanted in ("mismatch", wrong), ("pass", [line for line in lines if line not in wrong]):
        found = apitest("results", "now", "--verdict", verdict, "--format", "lines").out.splitlines()
        assert found == wanted, apitest("results", "now").out
