# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced by bootstrap and .ci/run: installs the Debian packages that are missing.

# Prints those of the packages named that are not installed.
missing_packages() {
    local package
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            echo "$package"
    done
}

# Runs a command as root, through sudo only if that asks for no password.
as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    else
        sudo -n "$@"
    fi
}

# Where it may not install them, it names them and fails.
install_packages() {
    local missing

    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 0
    if as_root true 2>/dev/null; then
        echo "Installing ${missing[*]}" >&2
        # Lists that are out of date may still serve, so only the installation decides.
        as_root apt-get update -qq >&2 || true
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2 && return
    fi
    echo "Packages are missing. Install them with: sudo apt-get install ${missing[*]}" >&2
    return 1
}
