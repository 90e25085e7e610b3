#!/usr/bin/env bash
# Sourced by .ci/run. Gives a Debian machine with no image registry a working Podman and a base image for each language.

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
export BUGSMITH_GO_IMAGE="localhost/bugsmith-ci-go:$(go env GOVERSION)"
export BUGSMITH_RUST_IMAGE="localhost/bugsmith-ci-rust:$(rustc --version | cut -d ' ' -f 2)"
export BUGSMITH_JAVA_IMAGE=localhost/bugsmith-ci-java:bookworm
# A second version of each, as an entry that those settings can list.
other_node=$(node --print 'process.version.startsWith("v22.") ? 24 : 22')
export TEST_OTHER_NODE="$other_node=localhost/bugsmith-ci-node:$other_node-conda-forge"
export TEST_OTHER_PYTHON=3.12=localhost/bugsmith-ci-python:3.12-conda-forge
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

# Makes the image $1, unless it exists: the Python image, changed by the command that follows.
# That command is also given the container and its root.
derive_image() {
  podman image exists "$1" && return
  local container
  container=$(buildah from --pull-never "$BUGSMITH_PYTHON_IMAGE")
  buildah config --env PATH=/usr/local/go/bin:/usr/local/bin:/usr/bin:/bin "$container"
  "${@:2}" "$container" "$(buildah mount "$container")"
  buildah commit --quiet --rm "$container" "$1"
}

add_go() {
  mkdir "$2/usr/local/go"
  cp -rL "$(go env GOROOT)"/{bin,pkg,src,lib,go.env,VERSION} "$2/usr/local/go"
}

add_rust() {
  local sysroot
  sysroot=$(rustc --print sysroot)
  cp "$sysroot"/bin/{cargo,rustc} "$2/usr/local/bin"
  cp -r "$sysroot/lib" "$2/usr/local"
}

add_java() {
  # Debian's JDK and Maven are links into many packages, so the links are followed. Some lead to parts not installed.
  local jdk
  jdk=$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")
  copy_followed "$jdk" "$2/opt/jdk"
  copy_followed "$(dirname "$(dirname "$(readlink -f "$(command -v mvn)")")")" "$2/opt/maven"
  # The machine's own certificates stay behind, so that a build trusts only what Bugsmith lends it.
  rm -f "$2/opt/jdk/lib/security/cacerts"
  buildah config --env JAVA_HOME=/opt/jdk --env PATH=/opt/maven/bin:/opt/jdk/bin:/usr/bin:/bin "$1"
}

copy_followed() {
  mkdir -p "$2"
  (cd "$1" && find -L . -type f -not -path './jmods/*' -print0 | xargs -0 cp -L --parents -t "$2")
}

# Puts conda-forge's build of the package $1 before the image's own programs.
add_from_conda_forge() {
  micromamba create --yes --quiet --always-copy --override-channels --channel conda-forge \
    --prefix "$3/opt/toolchain" --relocate-prefix /opt/toolchain "$1"
  buildah config --env PATH=/opt/toolchain/bin:/usr/local/bin:/usr/bin:/bin "$2"
}

derive_image "${TEST_OTHER_NODE#*=}" add_from_conda_forge "nodejs=${TEST_OTHER_NODE%=*}"
derive_image "${TEST_OTHER_PYTHON#*=}" add_from_conda_forge "python=${TEST_OTHER_PYTHON%=*}"
derive_image "$BUGSMITH_GO_IMAGE" add_go
derive_image "$BUGSMITH_RUST_IMAGE" add_rust
derive_image "$BUGSMITH_JAVA_IMAGE" add_java
