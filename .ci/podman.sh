#!/usr/bin/env bash
# Sourced by .ci/run. Gives a Debian machine with no image registry a working Podman and two base images.

containers_home=/var/tmp/bugsmith-ci
mkdir -p "$containers_home"

cat >"$containers_home/containers.conf" <<'CONF'
[containers]
# Podman's defaults are above the limits of some build machines.
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
[engine]
# Debian's crun does not support hybrid cgroups.
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
CONF

export CONTAINERS_CONF="$containers_home/containers.conf"
export BUGSMITH_PYTHON_IMAGE=localhost/bugsmith-ci-python:bookworm-gcc
export BUGSMITH_NODE_IMAGE="localhost/bugsmith-ci-node:$(node --version)-gcc"
export BUGSMITH_BUILD_NETWORK=host

if ! podman image exists "$BUGSMITH_PYTHON_IMAGE"; then
  mmdebstrap --variant=apt --include=ca-certificates,git,python3,python3-venv,python3-pip,python3-dev,gcc,libc6-dev \
    bookworm "$containers_home/base.tar"
  podman import "$containers_home/base.tar" "$BUGSMITH_PYTHON_IMAGE"
  rm "$containers_home/base.tar"
fi

if ! podman image exists "$BUGSMITH_NODE_IMAGE"; then
  node_context=$(mktemp -d)
  cp "$(node --print process.execPath)" "$node_context/node"
  cp -r "$(dirname "$(dirname "$(readlink -f "$(command -v npm)")")")" "$node_context/npm"
  cat >"$node_context/Dockerfile" <<DOCKERFILE
FROM $BUGSMITH_PYTHON_IMAGE
ENV PATH=/usr/local/bin:/usr/bin:/bin
COPY node /usr/local/bin/node
COPY npm /usr/local/lib/node_modules/npm
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm && npm --version
DOCKERFILE
  podman build --pull=never --network=host --tag "$BUGSMITH_NODE_IMAGE" "$node_context"
  rm -r "$node_context"
fi
