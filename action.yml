name: trainlint
description: Check deep-learning training configs, code and notebooks without running them
branding:
  icon: check-circle
  color: orange

inputs:
  paths:
    description: The files and folders to check, one on each line
    default: .
  args:
    description: More flags for `trainlint check`, separated by spaces. No shell reads them
    default: ""
  output-format:
    description: Any format of `trainlint check`
    default: github
  output-file:
    description: A file for the findings, in place of the job's log
    default: ""
  working-directory:
    description: The folder in which to run
    default: .

runs:
  using: composite
  steps:
    - id: source
      name: Identify the source
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        hash=$(find Cargo.toml Cargo.lock analysis data rules server -type f | sort | xargs cat | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/trainlint
        key: trainlint-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}

    - name: Build trainlint
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: cargo install --locked --path server --root "$RUNNER_TEMP/trainlint"

    # Saved at once, because findings fail the job and a failed job saves no cache.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/trainlint
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: Run trainlint
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs arrive as variables, so that their text is never run as a script.
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        FORMAT: ${{ inputs.output-format }}
        OUTPUT_FILE: ${{ inputs.output-file }}
      run: |
        read -ra command <<< "check ${ARGS//$'\n'/ }"
        command+=("--output-format=$FORMAT" "--output-file=${OUTPUT_FILE:--}" --)
        while IFS= read -r path; do
          if [ -n "$path" ]; then command+=("$path"); fi
        done <<< "$PATHS"
        "$RUNNER_TEMP/trainlint/bin/trainlint" "${command[@]}"
