# shellcheck shell=bash
# What each script needs, by Debian's names, and how to get it. Sourced by the other scripts.

# shellcheck disable=SC2034
{
    core_packages=(gcc libc6-dev make cmake pkg-config ocl-icd-opencl-dev libsodium-dev
        libzstd-dev uthash-dev libjansson-dev)
    redis_packages=(libhiredis-dev)
    epoxy_packages=(libepoxy-dev)
    image_packages=(libpng-dev libjpeg-dev)
    build_packages=("${core_packages[@]}" "${redis_packages[@]}" "${epoxy_packages[@]}"
        "${image_packages[@]}")
    device_packages=(pocl-opencl-icd)
    gl_packages=(libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri libglfw3-dev)
    test_packages=("${gl_packages[@]}"
        libglx-mesa0 libx11-dev xvfb
        libcmocka-dev spirv-tools oclgrind redis-server "${device_packages[@]}"
        g++ clang ninja-build python3 libclblast-dev zsh bash-completion groff-base)
    bench_packages=(g++ libboost-dev libboost-filesystem-dev libclblast-dev python3 redis-server)
    lint_packages=(git clang-format clang-tidy shellcheck python3-venv)
    real_program_packages=(ffmpeg clblast-tests python3-pyopencl)
    packaging_packages=(git dpkg-dev file "${device_packages[@]}")
    abi_packages=(abigail-tools python3)
    fuzz_packages=(clang libclang-rt-dev)
}

has_apt() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

is_installed() {
    dpkg-query -W -f '${Status}\n' "$1" 2>/dev/null | grep -q 'ok installed'
}

# Installs those of its arguments that are missing. Without apt it can only list them.
need_packages() {
    if ! has_apt; then
        echo "This is not Debian or Ubuntu. You need your system's equivalents of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Packages are missing. As root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo)
    fi
    echo "Installing: ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2 || echo "Going on with the package lists as they are." >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# build_in FOLDER [CMAKE OPTION...]
build_in() {
    local folder=$1
    shift
    cmake -S . -B "$folder" --log-level=WARNING --no-warn-unused-cli \
        -DCMAKE_RULE_MESSAGES=OFF \
        -DCMAKE_TARGET_MESSAGES=OFF "$@" >/dev/null
    cmake --build "$folder" --parallel "$(nproc)" >&2
}
