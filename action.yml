name: ifu
description: Integrate From Upstream. Merge, audit and test upstream changes in a ROCm fork.

inputs:
  command:
    description: The ifu command, such as run, pr, audit, smoke or finish.
    default: run
  options:
    description: Its options, separated by spaces or line breaks. No shell reads them.
    default: ""
  token:
    description: The forge's token. Give none to a job that runs smoke steps.
    default: ""
  python:
    description: Python 3.11 or newer.
    default: python3

outputs:
  status:
    description: ifu's exit status. With run and pr, 1 does not fail the step.
    value: ${{ steps.ifu.outputs.status }}
  branch:
    description: The IFU branch of each target, separated by spaces.
    value: ${{ steps.ifu.outputs.branch }}
  pull-request:
    description: The URL of each pull request, separated by spaces.
    value: ${{ steps.ifu.outputs.pull-request }}
  needs-person:
    description: true if there is a conflict, an audit error or a failed smoke step.
    value: ${{ steps.ifu.outputs.needs-person }}
  ready:
    description: true if every pull request is ready for review.
    value: ${{ steps.ifu.outputs.ready }}
  untested:
    description: With --no-smoke, a JSON list of the branches and commits to test.
    value: ${{ steps.ifu.outputs.untested }}
  running:
    description: Those of them that have a smoke job still to be collected.
    value: ${{ steps.ifu.outputs.running }}
  report:
    description: The folder that holds the HTML and JSON reports of run and pr.
    value: ${{ steps.ifu.outputs.report }}

runs:
  using: composite
  steps:
    - name: Install ifu
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/ifu-venv"
        install=("$RUNNER_TEMP/ifu-venv/bin/pip" install --quiet)
        install+=(--constraint "$GITHUB_ACTION_PATH/requirements.lock")
        "${install[@]}" hatchling
        "${install[@]}" --no-build-isolation "$GITHUB_ACTION_PATH/"
    - name: Let ifu isolate upstream's code
      if: runner.environment == 'github-hosted'
      shell: bash
      run: sudo -n sysctl -qe kernel.apparmor_restrict_unprivileged_userns=0
    - name: Run ifu
      id: ifu
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        OPTIONS: ${{ inputs.options }}
        IFU_TOKEN: ${{ inputs.token }}
      run: |
        if [ -n "$IFU_TOKEN" ]; then
          if [ "${GITEA_ACTIONS:-}" = true ]; then
            export GITEA_TOKEN="$IFU_TOKEN"
          else
            export GITHUB_TOKEN="$IFU_TOKEN"
          fi
        fi
        read -r -d '' -a options <<<"$OPTIONS" || true
        report=
        if [ "$COMMAND" = run ] || [ "$COMMAND" = pr ]; then
          report=$(mktemp -d "$RUNNER_TEMP/ifu-report.XXXXXX")
          options+=(--save "$report")
        fi
        status=0
        "$RUNNER_TEMP/ifu-venv/bin/ifu" "$COMMAND" "${options[@]}" &
        # A cancel signals only this shell. ifu must hear of it, to free the GPU.
        trap 'kill -TERM $!' INT TERM
        wait $! || wait $! || status=$?
        printf 'status=%s\nreport=%s\n' "$status" "$report" >>"$GITHUB_OUTPUT"
        if [ -n "$report" ] && [ -f "$report/outputs.txt" ]; then
          cat "$report/summary.md" >>"$GITHUB_STEP_SUMMARY"
          cat "$report/outputs.txt" >>"$GITHUB_OUTPUT"
          # The draft pull request is the signal that a person is needed.
          [ "$status" != 1 ] || status=0
        fi
        exit "$status"
