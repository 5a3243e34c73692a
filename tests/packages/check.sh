#!/usr/bin/env bash
# check.sh [wheel|archive|deb|git]... [TRACE]: installs each of them, or all, in a minimal Debian of
# its own, from where the checkout cannot be seen, and runs it there. `git` compiles the last commit.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=${here%/tests/packages}
packages=$root/build/packages
environment=$root/build-portable/environment
version=$(sed -n 's/^project(Roofwalk VERSION \([0-9.]*\).*/\1/p' "$root/CMakeLists.txt")

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# The mount ends with the namespace. A program finds its own folder through /proc.
in_root() {
    unshare --mount --mount-proc="$1/proc" chroot "$@"
}

# Every file in FOLDER keeps to the sysroot's glibc, and looks for libraries only beside itself.
check_portable() {
    local floor newest paths
    floor=$(sed -n 's/^sysroot_linux-64=//p' "$root/resources/install/portable-environment.txt")
    find "$1"/bin "$1"/libexec -type f \( -name '*.so*' -o -name 'roofwalk*' \) \
        -exec readelf --wide --dynamic --version-info {} + >"$work/elf"
    newest=$(grep -oP 'Name: GLIBC_\K[0-9.]+' "$work/elf" | sort -V | tail -n 1)
    printf '%s\n' "$newest" "$floor" | sort -C -V || fail "it needs glibc $newest, not $floor"
    paths=$(grep -oP 'Library r(un)?path: \[\K[^]]*' "$work/elf" | tr : '\n')
    if grep -v '^[$]ORIGIN' <<<"$paths"; then fail "it looks for libraries in those folders"; fi

    # A root of its own, as that glibc's loader misplaces a program's data when it is run by name.
    local old=$work/old
    mkdir -p "$old"/{proc,tmp}
    cp -a "$environment/x86_64-conda-linux-gnu/sysroot/lib64/." "$old/lib64"
    cp -a "$1"/{bin,libexec} "$old"
    cp -rL "$trace" "$old/trace"
    in_root "$old" /bin/roofwalk report /trace -o /report >"$work/log" 2>&1 ||
        fail "it does not run on glibc $floor: $(cat "$work/log")"
    rm -rf "$old"
}

# Pip builds in isolation, as it does for a user, but takes its build tools from here and not PyPI.
pack_build_tools() {
    local name
    for name in scikit_build_core packaging pathspec; do
        mkdir "$work/$name"
        cp -r "$environment"/lib/python3.12/site-packages/{"$name","$name"-*.dist-info} "$work/$name"
        "$environment/bin/wheel" pack --dest-dir "$1" "$work/$name" >/dev/null
    done
}

hand_over() {
    case $1 in
    wheel) cp "$packages/roofwalk-$version"-*.whl "$2" ;;
    archive) cp "$packages/roofwalk-$version"-*.tar.gz "$2" ;;
    deb) cp "$packages"/roofwalk{,-gui}_"$version"_*.deb "$2" ;;
    git) git -C "$root" archive -o "$2/source.tar" --prefix source/ HEAD && pack_build_tools "$2" ;;
    esac
    cp "$here/inside.sh" "$2"
    cp -rL "$trace" "$2/trace"
}

check() {
    local system=$work/$1 start=$SECONDS
    cp -a "$work/minimal" "$system"
    mkdir "$system/given"
    hand_over "$1" "$system/given"
    in_root "$system" env -i HOME=/root PATH=/usr/sbin:/usr/bin X_SERVER=":$display" \
        bash /given/inside.sh "$1" "$version" >"$work/log" 2>&1 || {
        tail -n 40 "$work/log" >&2
        fail "$1"
    }
    [[ $1 != wheel && $1 != archive ]] || check_portable "$system/opt/a folder"
    mkdir -p "$root/build/package-check"
    find "$system/root" -maxdepth 1 -name '*.png' -exec cp {} "$root/build/package-check" \;
    rm -rf "$system"
    echo "$1: passed in $((SECONDS - start)) s"
}

kinds=()
trace=$root/resources/sample.json.gz
for argument; do
    case $argument in
    wheel | archive | deb | git) kinds+=("$argument") ;;
    *) trace=$argument ;;
    esac
done
((${#kinds[@]})) || kinds=(wheel archive deb git)
[[ -e $trace ]] || fail "'$trace' is no trace, and none of wheel, archive, deb and git"
((EUID == 0)) || fail "a minimal Debian can be set up only by root"
[[ -d $packages ]] || fail "there are no packages; run ./dev package first"

work=$(mktemp -d)
coproc Xvfb -displayfd 1 -noreset -screen 0 1600x1000x24 2>"$work/x-log"
server=$COPROC_PID
trap 'kill "$server"; rm -rf --one-file-system "$work"' EXIT
read -r display <&"${COPROC[0]}"
debootstrap --variant=minbase bookworm "$work/minimal" >"$work/log" || fail "$(tail "$work/log")"
for kind in "${kinds[@]}"; do check "$kind"; done
