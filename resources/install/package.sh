#!/usr/bin/env bash
# package.sh wheel|archive: builds it into build/packages, against conda-forge's old glibc.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
specs=$root/resources/install/portable-environment.txt
environment=$root/build-portable/environment
build=$root/build-portable/cmake # of both, so that the command line is compiled once
packages=$root/build/packages
glibc=$(sed -n 's/^sysroot_linux-64=//p' "$specs")

create_environment() {
    cmp -s "$specs" "$environment/specs" && return
    local conda
    conda=$(command -v micromamba || command -v mamba || command -v conda) || {
        echo "The wheel and the archive need micromamba, mamba or conda." >&2
        exit 1
    }
    rm -rf "$root/build-portable"
    "$conda" create -q -y -p "$environment" --override-channels -c conda-forge --file "$specs"
    cp "$specs" "$environment/specs"
}

# Not conda's activation, whose flags would make these programs differ from a native build.
enter_environment() {
    unset CXXFLAGS CPPFLAGS CMAKE_ARGS
    export PATH=$environment/bin:$PATH CMAKE_PREFIX_PATH=$environment CMAKE_GENERATOR=Ninja
    export CXX=$environment/bin/x86_64-conda-linux-gnu-c++ LDFLAGS=-Wl,--as-needed
    CMAKE_BUILD_PARALLEL_LEVEL=$(getconf _NPROCESSORS_ONLN)
    export CMAKE_BUILD_PARALLEL_LEVEL
    # The two are configured differently. What has been compiled is kept.
    rm -f "$build/CMakeCache.txt"
}

# Not auditwheel repair, which would put a Python launcher in the program's place.
build_wheel() {
    rm -f "$packages"/roofwalk-*.whl
    pip wheel --verbose --no-index --no-build-isolation --wheel-dir "$packages" "$root" \
        -Cbuild-dir="$build" -Ccmake.define.ROOFWALK_BUNDLE_FROM="$environment"
    wheel tags --remove --platform-tag "manylinux_${glibc/./_}_x86_64.manylinux2014_x86_64" \
        "$packages"/roofwalk-*.whl
}

build_archive() {
    rm -f "$packages"/roofwalk-*.tar.gz
    cmake -S "$root" --preset release -B "$build" --log-level=WARNING \
        -DROOFWALK_TESTS=OFF -DROOFWALK_BUNDLE_FROM="$environment"
    cmake --build "$build"
    cpack --config "$build/CPackConfig.cmake" -G TGZ -B "$build/archive"
    mv "$build"/archive/roofwalk-*.tar.gz "$packages"
}

[[ $(uname -sm) == "Linux x86_64" ]] || {
    echo "The wheel and the archive can be built only on x86-64 Linux." >&2
    exit 1
}
create_environment
enter_environment
mkdir -p "$packages"
"build_$1"
