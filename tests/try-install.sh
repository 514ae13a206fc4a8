#!/bin/sh
# Installs from the source archive and from a clone, deletes the source, and uses each copy.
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

for copy in archive clone; do
    prefix="$work/installed from $copy"
    make -s -C "$work/$copy" -j"$(nproc)" install PREFIX="$prefix" CUDA=0 CFLAGS=-O0 >/dev/null
    make -s -C "$work/$copy" install DESTDIR="$work/staged" PREFIX=/usr CUDA=0 CFLAGS=-O0 >/dev/null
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
    rm run.json report.html
    echo "installed from the $copy, and it runs"
done
