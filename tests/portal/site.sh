# A cluster with its portal and three users, in namespaces that nothing outlives. The tests and the benchmark share it.
# shellcheck shell=bash
set -euo pipefail
# shellcheck source=tests/support/stop-cluster.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/stop-cluster.sh"

# enter_namespaces ARGUMENT...: starts the calling script again inside them, and returns only there.
enter_namespaces() {
  (($$ != 1)) || return 0
  if [[ $(node --print 'parseInt(process.versions.node)') -lt 20 ]]; then
    echo "skipped: Playwright needs Node.js 20 or later"
    exit 77
  fi
  local unshare=(unshare --net --uts --mount --ipc --pid --fork --kill-child --mount-proc)
  if ! "${unshare[@]}" ip link set lo up 2>/dev/null; then
    echo "skipped: the portal's users need root and namespaces"
    exit 77
  fi
  exec "${unshare[@]}" "$0" "$@"
}

# cover NAME LINE...: replaces a file of /etc.
cover() {
  printf '%s\n' "${@:2}" >"/run/etc/$1"
  mount --bind "/run/etc/$1" "/etc/$1"
}

add_users() {
  local user uid=5000 passwd=(root:x:0:0::/home/root:/bin/bash) group=(root:x:0:)
  mkdir /home/root
  for user in alice bob carol; do
    uid=$((uid + 1))
    passwd+=("$user:x:$uid:$uid::/home/$user:/bin/bash")
    group+=("$user:x:$uid:")
    install -d -m 700 -o "$uid" -g "$uid" "/home/$user"
  done
  cover passwd "${passwd[@]}"
  cover group "${group[@]}"
  cover hosts "127.0.0.1 localhost head"
  cover nsswitch.conf "passwd: files" "group: files" "hosts: files"
}

# prepare_host BUILD_FOLDER: the checkout is then /run/source, and the configuration goes in /run/site.
prepare_host() {
  # The users may be unable to reach these where they lie, and they may lie in a folder that is about to be covered.
  mount -t tmpfs -o mode=755 tmpfs /run
  mkdir /run/{source,build,node,etc,site,dev}
  mount --bind "$(dirname "${BASH_SOURCE[0]}")/../.." /run/source
  mount --bind "$1" /run/build
  touch /run/node/node
  mount --bind "$(node --print process.execPath)" /run/node/node

  mount -t tmpfs -o mode=755 tmpfs /run/dev
  cp -a /dev/{null,zero,full,random,urandom,tty,fd,stdin,stdout,stderr} /run/dev
  mkdir -m 1777 /run/dev/{shm,pts}
  mount -t devpts -o newinstance,ptmxmode=666 devpts /run/dev/pts
  ln -s pts/ptmx /run/dev
  mount --rbind /run/dev /dev
  mount -t tmpfs -o mode=755 tmpfs /home
  mount -t tmpfs tmpfs /tmp
  hostname head
  ip link set lo up
  add_users

  export PATH=/run/build/bin:/run/node:/usr/sbin:/usr/bin:/sbin:/bin HOME=/home/root TMPDIR=/tmp LANG=C.UTF-8
  export BERTH_STATE_DIR=/run/state
  hash -r
  cd /run/site
}

# start_cluster [OPTION_OF_BERTH_UP]...
start_cluster() {
  trap stop_cluster EXIT
  berth up --config /run/site/slurm.conf "$@" >/dev/null
}

# playwright FOLDER ARGUMENT...: runs the tests of a folder of the checkout.
playwright() {
  PORTAL_TESTS=/run/source/$1 NODE_PATH=/run/source/web/node_modules node /run/source/web/node_modules/@playwright/test/cli.js \
    test --config /run/source/tests/portal/playwright.config.ts "${@:2}"
}
