# Sourced by the scripts that use WebRTC, which sends on every interface that it finds.

need_packages ip:iproute2 unshare:util-linux node:nodejs

# in_sandbox COMMAND... runs it in namespaces of its own. They have no route out, and all in them ends with it.
# WebRTC needs an address besides loopback and a route for multicast, so there is a cable that leads nowhere.
in_sandbox() {
  local user=()
  [ "$(id -u)" = 0 ] || user=(--map-root-user)
  unshare "${user[@]}" --net --mount --pid --fork --kill-child --mount-proc bash -ec '
    mount -t tmpfs none /run
    ip link set lo up
    ip link add dead type veth peer name end
    ip address add 192.0.2.1/24 dev dead
    ip link set dead up && ip link set end up
    ip route add default dev dead
    exec "$@"' sandbox "$@"
}
