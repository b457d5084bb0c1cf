# Runs smoke steps for ifu's `actions` runner. ifu dispatches it from the target branch.
# The steps are upstream's code, so give this workflow no secret and no further permission.
name: IFU smoke
# ifu finds its run by this name.
run-name: IFU smoke ${{ inputs.name }}

on:
  workflow_dispatch:
    inputs:
      name:
        description: A unique name for this run
        required: true
      commit:
        description: The commit to test
        required: true
      labels:
        description: The runner's labels, as a JSON list
        required: true
      minutes:
        description: The time limit of the whole job
        required: true
      submodules:
        description: Whether to check submodules out
        required: true
      job:
        description: The steps and the Python program that runs them, as a zip file in base64
        required: true

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  smoke:
    runs-on: ${{ fromJSON(inputs.labels) }}
    timeout-minutes: ${{ fromJSON(inputs.minutes) }}
    steps:
      # Into the job's own temporary folder, so nothing stays on a self-hosted runner.
      # Only this step has the token, and it writes it to no file.
      - name: Check out the commit
        env:
          COMMIT: ${{ inputs.commit }}
          SUBMODULES: ${{ inputs.submodules }}
          TOKEN: ${{ github.token }}
          LOGIN: '!f() { echo username=x-access-token; echo "password=$TOKEN"; }; f'
        run: |
          helper="credential.$GITHUB_SERVER_URL.helper"
          git=(git -c "$helper=" -c "$helper=$LOGIN" -c core.hooksPath=/dev/null)
          git init --quiet --template= "$RUNNER_TEMP/ifu/source"
          cd "$RUNNER_TEMP/ifu/source"
          git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          "${git[@]}" fetch --quiet --depth=1 --no-tags -- origin "$COMMIT"
          "${git[@]}" checkout --quiet --detach FETCH_HEAD
          test "$(git rev-parse HEAD)" = "$COMMIT"
          if [ "$SUBMODULES" = true ]; then
            "${git[@]}" submodule update --init --recursive --depth=1
          fi

      - name: Let ifu isolate upstream's code
        if: runner.environment == 'github-hosted'
        run: sudo -n sysctl -qe kernel.apparmor_restrict_unprivileged_userns=0

      - name: Run the steps
        run: |
          python3 -I - <<'END' >"$RUNNER_TEMP/ifu/job.pyz"
          import base64, json, os, sys
          with open(os.environ["GITHUB_EVENT_PATH"], "rb") as event:
              sys.stdout.buffer.write(base64.b64decode(json.load(event)["inputs"]["job"]))
          END
          unset ACTIONS_RUNTIME_TOKEN GITHUB_TOKEN GH_TOKEN
          # Lines of a log must not act as workflow commands.
          echo "::stop-commands::$(python3 -I -c 'import os; print(os.urandom(16).hex())')"
          exec python3 -IS "$RUNNER_TEMP/ifu/job.pyz" show

      - name: Hand the results to ifu
        if: always()
        uses: actions/upload-artifact@v6
        with:
          name: ifu-smoke
          path: ${{ runner.temp }}/ifu/events.jsonl
          overwrite: true
          retention-days: 14
