#!/bin/sh
# Installs from the source archive and from a clone, deletes the source, and uses each copy: one
# under MPICH, and one under Open MPI.
set -eu
source=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset MAKEFLAGS

make -s -C "$source" dist BUILD="$work/dist"
mkdir "$work/archive" "$work/elsewhere"
tar -xzf "$work"/dist/firn-*.tar.gz -C "$work/archive" --strip-components=1
git clone -q "file://$source" "$work/clone"
git -C "$work/clone" ls-files | while read -r file; do
    [ -e "$work/archive/$file" ] || { echo "the archive lacks $file" >&2 && exit 1; }
done

# pkg-config escapes the blanks in the prefix, so a shell must read its words again.
use_library() {
    export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
    examples=$prefix/share/firn/examples
    eval "$mpicc \"\$examples/cg.c\" $(pkg-config --cflags --libs firn) -lm -o cg"
    eval "$mpicc  \"\$examples/cg.c\" $(pkg-config --cflags firn) \"\$prefix/lib/libfirn.a\" -lm -o cg-static"
    for other in mpicc.mpich mpicc.openmpi; do
        [ "$(basename "$(pkg-config --variable=mpicc firn)")" = $other ] ||
            { eval "$other -fsyntax-only \"\$examples/cg.c\" $(pkg-config --cflags firn)" || true; } 2>&1 |
            grep 'built with another MPI' >/dev/null
    done
    for program in "$examples/ring.f90" "$source/tests/library/handles.f90"; do
        eval "$mpifort -Wall -Wextra -Werror \"\$prefix/include/firn.f90\" \"\$program\" $(pkg-config --libs firn) -o fortran"
        "$launcher" -n 2 ./fortran
    done
    "$launcher" -n 2 ./cg 16 | grep '^residual' >residual
    FIRN_OPTIONS=engine=isend "$launcher" -n 2 ./cg-static 16 | grep -Fxf residual
    rm cg cg-static fortran firn.mod residual
}

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
for copy in archive clone; do
    mpi=$([ $copy = archive ] && echo mpich || echo openmpi)
    mpicc=mpicc.$mpi mpifort=mpifort.$mpi
    prefix="$work/installed from $copy"
    make -s -C "$work/$copy" -j"$(nproc)" install PREFIX="$prefix" MPICC="$mpicc" CUDA=0 CFLAGS=-O0 >/dev/null
    make -s -C "$work/$copy" install DESTDIR="$work/staged" PREFIX=/usr >/dev/null
    cmp "$prefix/bin/firn" "$work/staged/usr/bin/firn"
    test -x "$work/staged/usr/bin/neve_mpi"
    make -s -C "$work/$copy" uninstall DESTDIR="$work/staged" PREFIX=/usr >/dev/null
    test -z "$(find "$work/staged" ! -type d)"
    rm -rf "${work:?}/$copy"

    cd "$work/elsewhere"
    launcher=$("$prefix/bin/firn" --version | sed -n 's/^launcher: //p')
    "$launcher" -n 2 "$prefix/bin/firn" latency "$prefix/share/firn/inputs/lesmis.mtx" \
        --engine isend,nbx,neighbor --sizes 8,1K --rounds 50 -o run.json >/dev/null
    test "$(grep -c '"verified": true' run.json)" = 6
    "$prefix/bin/firn" report run.json -o report.html -q
    "$launcher" -n 2 "$prefix/bin/neve_mpi" -n 1024 -w -x 2 | grep -q 'Bandwidth test'
    test -s "$prefix/share/man/man1/firn.1" -a -s "$prefix/lib/libfirn-record.so" -a -s report.html
    use_library
    rm run.json report.html
    echo "installed from the $copy, and it runs"
done
