# Gates pull requests on a regression subset, and on a hunt in the APIs that they reach. Copy this file to
# .github/workflows/, and the files beside it to test/apitest/. Set the repository variable APITEST_REQUIREMENT to what
# pip should install, such as the URL of apitest's wheel. docs/how-to/gate-ci.md explains the gate.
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
        run: |
          python -m venv "$RUNNER_TEMP/paddle"
          "$RUNNER_TEMP/paddle/bin/pip" install "paddlepaddle==3.3.1" "numpy<2.4"
          apitest prepare "$RUNNER_TEMP/executors" --python "$RUNNER_TEMP/paddle"
          echo "APITEST_PYTHON=$RUNNER_TEMP/executors" >> "$GITHUB_ENV"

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

  # Hunts in the APIs that the pull request reaches. docs/reference/changed.md explains how they are chosen.
  changed:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      APITEST_REQUIREMENT: ${{ vars.APITEST_REQUIREMENT }}
    defaults:
      run:
        shell: bash
    steps:
      # The commit is the pull request merged into its base, so HEAD^ is the base.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      - name: Install apitest
        run: pip install "${APITEST_REQUIREMENT:?set this repository variable}"

      # Replace the two releases with the wheels that you built of HEAD and of HEAD^. For GPU builds, use
      # `apitest prepare` as above.
      - name: Install the Paddle under test, and that of the base
        run: |
          pip install "torch>=2.6"
          python -m venv --system-site-packages "$RUNNER_TEMP/new"
          python -m venv --system-site-packages "$RUNNER_TEMP/base"
          "$RUNNER_TEMP/new/bin/pip" install "paddlepaddle==3.3.1" "numpy<2.4"
          "$RUNNER_TEMP/base/bin/pip" install "paddlepaddle==3.3.1" "numpy<2.4"

      # A hunt also meets old bugs. So its failures are run on the base too, and only those that are new there count.
      - name: Fail on what the change broke
        run: |
          status=0
          git diff --name-only --no-renames HEAD^ HEAD |
            apitest fuzz --changed - --budget 5m --name hunt --python "$RUNNER_TEMP/new" \
              --junit reports/junit.xml || status=$?
          [ "$status" = 1 ] || exit "$status"
          apitest retest hunt --as base --python "$RUNNER_TEMP/base" --repeat 3 --min-checked 0 || [ $? = 1 ]
          apitest wait hunt --baseline base --known test/apitest/regression.known --junit reports/junit.xml

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: apitest-changed
          path: reports/
