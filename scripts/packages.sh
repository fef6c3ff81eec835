# shellcheck shell=bash
# What each script needs, by Debian's names, and how to get it. Sourced by the other scripts.

# shellcheck disable=SC2034
{
    core_libraries=(libc6-dev ocl-icd-opencl-dev libsodium-dev libzstd-dev uthash-dev
        libjansson-dev)
    core_packages=(gcc make cmake pkg-config "${core_libraries[@]}")
    redis_packages=(libhiredis-dev)
    direct_packages=(libsuperlu-dev liblapack3)
    epoxy_packages=(libepoxy-dev)
    command_packages=(zlib1g-dev)
    image_packages=(libpng-dev libjpeg-dev libexif-dev libtiff-dev)
    build_packages=("${core_packages[@]}" "${redis_packages[@]}" "${epoxy_packages[@]}"
        "${direct_packages[@]}" "${command_packages[@]}" "${image_packages[@]}")
    device_packages=(pocl-opencl-icd)
    gl_packages=(libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri libglfw3-dev)
    test_packages=("${gl_packages[@]}"
        libglx-mesa0 libx11-dev xvfb
        libcmocka-dev spirv-tools oclgrind redis-server "${device_packages[@]}"
        g++ clang ninja-build python3 libclblast-dev zsh bash-completion groff-base locales
        python3-tifffile python3-pil)
    bench_packages=(g++ libboost-dev libboost-filesystem-dev libclblast-dev python3 redis-server)
    bench_program_packages=(ffmpeg hashcat darktable python3-venv util-linux)
    lint_packages=(git clang-format clang-tidy shellcheck python3-venv)
    real_program_packages=(ffmpeg clblast-tests python3-pyopencl)
    packaging_packages=(git dpkg-dev file "${device_packages[@]}")
    abi_packages=(abigail-tools python3)
    aarch64_packages=(gcc-aarch64-linux-gnu g++-aarch64-linux-gnu qemu-user proot python3-seccomp)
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

# need_conda_packages FOLDER PACKAGE...: makes FOLDER an environment with just those packages from
# conda-forge, unless it is that already.
need_conda_packages() {
    local folder=$1 conda
    shift
    [[ ! -f $folder/packages.txt || $(<"$folder/packages.txt") != "$*" ]] || return 0
    conda=$(command -v micromamba mamba conda | head -n 1) || true
    if [[ -z $conda ]]; then
        echo "It takes micromamba, mamba or conda to install: $*" >&2
        return 1
    fi
    echo "Installing from conda-forge: $*" >&2
    rm -rf "$folder"
    "$conda" create -y -q -p "$folder" --override-channels -c conda-forge "$@" >/dev/null &&
        echo "$*" >"$folder/packages.txt"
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
