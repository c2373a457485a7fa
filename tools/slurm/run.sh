#!/bin/sh
# Starts a one-node Slurm on loopback, fits both engines through it, and stops it again.
# Run as root, with Debian's slurm-wlm and munge (`make slurm` installs them). All its files are in
# a temporary directory, and it has its own key and ports, so it leaves any other Slurm alone.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
state=$(mktemp -d)
chmod 755 "$state"
daemons=

stop() {
  status=$?
  [ $status = 0 ] || tail -n 20 "$state"/*.log
  # shellcheck disable=SC2086
  kill $daemons 2>/dev/null || true
  wait
  rm -rf "$state"
  exit $status
}
trap stop EXIT
trap 'exit 130' INT TERM

start() {
  "$@" >"$state/$1.log" 2>&1 &
  daemons="$daemons $!"
}

await() {
  for _ in $(seq 60); do
    if "$@" 2>/dev/null; then return; fi
    sleep 0.5
  done
  echo "Gave up waiting for: $*" >&2
  return 1
}

node_is_idle() {
  [ "$(sinfo --noheader --format=%T)" = idle ]
}

# batchtools finds its jobs by this variable, which a container may not set.
USER=$(id -un)
export USER SLURM_CONF="$state/slurm.conf"
sed -e "s|@STATE@|$state|g" -e "s|@HOST@|$(hostname -s)|g" -e "s|@CPUS@|$(nproc)|g" \
  "$here/slurm.conf" >"$SLURM_CONF"
mkdir "$state/controller" "$state/node"

mungekey --create --keyfile="$state/munge.key"
start munged --foreground --force --key-file="$state/munge.key" --socket="$state/munge.socket" \
  --pid-file="$state/munged.pid" --seed-file="$state/munged.seed"
await test -S "$state/munge.socket"
start slurmctld -D
start slurmd -D -N localhost
await node_is_idle
sinfo

Rscript "$here/fit.R" "$here/job.tmpl" "$state"
echo "Jobs that Slurm completed: $(grep -c JobState=COMPLETED "$state/jobs.txt")"
