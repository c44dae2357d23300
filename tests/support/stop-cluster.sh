# For the end of a PID namespace that has a cluster in it.
# shellcheck shell=bash

# Cgroups outlast the namespaces, so the shepherds get time to remove theirs.
stop_cluster() {
  timeout 20 berth down --cancel &>/dev/null || true
  for _ in {1..100}; do
    pgrep -r RSD berth-shepherd >/dev/null || break
    sleep 0.05
  done
}
