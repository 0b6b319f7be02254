name: Chainguard
description: Runs a pull request's tests against its base, and reports new failures, unrun code, findings and weakened tests.
branding: { icon: check-circle, color: green }

inputs:
  base:
    description: The branch or commit to compare with. By default, the pull request's base, or the default branch.
    default: ""
  fail-on:
    description: "What fails the job: any of failed, unproven, findings, weakened and unrun, or nothing."
    default: failed, unproven, findings
  related:
    description: Whether to run only the tests related to the changed files.
    default: "false"
  working-directory:
    description: The folder of the checkout.
    default: .

outputs:
  result:
    description: passed, failed or unproven
    value: ${{ steps.verify.outputs.result }}

runs:
  using: composite
  steps:
    - id: verify
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs reach the script as variables, so that a branch's name is never read as code.
      env:
        CHAINGUARD_HOME: ${{ runner.temp }}/chainguard
        ACTION_BASE: ${{ inputs.base }}
        ACTION_DEFAULT_BASE: ${{ github.base_ref || github.event.merge_group.base_ref || github.event.repository.default_branch }}
        ACTION_FAIL_ON: ${{ inputs.fail-on }}
        ACTION_RELATED: ${{ inputs.related }}
      run: |
        sh "$GITHUB_ACTION_PATH/hooks/ready.sh" verify --github \
          --base "${ACTION_BASE:-origin/${ACTION_DEFAULT_BASE#refs/heads/}}" --fail-on "$ACTION_FAIL_ON" --related="$ACTION_RELATED"
