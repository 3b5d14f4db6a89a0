# Gates pull requests on a regression subset. Copy this file to .github/workflows/, and the files beside it to
# test/apitest/. Set the repository variable APITEST_REQUIREMENT to what pip should install, such as the URL of
# apitest's wheel. docs/how-to/gate-ci.md explains the gate.
name: apitest

on:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: apitest-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    env:
      APITEST_REQUIREMENT: ${{ vars.APITEST_REQUIREMENT }}
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
      # Paddle's version or commit. Where the job builds Paddle, that is github.sha.
      EXPECTED_BUILD: 3.3.1
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      - name: Install apitest
        run: pip install "${APITEST_REQUIREMENT:?set this repository variable}"

      # Replace this step with your own build, or with the download of its wheel.
      - name: Install the Paddle under test
        run: pip install "paddlepaddle==3.3.1" "numpy<2.4"

      - name: Fail on regressions
        run: >-
          apitest run test/apitest/regression.lines --name gate --shard "$SHARD"
          --expect-build "$EXPECTED_BUILD" --timeout 60 --deadline 30m
          --baseline test/apitest/regression.baseline --known test/apitest/regression.known --junit reports/junit.xml

      - name: Write the report
        if: ${{ !cancelled() && hashFiles('reports/junit.xml') != '' }}
        run: apitest report gate --html reports/report.html

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: apitest-${{ matrix.shard }}
          path: reports/
