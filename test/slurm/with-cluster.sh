#!/usr/bin/env bash
# Runs a command beside a private single-node Slurm, installing Debian's if there is none. Needs root.
# The cluster lives in a network namespace of its own, which has a loopback interface and nothing else.
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
  if ! type slurmctld slurmd munged ip >/dev/null 2>&1; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends slurm-wlm munge iproute2
  fi
  exec unshare --net --uts bash "$0" --inside "$@"
fi
shift
ip link set lo up
# Slurm resolves names with AI_ADDRCONFIG, which finds nothing on a host whose only address is 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
hostname localhost

state=$(mktemp -d -t brainfold-slurm.XXXXXX)
chmod 755 "$state"
daemons=()
stop() {
  timeout 5 scancel --user root || true
  kill "${daemons[@]}" || true
  wait
  rm -rf "$state"
}
trap stop EXIT

export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=brainfold
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=4096
PartitionName=main Nodes=localhost Default=YES State=UP
CONF

mungekey --create --keyfile "$state/munge.key"
munged --foreground --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
  --pid-file "$state/munged.pid" --seed-file "$state/munged.seed" >"$state/munged.log" 2>&1 &
daemons+=($!)
for _ in {1..50}; do [[ -S $state/munge.socket ]] || sleep 0.1; done
for daemon in slurmctld slurmd; do
  $daemon -D >"$state/$daemon.log" 2>&1 &
  daemons+=($!)
done

for _ in {1..20}; do
  if [[ $(timeout 2 sinfo --noheader --format %T 2>/dev/null) == idle ]]; then
    "$@"
    exit
  fi
  sleep 0.5
done
echo "Slurm did not start." >&2
tail -n 20 "$state"/*.log >&2
exit 1
