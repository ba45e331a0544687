# shellcheck shell=bash
# Source this from bash, to keep every core busy:
#   in_background COMMAND...   starts it, and holds its output back
#   finish_background          waits for all of them, prints their output, and fails if one did
# Whatever is still running when the script ends is stopped.

_background_jobs=()
_background_logs=$(mktemp -d)

_stop_background() {
    local job
    for job in "${_background_jobs[@]}"; do kill -- "-$job" 2>/dev/null || true; done
    rm -r "$_background_logs"
}
trap _stop_background EXIT

in_background() {
    set -m # a process group of its own, so that its children stop with it
    "$@" </dev/null >"$_background_logs/${#_background_jobs[@]}" 2>&1 &
    _background_jobs+=($!)
    set +m
}

finish_background() {
    local at status=0
    for at in "${!_background_jobs[@]}"; do
        wait "${_background_jobs[at]}" || status=$?
        cat "$_background_logs/$at"
    done
    _background_jobs=()
    return $status
}
